"""One value for each call, made once and handed to all that need to know about the call."""

from __future__ import annotations

from memory_harness.calls import effects, shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.test_runs import Run
    from memory_harness.events import Call


class Reading:
    def __init__(self, call: Call, verify_command: str) -> None:
        self.call = call
        self.commands = shell.commands(call.command)
        self.tests: Run | None = None
        runner = None
        if self.commands:
            from memory_harness.calls import test_runs  # Most steps run no command.

            runner = test_runs.runner_among(self.commands, verify_command)
            self.tests = test_runs.run_by(runner, self.commands, call) if runner else None
        started = self.commands if call.ran or call.in_background else []
        self.effects = effects.of(started, runner.command if runner and runner.is_likely else None)
        if call.kind == "external":
            self.effects.reach = effects.ANYTHING
        if call.in_background:
            self.effects.goes_on |= self.effects.reach > effects.NOTHING
            self.effects.reach = min(self.effects.reach, effects.NAMED)

    @property
    def may_change_files(self) -> bool:
        if self.call.kind == "edit":
            return not self.call.failed
        return self.effects.reach > effects.NOTHING

    @property
    def may_change_code(self) -> bool:
        """Of a command or an external tool."""
        return self.call.kind == "external" or effects.may_change_code(self.commands)


def asks_to_commit(line: str) -> bool:
    """Whether the line runs `git commit`, or a `handoff` that would commit."""
    commands = shell.commands(line)
    if "commit" in effects.of(commands).git_verbs:
        return True
    ours = (command.words for command in commands if command.program == "memory-harness")
    return any(words[1:2] == ["handoff"] and "--no-commit" not in words for words in ours)
