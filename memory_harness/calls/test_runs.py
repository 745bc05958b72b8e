"""Whether a shell command ran tests, and with what result.

Its words say that it runs tests (`pytest`), that it runs checks, of which tests may be one
(`make ci`), or only that it runs a script (`bun run validate`). The less they say, the more the
output has to.
"""

from __future__ import annotations

from memory_harness.calls import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call

_NOTHING, _SCRIPT, _CHECKS, _TESTS = range(4)

_RUNNERS = frozenset(
    "pytest py.test unittest doctest jest vitest mocha ava rspec phpunit pest ctest prove bats "
    "nextest gotestsum".split()
)
_TESTING = frozenset("test tests spec specs e2e runtest runtests".split())
_CHECKING = frozenset(("check", "checks", "verify", "ci"))
# With one of these, a task is about the tests and does not run them: `lint:tests`.
_OTHER_JOBS = frozenset(
    """build clean compile deps fmt format gen generate install lint list prepare report seed setup
    tsc typecheck types""".split()
)
_BUILDERS = ("mvn", "mvnw", "gradle", "gradlew")  # They test whatever they build.
_TAKE_TASKS = frozenset("make just task rake turbo nx sbt lein ninja xcodebuild zig".split()).union(
    _BUILDERS
)
_TAKE_A_SCRIPT = frozenset("npm pnpm yarn bun deno poe hatch pdm composer mise".split())
_TAKE_A_VERB = frozenset(
    "go cargo dotnet swift mix rails manage.py artisan flutter dart bazel stack cabal meson ng "
    "playwright".split()
)
_INTERPRETERS = ("python", "sh", "bash", "node", "ruby", "perl", "php", "tsx")
_ONLY_LOOK = frozenset(
    "cat ls grep rg head tail find echo printf git gh sed awk wc which cd mkdir touch rm mv cp "
    "chmod diff less tree curl test [ [[ du stat type ps pgrep pkill killall".split()
)
_ONLY_TALK = _ONLY_LOOK | {"memory-harness"}
_ABOUT_PACKAGES = frozenset(
    "install i add uninstall remove update upgrade show view info why ls list command".split()
)
_WRAPPERS = frozenset(
    "npx bunx uv poetry bundle exec run python python3 -B -m timeout env sh bash".split()
)
_SCRIPTS = ("test", "tests", "run_tests", "run-tests", "runtests")
_MOST_WORDS = 60
_NO_RUN = frozenset(
    """--version --help --collect-only --co --no-run -DskipTests --fixtures --listTests --list
    --list-tests --dry-run --showConfig""".split()
)
_NO_RUN_OF = {"go": ("-c", "-list", "-n"), "make": ("-n",), "ctest": ("-N",), "vitest": ("list",)}
_NAME_BREAKS = dict.fromkeys(map(ord, ":-_."), " ")
_PASS_ON = ("tail", "tee", "cat")  # These keep the summary, and have no failure of their own.


class Run:
    def __init__(self, command: shell.Command, outcome: str, *, summarised: bool) -> None:
        self.command = command
        self.outcome = outcome  # passed, failed or unclear
        self.summarised = summarised  # The output itself shows a failure.


class Runner:
    """The command of a line whose words say most about running tests."""

    def __init__(self, command: shell.Command, says: int, configured: str) -> None:
        self.command = command
        self.says = says
        self.configured = configured

    @property
    def is_likely(self) -> bool:
        """Whether, by its words alone, it runs tests or may well."""
        return self.says >= _CHECKS


def runner_among(found: list[shell.Command], configured: str) -> Runner | None:
    command, says = _likeliest(found, configured)
    return Runner(command, says, configured) if command else None


def run_by(candidate: Runner, found: list[shell.Command], call: Call) -> Run | None:
    runner = candidate.command
    says = candidate.says
    _, recorded, result = call.result[-3_000:].rpartition("Verification recorded: ")
    if recorded:
        return Run(runner, "passed" if result.startswith("exit 0") else "failed", summarised=True)
    from memory_harness.calls import test_output  # Most steps run no script at all.

    *leading, last = chain = found[found.index(runner) :]
    # A pipe, a `;` or a `||` hides the runner's exit code, but not its summary.
    own_exit = last.then != "&" and all(command.then == "&&" for command in leading)
    exited_well = own_exit and call.exit_code == 0
    shown = test_output.read(call.result, strictly=exited_well or says == _SCRIPT)
    # `pytest | grep FAILED` exits 1 because all is well.
    exited_badly = call.failed and (own_exit or last.program in _PASS_ON)
    exited_badly |= shown.gave_up and not own_exit
    stopped_short = says == _CHECKS and exited_badly and not shown.failed  # At lint, perhaps.
    if not shown.ran and (says == _SCRIPT or stopped_short):
        return None
    if shown.failed or (shown.errors and says == _TESTS):
        return Run(runner, "failed", summarised=True)
    piped = [chain[at + 1] for at, command in enumerate(leading) if command.then == "|"]
    cut = any(command.program not in _PASS_ON for command in piped)
    green = shown.passed_in_full if cut else shown.passed
    if says < _TESTS and shown.passed and (exited_badly or shown.errors):
        outcome = "unclear"  # Another of its checks may be what failed.
    elif exited_badly and not (leading and shown.passed):  # As may the commit after `pytest &&`.
        outcome = "failed"
    else:
        outcome = (
            "passed"
            if green or (exited_well and _is_plain(runner, candidate.configured))
            else "unclear"
        )
    return Run(runner, outcome, summarised=False)


