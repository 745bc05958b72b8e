"""What a file's path says about the values in it."""

from __future__ import annotations

from memory_harness.text.secrets import values

# Shell scripts, Dockerfiles and Makefiles are not here: in them a bare word is a literal.
_CODE = frozenset(
    """py pyi pyx js jsx mjs cjs ts tsx mts cts map vue svelte go rs java kt kts scala groovy c h cc
    cpp hpp cs fs swift m mm rb php pl pm lua dart ex exs erl hs clj r jl zig tf css scss""".split()
)
_TEST_WORDS = frozenset(
    """test tests testing testdata conftest spec specs fixture fixtures mock mocks stub stubs fake
    fakes example examples sample samples snapshots stories cypress""".split()
)
_TEMPLATE_ENDINGS = (".template", ".tmpl", ".dist")


def is_code(path: str) -> bool:
    _, dot, extension = path.rpartition(".")
    return bool(dot) and extension.lower() in _CODE


def holds_dummies(path: str) -> bool:
    """Whether it is a test, a fixture or an example."""
    *folders, name = path.split("/")
    if name.endswith(".md"):
        return False  # A note about testing, or a plan in `specs/`, is not a test.
    # `com/example/` is where many real Java packages live.
    folders = [folder.lower().strip("_") for folder in folders if folder != "example"]
    if path.startswith("example/") or "e2e" in folders or name.endswith(_TEMPLATE_ENDINGS):
        return True
    if any(folder.rpartition(".")[2].rpartition("_")[2] in _TEST_WORDS for folder in folders):
        return True
    return not _TEST_WORDS.isdisjoint(values.words(name))
