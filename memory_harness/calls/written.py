"""Where each command of a line runs, and the files that it is sure to write."""

from __future__ import annotations

from memory_harness.calls import readers, shell
from memory_harness.calls.effects import Effects

_WRITERS = ("rm", "rmdir", "unlink", "mv", "cp", "touch", "tee", "truncate", "sed")


def in_folders(commands: list[shell.Command]) -> list[tuple[shell.Command, str]]:
    """Each command but `cd`, with the folder that the line has entered by then."""
    placed = []
    folder = ""
    for command in commands:
        if command.program == "cd":
            folder = shell.joined(folder, command.words[-1] if len(command.words) > 1 else "~")
        else:
            placed.append((command, folder))
    return placed


def paths(commands: list[shell.Command]) -> list[str]:
    return [path for command, folder in in_folders(commands) for path in by(command, folder)]


def by(command: shell.Command, folder: str) -> list[str]:
    """What a script or a formatter writes cannot be told from its words."""
    found = [shell.joined(folder, target) for target in command.targets]
    git_verb = readers.git_arguments(command.words)[:1]
    if command.program not in _WRITERS and git_verb not in (["rm"], ["mv"]):
        return found
    from memory_harness.calls import sed, writers

    if command.program == "sed" and not sed.edited_files(command.words[1:]):
        return found
    effects = Effects()
    writers.add_program(command, folder, effects)
    found += [*effects.named, *effects.removed]
    found += [source for source, _ in effects.moves]
    for source, target in (*effects.moves, *effects.copies):
        found.append(target + source.rpartition("/")[2] if target.endswith("/") else target)
    return found
