"""What a command line can have done to the tree, as far as its words tell."""

from __future__ import annotations

from memory_harness.calls import readers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.shell import Command

# How far a command reaches. A line reaches as far as the farthest of its commands.
NOTHING = 0
MEMORY = 1  # One of ours, which writes memory files alone.
NAMED = 2  # It writes what it names, or what git has stored, and nothing else.
TESTS = 3  # It may leave reports and snapshots behind, but is not there to rewrite files.
GIT_HOOKS = 4  # They may rewrite files, but most repositories have none that do.
ANYTHING = 5

_WRITE_THEIR_OPERANDS = ("touch", "mkdir", "tee", "truncate", "chmod", "ln")
_REMOVERS = ("rm", "rmdir", "unlink")
_SETS_UP = ("source", ".")
# Their first operand is a script to run, which they do not write.
_INTERPRETERS = ("python", "sh", "bash", "zsh", "node", "ruby", "php", "tsx", "deno")
_EXPANDED = frozenset("$*?[{`")
_BRING_FILES = ("checkout", "restore", "cherry-pick", "merge", "reset")
_MOVE_STORED_FILES = (*_BRING_FILES, "stash", "switch", "pull", "rebase", "clean", "update-index")
MOVE_THE_TREE = (*_MOVE_STORED_FILES, "commit", "rm", "revert", "am", "bisect", "submodule")
_STAY_UNCOMMITTED = frozenset(("--squash", "--no-commit", "-n"))
_MOST_PATHS = 500
_MOST_READ = 20


class Effects:
    """Paths are as typed, behind the folders that the line's own `cd` has entered."""

    def __init__(self) -> None:
        self.reach = NOTHING  # Of what has ended by the end of its step.
        self.named: list[str] = []  # Words that may be files which it wrote.
        self.read: list[str] = []  # The same, of the commands that only read.
        self.removed: list[str] = []
        self.untracked: list[str] = []  # Changed in git's index alone, as by `git rm --cached`.
        self.moves: list[tuple[str, str]] = []  # The second may be a folder that it went into.
        self.copies: list[tuple[str, str]] = []
        self.git_verbs: list[str] = []  # Those that do more than read.
        self.revisions: list[str] = []  # Where git may have brought files from.
        self.unstashes = False
        self.changes_folder = False
        self.goes_on = False  # It may still be running, and writing, after its step.


def of(commands: list[Command], test_runner: Command | None = None) -> Effects:
    effects = Effects()
    folder = ""
    waits = any(command.program == "wait" for command in commands)
    for command in commands:
        if command.program == "cd" and not command.targets:
            folder = _joined(folder, command.words[-1] if len(command.words) > 1 else "~")
            effects.changes_folder = True
            continue
        if command is test_runner or (test_runner and command.program in _SETS_UP):
            reach = TESTS
        else:
            reach = _read_program(command, folder, effects)
        if command.targets:
            effects.named += [_joined(folder, target) for target in command.targets]
            reach = max(reach, _reach_of_operands(command.targets))
        if command.then == "&" and not waits:
            effects.goes_on |= reach > NOTHING
            reach = min(reach, NAMED)
        effects.reach = max(effects.reach, reach)
    del effects.named[_MOST_PATHS:]
    del effects.read[_MOST_READ:]
    return effects


def together(several: list[Effects]) -> Effects:
    """Of all the calls of one step."""
    effects = Effects()
    for one in several:
        effects.reach = max(effects.reach, one.reach)
        effects.named += one.named
        effects.read += one.read
        effects.removed += one.removed
        effects.untracked += one.untracked
        effects.moves += one.moves
        effects.copies += one.copies
        effects.git_verbs += one.git_verbs
        effects.revisions += one.revisions
        effects.unstashes |= one.unstashes
        effects.changes_folder |= one.changes_folder
        effects.goes_on |= one.goes_on
    return effects


