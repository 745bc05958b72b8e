"""The commands that are known to change no file. Each is known in its plain forms alone."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.shell import Command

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
# Options with which a reader writes after all: by their start, or as a letter among short ones.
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


def short_letters(words: list[str]) -> set[str]:
    """The letters of the options among the words that have a single dash."""
    options = (word for word in words if word.startswith("-") and not word.startswith("--"))
    return {letter for option in options for letter in option[1:]}


def only_reads(command: Command) -> bool:
    return not command.targets and program_only_reads(command)


def program_only_reads(command: Command) -> bool:
    """Leaving aside where its output is sent. In doubt it does not."""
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
    verb, *rest = git_arguments(["git", *given]) or [""]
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
    """A second file is where it writes."""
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
    options = [word for word in given if word.startswith("-")]
    if any(option.startswith("--") for option in options):
        return False
    scripts, _ = _sed_arguments(given)
    return short_letters(options) <= set("nEresz") and all(map(_is_plain_sed_script, scripts))


def edited_by_plain_sed(given: list[str]) -> list[str]:
    """The files that `sed -i` rewrites, if it writes no other."""
    options = {word for word in given if word.startswith("-")}
    scripts, names = _sed_arguments(given)
    is_plain = options <= {"-i", "-E", "-r", "-e", "-Ei", "-ri", "--in-place"}
    return names if is_plain and all(map(_is_plain_sed_script, scripts)) else []


def _sed_arguments(given: list[str]) -> tuple[list[str], list[str]]:
    """Its scripts, and its files. The empty word is macOS's suffix for `-i`."""
    scripts = []
    operands = []
    for option, word in zip(["", *given], given, strict=False):
        if option.startswith("-") and not option.startswith("--") and option.endswith("e"):
            scripts.append(word)
        elif word and not word.startswith("-"):
            operands.append(word)
    return (scripts, operands) if scripts else (operands[:1], operands[1:])


def _is_plain_sed_script(script: str) -> bool:
    """Whether it only prints, deletes or substitutes: `w` writes a file, and `e` runs a command."""
    at = 0
    while at < len(script):
        character = script[at]
        if character == "/":
            at = _past(script, at + 1, "/")
        elif character == "s" and at + 1 < len(script):
            mark = script[at + 1]
            at = _past(script, _past(script, at + 2, mark), mark)
        elif character in "0123456789,$;+~!{} \npqdgI=":
            at += 1
        else:
            return False
    return True


def _past(script: str, at: int, mark: str) -> int:
    while at < len(script) and script[at] != mark:
        at += 2 if script[at] == "\\" else 1
    return at + 1


_SPECIAL_CASES = {
    "git": _git_reads,
    "gh": _gh_reads,
    "xargs": _xargs_reads,
    "uniq": _uniq_reads,
    "awk": _awk_reads,
    "curl": _curl_reads,
    "sed": _sed_reads,
}
