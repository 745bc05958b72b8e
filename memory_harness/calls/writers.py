"""What a command that may write names, and how far it reaches.

Each `add` function puts what the command names into the `Effects`, and returns its reach.
"""

from __future__ import annotations

from memory_harness.calls import readers, shell
from memory_harness.calls.effects import (
    ANYTHING,
    BRING_FILES,
    GIT_HOOKS,
    MEMORY,
    MOST_PATHS,
    MOVE_STORED_FILES,
    NAMED,
    NOTHING,
    TESTS,
    Effects,
)

_WRITE_THEIR_OPERANDS = ("touch", "mkdir", "tee", "truncate", "chmod", "ln")
_REMOVERS = ("rm", "rmdir", "unlink")
# The first operand of these is a script to run, which they do not write.
_INTERPRETERS = ("python", "sh", "bash", "zsh", "node", "ruby", "php", "tsx", "deno")
_EXPANDED = frozenset("$*?[{`")
_STAY_UNCOMMITTED = frozenset(("--squash", "--no-commit", "-n"))


def add_redirections(command: shell.Command, folder: str, effects: Effects) -> int:
    effects.named += [shell.joined(folder, target) for target in command.targets]
    return _reach_of_operands(command.targets)


def add_program(command: shell.Command, folder: str, effects: Effects) -> int:
    program = command.program
    given = command.words[1:]
    if program == "memory-harness":
        return TESTS if given[:1] == ["verify"] else MEMORY
    if program == "git":
        return _add_git(command.words, folder, effects)
    operands = shell.operands(given, folder)
    if program in _REMOVERS:
        effects.removed += operands
        return _reach_of_operands(operands)
    if program in ("mv", "cp"):
        return _add_transfer(program, given, operands, effects)
    if program == "sed":
        from memory_harness.calls import sed

        if edited := sed.edited_files(given):
            operands = shell.operands(["--", *edited], folder)
            effects.named += operands
            return _reach_of_operands(operands)
    if program.startswith(_INTERPRETERS) and "-m" not in given:
        operands = operands[1:]
    effects.named += operands
    if program in _WRITE_THEIR_OPERANDS:
        return _reach_of_operands(operands)
    return ANYTHING


def _add_transfer(program: str, given: list[str], operands: list[str], effects: Effects) -> int:
    """For `mv` and `cp`. With `-t`, the folder comes first, which is not followed here."""
    has_long_option = any(word.startswith("--target") for word in given)
    if len(operands) < 2 or has_long_option or "t" in shell.short_letters(given):
        return ANYTHING
    pairs = [(source, operands[-1]) for source in operands[:-1][:MOST_PATHS]]
    if program == "mv":
        effects.moves += pairs
    else:
        effects.copies += pairs
    return _reach_of_operands(operands)


def _add_git(words: list[str], folder: str, effects: Effects) -> int:
    arguments = readers.git_arguments(words)
    if not arguments:
        return NOTHING
    options = words[: len(words) - len(arguments)]
    for at, option in enumerate(options[:-1]):
        if option == "-C":
            folder = shell.joined(folder, options[at + 1])
    verb, *given = arguments
    operands = shell.operands(given, folder)
    effects.git_verbs.append(verb)
    if verb in ("add", "update-index") or (verb == "rm" and "--cached" in given):
        effects.untracked += operands
    elif verb == "rm":
        effects.removed += operands
    elif verb == "mv":
        return _add_transfer(verb, given, operands, effects)
    elif verb == "commit":
        return GIT_HOOKS
    elif verb not in MOVE_STORED_FILES:
        return ANYTHING
    if verb in ("checkout", "restore"):
        effects.named += operands
    if verb == "stash" and not {"pop", "apply", "branch"}.isdisjoint(given):
        effects.unstashes = True
    if verb in BRING_FILES and (revision := _revision_among(given)):
        effects.revisions.append(revision)
        effects.unstashes |= "stash" in revision
    if verb in ("merge", "cherry-pick") and not _STAY_UNCOMMITTED.isdisjoint(given):
        return ANYTHING  # What it merges is in no revision.
    return NAMED


def _revision_among(given: list[str]) -> str:
    words = (word.removeprefix("--source=") for word in given)
    first = next((word for word in words if not word.startswith("-")), "")
    is_usable = first.isascii() and first.isprintable() and first not in (".", "HEAD")
    return first if is_usable else ""


def _reach_of_operands(operands: list[str]) -> int:
    """A variable or a glob may stand for any file."""
    return NAMED if all(map(_EXPANDED.isdisjoint, operands)) else ANYTHING
