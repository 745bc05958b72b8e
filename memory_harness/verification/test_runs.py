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
_ONLY_TALK = _ONLY_LOOK | {"memory-harness"}
_WRAPPERS = frozenset(
    "npx bunx uv poetry bundle exec run python python3 -B -m timeout env sh bash".split()
)
_SCRIPTS = ("test", "tests", "run_tests", "run-tests", "runtests")
_MOST_WORDS = 60
_NO_RUN = frozenset(
    (
        "--version",
        "--help",
        "--collect-only",
        "--co",
        "--no-run",
        "-DskipTests",
        "--fixtures",
        "--listTests",
    )
)
_FAILING = ("failed", "failing", "fail", "error", "errors")
_PASSING = ("passed", "passing", "pass")
_GREEN = ("OK", "ok  \t")
_PASS_MARKS = ("✓", "✔", "√", "ok", "PASS", "PASSED")
_SUMMARY_MARKS = dict.fromkeys(map(ord, ",;|=()"), " ")
_SUMMARY_WORDS = frozenset(
    """failed failing fail passed passing pass skipped pending ignored measured filtered out error
    errors warning warnings xfailed xpassed deselected rerun subtests flaky todo total incomplete
    risky assertions finished in of tests Tests Files FAILED. ok.""".split()
)
_NAME_BREAKS = dict.fromkeys(map(ord, ":-_."), " ")


def runner_in(line: str, configured: str) -> shell.Command | None:
    """The last command of the line that runs tests."""
    found = shell.commands(line)
    own = [command.words for command in shell.commands(configured)] if found else []
    matching = [[command for command in found if _wraps(command, words)] for words in own]
    if matching and all(matching):
        return matching[-1][-1]
    for command in reversed(found):
        words = command.words[:_MOST_WORDS]
        # A quoted word may be a line that `ssh` or a container runs.
        lines = [] if command.program in _ONLY_TALK else [word for word in words if " " in word]
        inner = [c.words[:_MOST_WORDS] for quoted in lines for c in shell.commands(quoted)]
        if any(map(_runs_tests, [words, *inner])):
            return command
    return None


def _wraps(command: shell.Command, words: list[str]) -> bool:
    """Whether it is those words, behind `timeout 60` or the like if need be."""
    starts = range(1 if command.program in _ONLY_TALK else min(len(command.words), _MOST_WORDS))
    return any(command.words[at : at + len(words)] == words for at in starts)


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
        if name in ("install", "add", "uninstall", "remove", "show", "ls", "list", "command"):
            return False
        is_script = "/" in words[at] if at == 0 else names[at - 1].startswith(_INTERPRETERS)
        if is_script and _says(name, _CHECKING):
            return True
    return False


def _says(name: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(name.lower().translate(_NAME_BREAKS).split()) or name.startswith(
        ("runtest", "testDebug")
    )


def outcome(call: Call, runner: shell.Command, configured: str) -> str:
    """Whether it "passed" or "failed", or "unclear" where neither exit code nor summary says."""
    _, recorded, result = call.result[-3_000:].rpartition("Verification recorded: ")
    if recorded:
        return "passed" if result.startswith("exit 0") else "failed"
    found = shell.commands(call.command)
    *leading, last = found[found.index(runner) :] if runner in found else [runner]
    # A pipe, a `;` or a `||` hides the runner's exit code, but not its summary.
    exited_well = call.exit_code == 0 and last.then != "&" and all(c.then == "&&" for c in leading)
    lines = [_plain(line) for line in result.split("\n")]
    if any(_names_failure(line) or _counts(line, _FAILING, strictly=exited_well) for line in lines):
        return "failed"
    green = any(_counts(line, _PASSING, strictly=True) or line.startswith(_GREEN) for line in lines)
    # In `pytest && git commit`, the exit code may be the commit's.
    if call.failed and not (leading and green):
        return "failed"
    return "passed" if green or (exited_well and _is_plain(runner, configured)) else "unclear"


def _is_plain(runner: shell.Command, configured: str) -> bool:
    """Whether it surely runs tests. Many a command only looks as if it might: `make clean-test`."""
    if any(_wraps(runner, own.words) for own in shell.commands(configured)):
        return True
    names = (word.rpartition("/")[2] for word in runner.words)
    first, second, *_ = [
        *(n for n in names if n not in _WRAPPERS and not n[:1].isdecimal()),
        "",
        "",
    ]
    task = first in _TASKS and (second.startswith("test") or second in ("t", "check"))
    return task or first in _RUNNERS - {"tox", "nox"} or first.partition(".")[0] in _SCRIPTS


def has_summary(output: str) -> bool:
    lines = map(_plain, output[-3_000:].split("\n"))
    return any(_names_failure(line) or _counts(line, _FAILING, strictly=False) for line in lines)


def _names_failure(line: str) -> bool:
    first = "".join(line.split()[:1])
    return first in ("FAILED", "FAIL", "FAILURES!") or line.startswith(("--- FAIL", "(fail)"))


def _counts(line: str, outcomes: tuple[str, ...], *, strictly: bool) -> bool:
    """Whether it is a summary that counts such tests.

    A test's name may count failures too, but then goes on: "3 failed logins". So may its logging,
    which only the strict reading rules out.
    """
    words = line.translate(_SUMMARY_MARKS).split()
    if not words or words[0] in _PASS_MARKS or words[-1] in ("PASSED", "ok"):
        return False
    known = [word[0].isdecimal() or word in _SUMMARY_WORDS for word in words] + [True]
    for at in range(1, len(words)):
        if words[at] in outcomes and words[at - 1].isdecimal() and words[at - 1].strip("0"):
            labelled = at < 2 or known[at - 2] or words[at - 2].endswith(":")
            if (labelled and all(known[at:])) if strictly else known[at + 1]:
                return True
    return False


def _plain(line: str) -> str:
    first, *coloured = line.split("\x1b[")
    return first + "".join(piece.partition("m")[2] for piece in coloured)