def may_change_code(commands: list[Command]) -> bool:
    """git renews the times of files whose content it only puts back, so it does not count."""
    others = (command for command in commands if command.program not in ("git", "memory-harness"))
    return not all(map(readers.only_reads, others))


def _read_program(command: Command, folder: str, effects: Effects) -> int:
    """Add what the program names to `effects`, and return its reach."""
    program = command.program
    given = command.words[1:]
    if readers.program_only_reads(command):
        effects.read += _operands(given, folder)
        return NOTHING
    if program == "memory-harness":
        return TESTS if given[:1] == ["verify"] else MEMORY
    if program == "git":
        return _read_git(command.words, folder, effects)
    operands = _operands(given, folder)
    if program in _REMOVERS:
        effects.removed += operands
        return _reach_of_operands(operands)
    if program in ("mv", "cp"):
        return _read_transfer(program, given, operands, effects)
    if program == "sed" and (edited := readers.edited_by_plain_sed(given)):
        operands = _operands(["--", *edited], folder)
        effects.named += operands
        return _reach_of_operands(operands)
    if program.startswith(_INTERPRETERS) and "-m" not in given:
        operands = operands[1:]
    effects.named += operands
    if program in _WRITE_THEIR_OPERANDS:
        return _reach_of_operands(operands)
    return ANYTHING


def _read_transfer(program: str, given: list[str], operands: list[str], effects: Effects) -> int:
    names_folder_first = "t" in readers.short_letters(given) or any(
        word.startswith("--target") for word in given
    )
    if len(operands) < 2 or names_folder_first:
        return ANYTHING
    pairs = [(source, operands[-1]) for source in operands[:-1][:_MOST_PATHS]]
    if program == "mv":
        effects.moves += pairs
    else:
        effects.copies += pairs
    return _reach_of_operands(operands)


def _read_git(words: list[str], folder: str, effects: Effects) -> int:
    arguments = readers.git_arguments(words)
    if not arguments:
        return NOTHING
    options = words[: len(words) - len(arguments)]
    for at, option in enumerate(options[:-1]):
        if option == "-C":
            folder = _joined(folder, options[at + 1])
    verb, *given = arguments
    operands = _operands(given, folder)
    effects.git_verbs.append(verb)
    if verb in ("add", "update-index") or (verb == "rm" and "--cached" in given):
        effects.untracked += operands
    elif verb == "rm":
        effects.removed += operands
    elif verb == "mv":
        return _read_transfer(verb, given, operands, effects)
    elif verb == "commit":
        return GIT_HOOKS
    elif verb not in _MOVE_STORED_FILES:
        return ANYTHING
    if verb in ("checkout", "restore"):
        effects.named += operands
    if verb == "stash" and not {"pop", "apply", "branch"}.isdisjoint(given):
        effects.unstashes = True
    if verb in _BRING_FILES:
        revisions = _revision_among(given)
        effects.revisions += revisions
        effects.unstashes |= any("stash" in revision for revision in revisions)
    if verb in ("merge", "cherry-pick") and not _STAY_UNCOMMITTED.isdisjoint(given):
        return ANYTHING  # What it merges is in no revision.
    return NAMED


def _revision_among(given: list[str]) -> list[str]:
    words = (word.removeprefix("--source=") for word in given)
    first = next((word for word in words if not word.startswith("-")), "")
    usable = first.isascii() and first.isprintable() and first not in ("", ".", "HEAD")
    return [first] if usable else []


def _operands(given: list[str], folder: str) -> list[str]:
    end = given.index("--") if "--" in given else len(given)
    words = [word for word in given[:end] if not word.startswith("-")] + given[end + 1 :]
    return [_joined(folder, word) for word in words if 0 < len(word) < 1_000 and "\n" not in word]


def _reach_of_operands(operands: list[str]) -> int:
    """A variable or a glob may stand for any file."""
    return NAMED if all(map(_EXPANDED.isdisjoint, operands)) else ANYTHING


def _joined(folder: str, path: str) -> str:
    if not folder or path.startswith(("/", "~")):
        return path
    return f"{folder}/{path}"
