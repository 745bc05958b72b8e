"""Reading a client's command line."""

from __future__ import annotations

from memory_harness.system import processes


def arguments_of(pid: int) -> list[str]:
    """Empty if the client's process is unknown, for which the pid is 0."""
    return processes.arguments_of(pid) if pid else []


def is_given(arguments: list[str], *names: str) -> bool:
    return any(word.partition("=")[0] in names for word in arguments)


def values(arguments: list[str], *names: str) -> list[str]:
    """All that is given to the flag: after `=`, or as the words up to the next flag."""
    found = []
    taking = False
    for word in arguments:
        if word == "--":
            break
        if word.startswith("-"):
            name, equals, attached = word.partition("=")
            taking = name in names and not equals
            if name in names and equals:
                found.append(attached)
        elif taking and word:
            found.append(word)
    return found


def value(arguments: list[str], *names: str) -> str:
    """For a flag that takes one word."""
    return next(iter(values(arguments, *names)), "")