def _likeliest(found: list[shell.Command], configured: str) -> tuple[shell.Command | None, int]:
    """The last of the commands whose words say most, and what they say."""
    own = [command.words for command in shell.commands(configured)] if found else []
    matching = [[command for command in found if _wraps(command, words)] for words in own]
    if matching and all(matching):
        return matching[-1][-1], _TESTS
    best = None
    most = _NOTHING
    for command in reversed(found):
        words = command.words[:_MOST_WORDS]
        # A quoted word may be a line that `ssh` or a container runs.
        lines = [] if command.program in _ONLY_TALK else [word for word in words if " " in word]
        inner = [c.words[:_MOST_WORDS] for quoted in lines for c in shell.commands(quoted)]
        if (says := max(map(_command_says, [words, *inner]))) > most:
            best = command
            most = says
    return best, most


def _wraps(command: shell.Command, words: list[str]) -> bool:
    """Whether it is those words, behind `timeout 60` or the like if need be."""
    starts = range(1 if command.program in _ONLY_TALK else min(len(command.words), _MOST_WORDS))
    return any(command.words[at : at + len(words)] == words for at in starts)


def _command_says(words: list[str]) -> int:
    """The runner may stand anywhere, behind `docker compose exec web` or `uv run`."""
    words = [word for word in words if "=" not in word]
    if not words or words[0] in _ONLY_LOOK or _NO_RUN.intersection(words):
        return _NOTHING
    names = [word.rpartition("/")[2] for word in words]
    says = _NOTHING
    for at, name in enumerate(names):
        given = names[at + 1 :]
        if name in _ABOUT_PACKAGES or any(word in given for word in _NO_RUN_OF.get(name, ())):
            break
        if name in _RUNNERS or (name in ("node", "tsx") and "--test" in given):
            return _TESTS
        if name == "memory-harness":
            return _TESTS if given[:1] == ["verify"] else _NOTHING
        if name in ("tox", "nox"):
            says = max(says, _CHECKS)
        elif name in _TAKE_TASKS or name in _TAKE_A_SCRIPT or name in _TAKE_A_VERB:
            says = max(says, _tasks_say(name, given))
        elif "/" in words[at] if at == 0 else names[at - 1].startswith(_INTERPRETERS):
            says = max(says, _SCRIPT if name[:1] == "-" else _name_says(name.partition(".sh")[0]))
    return says


def _tasks_say(program: str, given: list[str]) -> int:
    says = _NOTHING
    for before, word in zip(["", *given], given, strict=False):
        if word[:1] in "-+" or word in ("run", "run-script", "task", "workspace"):
            continue
        if program in _BUILDERS and before == "-x" and word == "test":
            return _NOTHING
        if program in _TAKE_A_VERB:
            says = max(says, _TESTS if word == "test" or word.startswith("test:") else _NOTHING)
        elif program in _BUILDERS and word in ("build", "install", "package"):
            says = max(says, _CHECKS)
        elif (program, before, word) not in (("npm", "", "ci"), ("deno", "", "check")):
            says = max(says, _TESTS if word == "t" else _name_says(word))
        # What follows the task is its arguments. What follows an option may be the option's.
        if program not in _TAKE_TASKS and before[:1] != "-" and before != "workspace":
            break
    return says


def _name_says(name: str) -> int:
    """`test:unit` runs tests and `check:all` runs checks, but `tsc:check` names another."""
    parts = set(name.lower().translate(_NAME_BREAKS).split())
    if parts & _OTHER_JOBS:
        return _SCRIPT
    if parts & _TESTING or name.startswith("testDebug") or name.endswith("Test"):
        return _TESTS
    return _CHECKS if parts & _CHECKING and parts <= _CHECKING | {"all", "run", "py"} else _SCRIPT


def _is_plain(runner: shell.Command, configured: str) -> bool:
    """Whether exit 0 alone shows that tests passed. Many a command only looks as if it ran some."""
    if any(_wraps(runner, own.words) for own in shell.commands(configured)):
        return True
    names = (word.rpartition("/")[2] for word in runner.words)
    first, second, *_ = [
        *(n for n in names if n not in _WRAPPERS and not n[:1].isdecimal()),
        "",
        "",
    ]
    # In a Makefile `check` is the tests, by convention. In package.json it is often the types.
    task = second.startswith("test") or second == ("check" if first in _TAKE_TASKS else "t")
    takes_one = first in _TAKE_TASKS | _TAKE_A_SCRIPT | _TAKE_A_VERB
    return (task and takes_one) or first in _RUNNERS or first.partition(".")[0] in _SCRIPTS
