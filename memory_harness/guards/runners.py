"""Telling a test run, and a failed one, from a shell command and its output."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call

_RUNNERS = frozenset(
    "pytest py.test unittest doctest tox nox jest vitest mocha ava rspec phpunit pest ctest prove "
    "bats nextest gotestsum".split()
)
_TESTING = frozenset(("test", "tests", "spec", "specs", "e2e"))
_CHECKING = _TESTING | {"check", "verify", "ci"}
_BUILDS = _CHECKING | {"build", "install", "package"}
# Programs, and the tasks of theirs that run tests.
_TASKS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "deno"), _TESTING | {"t", "check", "verify"}),
    **dict.fromkeys("make just task rake poe hatch pdm composer mise turbo nx".split(), _CHECKING),
    **dict.fromkeys(("mvn", "mvnw", "gradle", "gradlew"), _BUILDS),
    **dict.fromkeys(
        "go cargo dotnet swift mix rails manage.py artisan flutter dart bazel zig sbt lein stack "
        "cabal meson ninja ng playwright xcodebuild node".split(),
        _TESTING,
    ),
}
_INTERPRETERS = ("python", "sh", "bash", "node", "ruby", "perl", "php", "tsx")
_ONLY_LOOK = frozenset(
    "cat ls grep rg head tail find echo printf git gh sed awk wc which cd mkdir touch rm mv cp "
    "chmod diff less tree curl test [ #".split()
)
_NO_RUN = frozenset(("--version", "--help", "--collect-only", "--co", "--no-run", "-DskipTests"))
_SEPARATORS = dict.fromkeys(map(ord, ";|&()"), "\n")
_NAME_BREAKS = dict.fromkeys(map(ord, ":-_."), " ")


def is_one(command: str, configured: str) -> bool:
    parts = _without_heredocs(command[:20_000]).translate(_SEPARATORS).split("\n")
    if configured and configured in command and not command.startswith(("git ", "echo ", "grep ")):
        return True
    return any(
        _runs_tests([w.strip("'\"") for w in part.split() if "=" not in w]) for part in parts
    )


def _runs_tests(words: list[str]) -> bool:
    """The runner may stand anywhere, behind `docker compose exec web` or `uv run`."""
    if not words or words[0] in _ONLY_LOOK or _NO_RUN.intersection(words):
        return False
    names = [word.rpartition("/")[2] for word in words]
    for at, name in enumerate(names):
        if name in _RUNNERS:
            return True
        given = [word for word in names[at + 1 :] if word not in ("run", "run-script")]
        if name == "memory-harness":
            return given[:1] == ["verify"]
        installs = given[:1] in (["install"], ["add"], ["i"]) and _TASKS.get(name) != _BUILDS
        if name in _TASKS and not installs and any(_says(task, _TASKS[name]) for task in given):
            return True
        if name in ("install", "add", "uninstall", "remove", "show"):
            return False
        is_script = "/" in words[at] if at == 0 else names[at - 1].startswith(_INTERPRETERS)
        if is_script and _says(name, _CHECKING):
            return True
    return False


def _says(name: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(name.lower().translate(_NAME_BREAKS).split()) or name.startswith(
        ("runtest", "testDebug")
    )


def _without_heredocs(command: str) -> str:
    kept, ending = [], ""
    for line in command.split("\n"):
        if ending:
            ending = "" if line.strip() == ending else ending
        else:
            kept.append(line)
            ending = "".join(line.partition("<<")[2].split()[:1]).strip("-'\"")
    return "\n".join(kept)


def failed(call: Call) -> bool:
    """Only what is known: a pipe hides the exit code, but not the runner's own summary."""
    _, recorded, result = call.result[-3_000:].rpartition("Verification recorded: ")
    if recorded:
        return not result.startswith("exit 0")
    for line in result.split("\n"):
        words = line.replace(",", " ").replace(";", " ").split()
        pairs = ((words[at - 1], words[at]) for at in range(1, len(words)))
        if any(n.isdecimal() and int(n[:9]) and w in ("failed", "failing") for n, w in pairs):
            return True
        if words[:1] in (["FAILED"], ["FAIL"]):
            return True
    # In `pytest && git commit`, the exit code may be the commit's.
    return call.failed and not ("&&" in call.command and " passed" in call.result)
