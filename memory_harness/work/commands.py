"""What a shell command can have done to the tree, as far as its words tell."""

from __future__ import annotations

from memory_harness.text import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call


_BRINGS_FILES = ("stash", "checkout", "restore", "cherry-pick", "merge", "reset")
_READERS = frozenset(
    """[ [[ awk basename cat cd cmp column comm cut date df diff dirname du echo egrep export false
    fd fgrep file find for grep head hostname id jq less ls lsof md5sum nl od pgrep printenv printf
    ps pwd readlink realpath rg sed seq set sha256sum sleep sort stat tac tail test tr tree true
    type uname uniq wc which whoami curl""".split()
)
_READING_VERBS = {
    "git": frozenset(
        """add blame branch cat-file check-ignore config describe diff fetch for-each-ref grep log
        ls-files ls-remote ls-tree merge-base push reflog remote rev-list rev-parse shortlog show
        status tag""".split()
    ),
    "memory-harness": frozenset("boot decisions drill journal recall report status".split()),
}
# Options with which a reader writes after all: by their start, or as a letter among short ones.
_WRITING_OPTIONS = ("-delete", "-exec", "-ok", "-fprint", "--exec", "--in-place", "--output")
_WRITING_LETTERS = {"sed": "i", "sort": "o", "tree": "o", "curl": "oOJDc", "fd": "xX", "awk": "i"}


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


def only_reads(command: shell.Command) -> bool:
    """In doubt it does not."""
    program, (_, *given) = command.program, command.words or [""]
    if command.writes or any(word.startswith(_WRITING_OPTIONS) for word in given):
        return False
    if program == "xargs":
        return next((word for word in given if word[:1].isalpha()), "echo") in ("grep", "wc", "cat")
    if program == "gh":
        return given[1:2] in (["view"], ["list"], ["diff"], ["checks"], ["status"])
    if program in _READING_VERBS:
        verb, *rest = (_git_arguments(command) if program == "git" else given) or [""]
        listed = verb in ("stash", "worktree") and rest[:1] in (["list"], ["show"])
        return listed or (verb in _READING_VERBS[program] and "-o" not in rest)
    letters = {c for word in given if word[:1] == "-" and word[1:2] != "-" for c in word}
    scripted = program == "awk" and any(">" in word or "system" in word for word in given)
    copies = program == "uniq" and len([word for word in given if word[:1] != "-"]) > 1
    writes = scripted or copies or not letters.isdisjoint(_WRITING_LETTERS.get(program, ""))
    return program in _READERS and not writes


def git_verbs(line: str) -> list[str]:
    return [words[0] for words in map(_git_arguments, shell.commands(line)) if words]


def only_remembers(line: str) -> bool:
    """Whether all that it writes is memory, by a command of ours."""
    writers = [command for command in shell.commands(line) if not only_reads(command)]
    return bool(writers) and all(
        c.program == "memory-harness" and not c.writes and "verify" not in c.words for c in writers
    )


def goes_on(call: Call) -> bool:
    """Whether it may still be running, and writing, after its step."""
    return call.in_background or any(c.then == "&" for c in shell.commands(call.command))


def may_change_files(call: Call) -> bool:
    if call.kind == "shell":
        found = shell.commands(call.command) if call.ran or call.in_background else []
        return not all(map(only_reads, found))
    return call.kind == "external" or (call.kind == "edit" and not call.failed)


def may_change_code(found: list[shell.Command]) -> bool:
    """git renews the times of files whose content it only puts back, so it does not count."""
    return not all(c.program in ("git", "memory-harness") or only_reads(c) for c in found)
