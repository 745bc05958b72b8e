"""What a shell command can have done to the tree, as far as its words tell."""

from __future__ import annotations

from memory_harness.text import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call


_BRINGS_FILES = ("stash", "checkout", "restore", "cherry-pick", "merge", "reset")
_READERS = frozenset("cat ls grep rg head tail find wc cd echo true".split())
_GIT_READERS = ("status", "diff", "log")


def _git_arguments(command: shell.Command) -> list[str]:
    """Its verb and what follows, past git's own options. Empty for any other program."""
    names = [word.rpartition("/")[2] for word in command.words[:3]]
    words = command.words[names.index("git") + 1 :] if "git" in names else []
    while words and words[0].startswith("-"):
        words = words[2 if words[0] in ("-C", "-c") else 1 :]
    return words


def revisions_named(line: str) -> list[str]:
    """Where a git command may have brought files from, which makes those files no work."""
    named = []
    for verb, *rest in filter(None, map(_git_arguments, shell.commands(line))):
        words = (word.removeprefix("--source=") for word in rest)
        given = [word for word in words if not word.startswith("-")][:1]
        if verb == "stash":
            named += [] if given in (["list"], ["show"]) else ["stash"]
        elif verb in _BRINGS_FILES:
            named += [word for word in given if word.isascii()]
    return [word for word in named if word.isprintable() and word not in ("", ".", "HEAD")]


def _only_reads(command: shell.Command) -> bool:
    if command.writes or any(word.startswith(("-delete", "-exec")) for word in command.words):
        return False
    if command.program == "git":
        return "".join(_git_arguments(command)[:1]) in _GIT_READERS
    return command.program in _READERS


def may_change_files(call: Call) -> bool:
    if call.kind == "shell":
        return not all(map(_only_reads, shell.commands(call.command)))
    return call.kind == "external" or (call.kind == "edit" and not call.failed)


def may_change_code(found: list[shell.Command]) -> bool:
    """git renews the times of files whose content it only puts back, so it does not count."""
    return not all(c.program in ("git", "memory-harness") or _only_reads(c) for c in found)
