"""Every program that a line runs on this machine, seen through `sudo`, `xargs` and the like."""

from __future__ import annotations

from memory_harness.calls import programs, shell
from memory_harness.calls.invocation import Invocation

_DEEPEST = 12
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")


def in_line(
    commands: list[shell.Command], outer: Invocation | None = None, depth: int = 0
) -> list[tuple[Invocation, shell.Command]]:
    """Each invocation, with the command that it is part of."""
    found = []
    shells: dict[int, list[Invocation]] = {}  # The commands of one `sh -c` share its words.
    piped = ""
    for command in commands:
        invocations = []
        around = outer
        for words in command.shells:
            if id(words) not in shells:
                shells[id(words)] = in_words(words, around, depth + 1)
            invocations += shells[id(words)][-_DEEPEST:]
            around = invocations[-1]
            if around.name not in shell.SHELLS:
                break  # As in `docker exec web sh -c LINE`, the line is only an argument here.
        else:
            if command.words:
                words = command.lead + command.words
                invocations += in_words(words, around, depth, command.input or piped)
                invocations += _installed(invocations[-1], depth)
            # A shell that is fed the text reads it again, so going deeper would double each level.
            if command.input_expands and depth == 0:
                inner = in_line(shell.substitutions(command.input), around, depth + 1)
                invocations += [invocation for invocation, _ in inner]
        found += [(invocation, command) for invocation in invocations]
        piped = _printed(command) if command.then == "|" else ""
    return found


def in_words(
    words: list[str], outer: Invocation | None = None, depth: int = 0, fed: str = ""
) -> list[Invocation]:
    """The program that the words name, and then all that it runs. `fed` is its input."""
    invocation = Invocation(words, outer)
    found = [invocation]
    idle_flags = programs.RUN_NOTHING.get(invocation.key, "").split()
    if depth >= _DEEPEST or any(flag in invocation.flags for flag in idle_flags):
        return found
    script = _script(invocation, fed)
    if script:
        found += [inner for inner, _ in in_line(shell.commands(script), invocation, depth + 1)]
    elif invocation.wrapped:
        found += in_words(invocation.wrapped, invocation, depth + 1, fed)
    elif invocation.name == "find":
        for action in _actions(invocation.given):
            found += in_words(action, invocation, depth + 1)
    return found


def _installed(invocation: Invocation, depth: int) -> list[Invocation]:
    """What `yarn jest` may run. Only the package can tell, so `yarn` keeps those words too."""
    if invocation.family not in programs.RUN_INSTALLED or invocation.key in programs.WRAPPERS:
        return []
    for word in invocation.operands[:2]:
        if word in programs.NOT_INSTALLED or word not in invocation.given:
            break
        if word != "run":
            return in_words(invocation.given[invocation.given.index(word) :], invocation, depth + 1)
    return []


def _script(invocation: Invocation, fed: str) -> str:
    """The text that the program reads as a command line of its own."""
    wrapped = invocation.wrapped
    if invocation.name in ("eval", "watch"):
        return " ".join(wrapped)
    is_shell = invocation.name in shell.SHELLS
    if invocation.name == "trap" or (is_shell and "-c" in invocation.flags):
        return wrapped[0] if wrapped else ""
    reads_input = "-s" in invocation.flags or wrapped in ([], ["-"])
    return fed if is_shell and reads_input else ""


def _printed(command: shell.Command) -> str:
    if command.program == "echo":
        return " ".join(command.words[1:])
    return command.input if command.program == "cat" else ""


def _actions(given: list[str]) -> list[list[str]]:
    """The commands that `find` is told to run."""
    actions: list[list[str]] = []
    is_open = False
    for word in given:
        if not is_open and word in _FIND_ACTIONS:
            actions.append([])
            is_open = True
        elif word in (";", "+"):
            is_open = False
        elif is_open:
            actions[-1].append(word)
    return [action for action in actions if action]
