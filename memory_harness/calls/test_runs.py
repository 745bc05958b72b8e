"""Whether a shell command ran tests, and with what result.

Its words say that it runs tests (`pytest`), that it runs checks, of which tests may be one
(`make ci`), or only that it runs a script (`bun run validate`). The less they say, the more the
output has to.

A step that ran no tests can still match a cue and load this module, so it imports nothing costly.
A new runner or task name needs a cue in `test_cues.py`.
"""

from __future__ import annotations

from memory_harness.calls import shell, test_output
from memory_harness.calls.test_cues import NEVER_TEST
from memory_harness.events import Call

# What the words of a command say that it runs, from the least to the most.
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
_TAKE_A_NAME = _TAKE_TASKS | _TAKE_A_SCRIPT | _TAKE_A_VERB
_INTERPRETERS = ("python", "sh", "bash", "node", "ruby", "perl", "php", "tsx")
# These never run the words that they are given as a command.
_ONLY_TALK = NEVER_TEST | {"memory-harness"}
_ABOUT_PACKAGES = frozenset(
    "install i add uninstall remove update upgrade show view info why ls list command".split()
)
_WRAPPERS = frozenset(
    "npx bunx uv poetry bundle exec run python python3 -B -m timeout env sh bash".split()
)
_SCRIPTS = ("test", "tests", "run_tests", "run-tests", "runtests")
_BUILT_IN = (("npm", "ci"), ("deno", "check"))  # These are no tasks, and run no tests.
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
        self.is_verified = False  # `verify` has a record of this run.

    def verified(self, *, passed: bool) -> None:
        """`verify` has recorded how the run ended, which is surer than its output."""
        self.outcome = "passed" if passed else "failed"
        self.summarised = True
        self.is_verified = True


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


def runner_among(commands: list[shell.Command], configured: str) -> Runner | None:
    """The project's `configured` check, or else the last of the commands whose words say most."""
    if command := _configured_among(commands, configured):
        return Runner(command, _TESTS, configured)
    best = None
    most = _NOTHING
    for command in reversed(commands):
        says = _command_says(command)
        if says > most:
            best = Runner(command, says, configured)
            most = says
    return best


def run_by(runner: Runner, commands: list[shell.Command], call: Call) -> Run | None:
    """None if the output shows that the runner ran no tests."""
    says = runner.says
    chain = commands[commands.index(runner.command) :]
    last = chain[-1]
    # A pipe, a `;` or a `||` hides the runner's exit code, but not its summary.
    has_own_exit = last.then != "&" and all(command.then == "&&" for command in chain[:-1])
    exited_well = has_own_exit and call.exit_code == 0
    summary = test_output.summarise(call.result, strictly=exited_well or says == _SCRIPT)
    if has_own_exit:
        exited_badly = call.failed
    else:  # Not every failure counts: `pytest | grep FAILED` exits 1 because all is well.
        exited_badly = summary.gave_up or (call.failed and last.program in _PASS_ON)
    stopped_short = says == _CHECKS and exited_badly and not summary.failed  # At lint, perhaps.
    if not summary.ran and (says == _SCRIPT or stopped_short):
        return None
    if summary.failed or (summary.errors and says == _TESTS):
        return Run(runner.command, "failed", summarised=True)

    shows_a_pass = summary.passed_in_full if _is_filtered(chain) else summary.passed
    later_command_may_have_failed = len(chain) > 1 and summary.passed  # `pytest && git commit`
    if says < _TESTS and summary.passed and (exited_badly or summary.errors):
        outcome = "unclear"  # Another of its checks may be what failed.
    elif exited_badly and not later_command_may_have_failed:
        outcome = "failed"
    elif shows_a_pass or (exited_well and _is_plain(runner)):
        outcome = "passed"
    else:
        outcome = "unclear"
    return Run(runner.command, outcome, summarised=False)


