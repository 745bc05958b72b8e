"""One value for each call, made once and handed to all that need to know about the call.

Every step loads this module, and most steps run no command, so the readers of commands are
imported only when there is one.
"""

from __future__ import annotations

from memory_harness.calls import effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.shell import Command
    from memory_harness.calls.test_runs import Run
    from memory_harness.events import Call

INSTALL_VERBS = frozenset(("install", "add", "i", "get", "require"))


class Reading:
    def __init__(self, call: Call, verify_command: str) -> None:
        self.call = call
        self.commands: list[Command] = []
        self.tests: Run | None = None
        self.effects = effects.Effects()
        # If this is false, `dependencies` would find no library in the call.
        self.may_bring_library = bool(call.added)
        if call.command:
            self._read_command(verify_command)
        if call.kind == "external":
            self.effects.reach = effects.ANYTHING
        if call.in_background:
            self.effects.goes_on |= self.effects.reach > effects.NOTHING
            self.effects.reach = min(self.effects.reach, effects.NAMED)

    def _read_command(self, verify_command: str) -> None:
        from memory_harness.calls import line_effects, shell, test_cues

        call = self.call
        self.commands = shell.commands(call.command)
        for command in self.commands:
            self.may_bring_library |= not INSTALL_VERBS.isdisjoint(command.words)
        test_runner = None
        if test_cues.may_run_tests(self.commands, verify_command, call.result):
            from memory_harness.calls import test_runs

            if runner := test_runs.runner_among(self.commands, verify_command):
                self.tests = test_runs.run_by(runner, self.commands, call)
                test_runner = runner.command if runner.is_likely else None
        if call.ran or call.in_background:
            self.effects = line_effects.effects_of(self.commands, test_runner)

    @property
    def may_change_files(self) -> bool:
        if self.call.kind == "edit":
            return not self.call.failed
        return self.effects.reach > effects.NOTHING

    @property
    def may_change_code(self) -> bool:
        """Whether its commands, or the external tool that it calls, may change code."""
        if not self.commands:
            return self.call.kind == "external"
        from memory_harness.calls import readers

        return readers.may_change_code(self.commands)


def asks_to_commit(line: str) -> bool:
    """Whether the line runs `git commit`, or a `handoff` that would commit."""
    from memory_harness.calls import line_effects, shell

    commands = shell.commands(line)
    if "commit" in line_effects.effects_of(commands).git_verbs:
        return True
    ours = (command.words for command in commands if command.program == "memory-harness")
    return any(words[1:2] == ["handoff"] and "--no-commit" not in words for words in ours)
