"""Telling a test run, and a failed one, from a shell command and its output."""

from __future__ import annotations

from memory_harness.text import shell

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
    "chmod diff less tree curl test [ [[".split()
)
_MOST_WORDS = 60
_NO_RUN = frozenset(("--version", "--help", "--collect-only", "--co", "--no-run", "-DskipTests"))
_PASS_MARKS = ("✓", "✔", "√", "ok", "pass", "PASS", "PASSED")
_SUMMARY_MARKS = dict.fromkeys(map(ord, ",;|=()"), " ")
_SUMMARY_WORDS = frozenset(
    """failed failing fail passed passing pass skipped pending ignored measured filtered out error
    errors warning warnings xfailed xpassed deselected rerun subtests flaky todo total incomplete
    risky assertions finished in of tests Tests Files FAILED. ok.""".split()
)
_NAME_BREAKS = dict.fromkeys(map(ord, ":-_."), " ")


def is_one(line: str, configured: str) -> bool:
    found = [command.words for command in shell.commands(line)]
    if found and configured:
        own = [command.words for command in shell.commands(configured)]
        if own and all(any(words[: len(part)] == part for words in found) for part in own):
            return True
    # A quoted word may be a line that `ssh` or a container runs.
    return any(
        _runs_tests([part for word in words[:_MOST_WORDS] for part in word.split()][:_MOST_WORDS])
        for words in found
    )


def _runs_tests(words: list[str]) -> bool:
    """The runner may stand anywhere, behind `docker compose exec web` or `uv run`."""
    words = [word for word in words if "=" not in word]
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


def failed(call: Call) -> bool:
    """Only what is known: a pipe hides the exit code, but not the runner's own summary."""
    _, recorded, result = call.result[-3_000:].rpartition("Verification recorded: ")
    if recorded:
        return not result.startswith("exit 0")
    if any(map(_reports_failure, result.split("\n"))):
        return True
    # In `pytest && git commit`, the exit code may be the commit's.
    return call.failed and not (len(shell.commands(call.command)) > 1 and " passed" in call.result)


def _reports_failure(line: str) -> bool:
    """A test's name or its logging may count failures too, but a summary says nothing else."""
    first, *coloured = line.split("\x1b[")
    plain = first + "".join(piece.partition("m")[2] for piece in coloured)
    words = plain.translate(_SUMMARY_MARKS).split()
    if not words or words[0] in _PASS_MARKS:
        return False
    if words[0] in ("FAILED", "FAIL", "FAILURES!") or plain.startswith(("--- FAIL", "(fail)")):
        return True
    start = next((at for at, word in enumerate(words) if word.isdecimal()), len(words))
    label, counts = words[:start], words[start:]
    labelled = not label or label[-1].endswith(":") or label[-1] in _SUMMARY_WORDS
    return (
        labelled
        and all(word[0].isdecimal() or word in _SUMMARY_WORDS for word in counts)
        and any(
            number.isdecimal() and number.strip("0") and word in ("failed", "failing", "fail")
            for number, word in zip(counts, counts[1:], strict=False)  # noqa: RUF007
        )
    )