def _is_filtered(chain: list[shell.Command]) -> bool:
    """Whether the output goes through a program that may drop the lines about failures."""
    for at, command in enumerate(chain[:-1]):
        if command.then == "|" and chain[at + 1].program not in _PASS_ON:
            return True
    return False


def _configured_among(commands: list[shell.Command], configured: str) -> shell.Command | None:
    """The last command of the configured line, if every command of that line is among them."""
    last = None
    for wanted in shell.commands(configured):
        matching = [command for command in commands if _wraps(command, wanted.words)]
        if not matching:
            return None
        last = matching[-1]
    return last


def _wraps(command: shell.Command, words: list[str]) -> bool:
    """Whether it is those words, behind `timeout 60` or the like if need be."""
    if command.program in _ONLY_TALK:
        return command.words[: len(words)] == words
    starts = range(min(len(command.words), _MOST_WORDS))
    return any(command.words[at : at + len(words)] == words for at in starts)


def _command_says(command: shell.Command) -> int:
    words = command.words[:_MOST_WORDS]
    says = _words_say(words)
    if command.program in _ONLY_TALK:
        return says
    for word in words:
        if " " in word:  # A quoted word may be a line that `ssh` or a container runs.
            for inner in shell.commands(word):
                says = max(says, _words_say(inner.words[:_MOST_WORDS]))
    return says


def _words_say(words: list[str]) -> int:
    """The runner may stand anywhere, behind `docker compose exec web` or `uv run`."""
    words = [word for word in words if "=" not in word]
    if not words or words[0] in NEVER_TEST or _NO_RUN.intersection(words):
        return _NOTHING
    names = [word.rpartition("/")[2] for word in words]
    says = _NOTHING
    for at, name in enumerate(names):
        given = names[at + 1 :]
        is_script = "/" in words[0] if at == 0 else names[at - 1].startswith(_INTERPRETERS)
        if name in _ABOUT_PACKAGES or any(word in given for word in _NO_RUN_OF.get(name, ())):
            break
        if name in _RUNNERS or (name in ("node", "tsx") and "--test" in given):
            return _TESTS
        if name == "memory-harness":
            return _TESTS if given[:1] == ["verify"] else _NOTHING
        if name in ("tox", "nox"):
            says = max(says, _CHECKS)
        elif name in _TAKE_A_NAME:
            says = max(says, _tasks_say(name, given))
        elif is_script and name.startswith("-"):
            says = max(says, _SCRIPT)
        elif is_script:
            says = max(says, _name_says(name.partition(".sh")[0]))
    return says


def _tasks_say(program: str, given: list[str]) -> int:
    says = _NOTHING
    for before, word in zip(["", *given], given, strict=False):
        if word.startswith(("-", "+")) or word in ("", "run", "run-script", "task", "workspace"):
            continue
        if program in _BUILDERS and before == "-x" and word == "test":
            return _NOTHING
        if program in _TAKE_A_VERB:
            if word == "test" or word.startswith("test:"):
                says = _TESTS
        elif program in _BUILDERS and word in ("build", "install", "package"):
            says = max(says, _CHECKS)
        elif before or (program, word) not in _BUILT_IN:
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
    telling = parts - {"all", "run", "py"}
    return _CHECKS if telling and telling <= _CHECKING else _SCRIPT


def _is_plain(runner: Runner) -> bool:
    """Whether exit 0 alone shows that tests passed. Many a command only looks as if it ran some."""
    command = runner.command
    if any(_wraps(command, own.words) for own in shell.commands(runner.configured)):
        return True
    names = [word.rpartition("/")[2] for word in command.words]
    names = [name for name in names if name not in _WRAPPERS and not name[:1].isdecimal()]
    if not names:
        return False
    program = names[0]
    if program in _RUNNERS or program.partition(".")[0] in _SCRIPTS:
        return True
    if program not in _TAKE_A_NAME or len(names) < 2:
        return False
    # In a Makefile `check` is the tests, by convention. In package.json it is often the types.
    other_name = "check" if program in _TAKE_TASKS else "t"
    return names[1].startswith("test") or names[1] == other_name
