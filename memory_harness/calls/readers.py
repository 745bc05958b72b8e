"""The commands that are known to change no file. Only their plain forms are known."""

from __future__ import annotations

from memory_harness.calls.shell import Command, short_letters

_PROGRAMS = frozenset(
    """[ [[ basename cat cd cmp column comm cut date df diff dirname du echo egrep export false fd
    fgrep file find for grep head hostname id jq less ls lsof md5sum nl od pgrep printenv printf ps
    pwd readlink realpath rg seq set sha256sum sleep sort stat tac tail test tr tree true type uname
    wait wc which whoami""".split()
)
_GIT_VERBS = frozenset(
    """blame branch cat-file check-ignore config describe diff fetch for-each-ref grep log
    ls-files ls-remote ls-tree merge-base push reflog remote rev-list rev-parse shortlog show status
    tag""".split()
)
_OUR_VERBS = frozenset("boot decisions drill journal recall report status".split())
_GH_VERBS = ("view", "list", "diff", "checks", "status")
# With these options a reader writes after all. The long ones are matched by their beginning.
_WRITING_OPTIONS = (
    *("-delete", "-exec", "-ok", "-fprint", "-fls"),
    *("--exec", "--output", "--pre=", "--log-file", "--compile"),
)
_WRITING_LETTERS = {"sort": "o", "tree": "o", "fd": "xX", "less": "oO", "file": "C"}
_PLAIN_CURL_LETTERS = frozenset("sSfLiIkvXHdmuAw")
_PLAIN_CURL_OPTIONS = frozenset(
    """--silent --show-error --fail --location --include --head --insecure --verbose --request
    --header --data --data-raw --json --max-time --retry --user --compressed""".split()
)


def git_arguments(words: list[str]) -> list[str]:
    """git's verb and what follows it, past git's own options. Empty for any other program."""
    names = [word.rpartition("/")[2] for word in words[:3]]
    if "git" not in names:
        return []
    rest = words[names.index("git") + 1 :]
    while rest and rest[0].startswith("-"):
        rest = rest[2:] if rest[0] in ("-C", "-c") else rest[1:]
    return rest


def may_change_code(commands: list[Command]) -> bool:
    """git does not count, because it renews the times of files whose content it only puts back."""
    others = (command for command in commands if command.program not in ("git", "memory-harness"))
    return not all(map(only_reads, others))


def only_reads(command: Command) -> bool:
    return not command.targets and program_only_reads(command)


def program_only_reads(command: Command) -> bool:
    """This leaves aside where the output is sent. A program that is not known may write."""
    if not command.words:
        return True
    program = command.program
    given = command.words[1:]
    if any(word.startswith(_WRITING_OPTIONS) for word in given):
        return False
    if program == "memory-harness":
        return bool(given) and given[0] in _OUR_VERBS and "o" not in short_letters(given)
    folder = command.words[0].rpartition("/")[0]
    if folder and not (folder.startswith(("/bin", "/usr/")) and folder.endswith("/bin")):
        return False  # `./test` is the project's own script.
    if program in _SPECIAL_CASES:
        return _SPECIAL_CASES[program](given)
    writing_letters = _WRITING_LETTERS.get(program, "")
    return program in _PROGRAMS and short_letters(given).isdisjoint(writing_letters)


def _git_reads(given: list[str]) -> bool:
    arguments = git_arguments(["git", *given])
    if not arguments:
        return False
    verb, *rest = arguments
    if verb in ("stash", "worktree"):
        return rest[:1] in (["list"], ["show"])
    if verb == "add":
        return not any(word.startswith("--chmod") for word in rest)
    if verb == "config":
        return not any(word.startswith(("-f", "--file")) for word in rest)
    return verb in _GIT_VERBS


def _gh_reads(given: list[str]) -> bool:
    return len(given) > 1 and given[1] in _GH_VERBS


def _xargs_reads(given: list[str]) -> bool:
    program = next((word for word in given if word[:1].isalpha()), "")
    return program in ("grep", "wc", "cat")


def _uniq_reads(given: list[str]) -> bool:
    """If it is given a second file, it writes to that."""
    return len([word for word in given if not word.startswith("-")]) < 2


def _awk_reads(given: list[str]) -> bool:
    if any(word.startswith("-") and not word.startswith(("-F", "-v")) for word in given):
        return False
    scripts = (word for word in given if not word.startswith("-F"))
    return not any(sign in script for script in scripts for sign in (">", "|", "system"))


def _curl_reads(given: list[str]) -> bool:
    long_options = {word.partition("=")[0] for word in given if word.startswith("--")}
    return long_options <= _PLAIN_CURL_OPTIONS and short_letters(given) <= _PLAIN_CURL_LETTERS


def _sed_reads(given: list[str]) -> bool:
    from memory_harness.calls import sed  # Few commands are `sed`.

    return sed.only_reads(given)


_SPECIAL_CASES = {
    "git": _git_reads,
    "gh": _gh_reads,
    "xargs": _xargs_reads,
    "uniq": _uniq_reads,
    "awk": _awk_reads,
    "curl": _curl_reads,
    "sed": _sed_reads,
}
