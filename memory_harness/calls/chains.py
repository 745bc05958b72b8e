"""Whether one command of a line has to pass for a later one to be reached, and to succeed."""

from __future__ import annotations

from memory_harness.calls import shell

_END_OF_SUBSHELL = ")"
_END_OF_LINE = ""


def depends_on(commands: list[shell.Command], last: int, first: int) -> bool:
    """Both are places in the line. With the same place: whether its own result is seen."""
    if {"--help", "--version"}.intersection(commands[first].words) or commands[last].then == "&":
        return False
    earlier = commands[:first]
    if earlier and earlier[-1].then == "||":
        return False
    settings = [command.words for command in earlier if command.program == "set"]
    passing_on = {"&&", _END_OF_SUBSHELL, _END_OF_LINE}
    if any("pipefail" in words for words in settings):
        passing_on.add("|")
    if any("e" in shell.short_letters(words) for words in settings):
        passing_on.update((";", "\n"))
    # What only makes an argument, as in `git commit -m "$(cat <<EOF`, breaks no chain.
    own_shell = commands[first].subshells
    chain = [
        one for one in commands[first:last] if one.subshells == own_shell[: len(one.subshells)]
    ]
    return all(command.then in passing_on for command in chain)
