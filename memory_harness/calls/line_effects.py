"""Working out the `Effects` of a command line, one command after the other."""

from __future__ import annotations

from memory_harness.calls import readers, shell
from memory_harness.calls.effects import MOST_PATHS, NAMED, NOTHING, TESTS, Effects

_SETS_UP = ("source", ".")
_MOST_READ = 20


def effects_of(commands: list[shell.Command], test_runner: shell.Command | None = None) -> Effects:
    effects = Effects()
    folder = ""
    waits = any(command.program == "wait" for command in commands)
    for command in commands:
        if command.program == "cd" and not command.targets:
            folder = shell.joined(folder, command.words[-1] if len(command.words) > 1 else "~")
            effects.changes_folder = True
            continue
        if command is test_runner or (test_runner and command.program in _SETS_UP):
            reach = TESTS
        elif readers.program_only_reads(command):
            effects.read += shell.operands(command.words[1:], folder)
            reach = NOTHING
        else:
            from memory_harness.calls import writers  # Most commands only read.

            reach = writers.add_program(command, folder, effects)
        if command.targets:
            from memory_harness.calls import writers

            reach = max(reach, writers.add_redirections(command, folder, effects))
        if command.then == "&" and not waits:
            effects.goes_on |= reach > NOTHING
            reach = min(reach, NAMED)
        effects.reach = max(effects.reach, reach)
    del effects.named[MOST_PATHS:]
    del effects.read[_MOST_READ:]
    return effects
