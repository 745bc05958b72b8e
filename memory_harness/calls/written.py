"""Where each command of a line runs, and the files that it is sure to write."""

from __future__ import annotations

from memory_harness.calls import matching, readers, shell
from memory_harness.calls.effects import Effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_WRITERS = ("rm", "rmdir", "unlink", "mv", "cp", "touch", "tee", "truncate", "sed")


def in_folders(commands: list[shell.Command]) -> list[tuple[shell.Command, str]]:
    """Each command but `cd`, with the folder that its shell has entered by then."""
    placed = []
    folders: dict[tuple[int, ...], str] = {(): ""}
    for command in commands:
        known = command.subshells
        while known not in folders:
            known = known[:-1]
        if command.program == "cd":
            target = command.words[-1] if len(command.words) > 1 else "~"
            folders[command.subshells] = (
                "" if target == "-" else shell.joined(folders[known], target)
            )
        else:
            placed.append((command, folders[known]))
    return placed


def by(
    command: shell.Command, folder: str, is_folder: Callable[[str], bool] = lambda _: False
) -> tuple[list[str], list[str]]:
    """The paths written, and those removed. What a script writes cannot be told from its words."""
    made = [shell.joined(folder, target) for target in command.targets]
    inner = shell.Command()
    inner.words = matching.innermost(command)
    git_verb = readers.git_arguments(inner.words)[:1]
    if inner.program not in _WRITERS and git_verb not in (["rm"], ["mv"]):
        return made, []
    from memory_harness.calls import sed, writers

    if inner.program == "sed" and not sed.edited_files(inner.words[1:]):
        return made, []
    effects = Effects()
    writers.add_program(inner, folder, effects)
    made += effects.named
    for source, target in (*effects.moves, *effects.copies):
        is_into = target.endswith("/") or is_folder(target)
        made.append(f"{target}/{source.rpartition('/')[2]}" if is_into else target)
    return made, [*effects.removed, *(source for source, _ in effects.moves)]
