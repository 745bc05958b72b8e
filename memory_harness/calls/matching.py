"""Whether a command line meets the command trigger of a rule.

A trigger is read just as a command is. A command meets it if it has the trigger's words as its
leading words, and the trigger's flags anywhere.
"""

from __future__ import annotations

from memory_harness.calls import programs, shell, wrappers
from memory_harness.calls.invocation import Invocation
from memory_harness.text import globs

_LONGEST_TRIGGER = 500  # The time to compile a glob with brackets grows with its square.
_GLOB_MARKS = frozenset("*?[")
_NOT_IN_A_PLAIN_NAME = frozenset("*?[/=\\'\"$\t")
_REGEX_MARKS = (r"\s", r"\S", r"\d", r"\w", r"\b", r"\.", "(?", ".+", "]+")


class Line:
    """The commands of one line, ready to be held against many triggers."""

    def __init__(self, commands: list[shell.Command]) -> None:
        self._all = wrappers.in_line(commands)
        self._by_family: dict[str, list[tuple[Invocation, shell.Command]]] = {}
        for invocation, command in self._all:
            self._by_family.setdefault(invocation.family, []).append((invocation, command))

    def matching(self, trigger: str) -> list[shell.Command]:
        """The commands that meet the trigger, each once."""
        first = trigger.lstrip().partition(" ")[0]
        if _NOT_IN_A_PLAIN_NAME.isdisjoint(first) and programs.family(first) not in self._by_family:
            return []
        wanted = _read(trigger)
        if wanted is None:
            return []
        candidates = self._all if _is_glob(wanted.name) else self._by_family.get(wanted.family, [])
        met = (command for invocation, command in candidates if _meets(invocation, wanted))
        return list(dict.fromkeys(met))


def innermost(command: shell.Command) -> list[str]:
    """The command's words without its wrappers, and with the program's base name."""
    if not command.words:
        return []
    invocation = wrappers.in_words(command.lead + command.words)[-1]
    return [invocation.name, *invocation.given]


def problem(trigger: str) -> str:
    """Why the trigger cannot be used, or nothing if it can."""
    if not trigger.strip():
        return "it is blank"
    if len(trigger) > _LONGEST_TRIGGER:
        return f"it is longer than {_LONGEST_TRIGGER} characters"
    if _is_regex(trigger.strip()):
        return "it looks like a regular expression, but a trigger takes only globs such as *"
    words = shell.plain_words(f"{trigger.strip()} end")
    if words is None:
        return "it is more than one simple command"
    if words.pop() != "end":
        return "its quotes are not balanced"
    named = [word for word in words if not shell.is_assignment(word)]
    if all(word.startswith("-") for word in named):
        return "it names no program"
    if named[0].startswith("-") or not named[0].rpartition("/")[2]:
        return "it does not begin with a program"
    if _is_glob(named[0]) and not any(map(str.isalnum, _outside_brackets(trigger))):
        return "it would match every call"
    return ""


def cue(trigger: str) -> str:
    """The longest run of letters and digits that every line which meets the trigger holds."""
    runs = []
    for wanted in _chain(_read(trigger)):
        flags = [flag for flag in wanted.flags if len(flag) > 2]  # A letter may be anywhere.
        values = [value for values in wanted.flags.values() for value in values]
        words = [wanted.family, *wanted.assignments, *wanted.operands, *values, *flags]
        respelled = _respelled(wanted)
        runs += [run for word in words if word not in respelled for run in _literal_runs(word)]
    return max(reversed(runs), key=len, default="")


def _respelled(wanted: Invocation) -> set[str]:
    """The words that a line may spell in another way."""
    return {
        word
        for key, synonyms in programs.SYNONYMS.items()
        if globs.matches(wanted.family, key.partition(" ")[0])
        for word in (*wanted.operands, *wanted.flags)
        if any(globs.matches(word, usual) for usual in synonyms.values())
    }


def _read(trigger: str) -> Invocation | None:
    if len(trigger) > _LONGEST_TRIGGER:
        return None
    words = shell.plain_words(trigger.strip())
    return wrappers.in_words(words)[-1] if words else None


def _chain(invocation: Invocation | None) -> list[Invocation]:
    """The invocation and then its wrappers, outwards."""
    chain = []
    while invocation:
        chain.append(invocation)
        invocation = invocation.outer
    return chain


def _meets(invocation: Invocation, wanted: Invocation) -> bool:
    if not _is_like(invocation, wanted):
        return False
    chain = _chain(invocation)
    wanted_chain = _chain(wanted)
    is_plain_python = wanted.family == "python" and not (wanted.given or wanted.outer)
    if is_plain_python and any(outer.key in programs.SUPPLY_PYTHON for outer in chain):
        return False
    # The trigger's wrappers must come in order, but the line may have others between them.
    outers = iter(chain[1:])
    for wrapper in wanted_chain[1:]:
        if not any(_is_like(outer, wrapper) for outer in outers):
            return False
    return all(
        any(globs.matches(assignment, made) for link in chain for made in link.assignments)
        for link in wanted_chain
        for assignment in link.assignments
    )


def _is_like(invocation: Invocation, wanted: Invocation) -> bool:
    return (
        _has_program(invocation, wanted)
        and _has_operands(invocation, wanted)
        and all(_has_flag(invocation, flag, values) for flag, values in wanted.flags.items())
    )


def _has_program(invocation: Invocation, wanted: Invocation) -> bool:
    name = wanted.family if wanted.name == f"{wanted.family}3" else wanted.name
    if not (globs.matches(name, invocation.name) or name == invocation.family):
        return False
    folders = _folders(invocation.path)
    wanted_folders = _folders(wanted.path)
    # After `cd scripts` a line names fewer folders. But `scripts/*` says nothing without them.
    if _is_glob(name) and len(folders) < len(wanted_folders):
        return False
    return all(map(globs.matches, reversed(wanted_folders), reversed(folders)))


def _folders(path: str) -> list[str]:
    """The folders of the path, from where they no longer depend on the shell's state."""
    folders: list[str] = []
    for folder in path.split("/")[:-1]:
        if folder in ("..", "~") or "$" in folder:
            folders = []
        elif folder not in ("", "."):
            folders.append(folder)
    return folders


def _has_operands(invocation: Invocation, wanted: Invocation) -> bool:
    operands = invocation.operands
    reached = {0}  # For each way of matching so far, how many of the operands it has used up.
    for position, pattern in enumerate(wanted.operands):
        following = set()
        for start in reached:
            for at in range(start, len(operands)):
                if _is_word(pattern, operands[at]):
                    following.add(at + 1)
                if not invocation.may_pass_over(at) or at + 1 in reached:
                    break
        flag = wanted.doubtful.get(position)
        if flag and _has_flag(invocation, flag, [pattern]):
            following |= reached
        reached = following
    return bool(reached)


def _has_flag(invocation: Invocation, pattern: str, wanted_values: list[str]) -> bool:
    flags = [flag for flag in invocation.flags if globs.matches(pattern, flag)]
    values = [value for flag in flags for value in invocation.flags[flag]]
    for at, flag in invocation.doubtful.items():
        if globs.matches(pattern, flag):
            values.append(invocation.operands[at])
    return bool(flags) and all(
        any(_is_word(wanted, value) for value in values) for wanted in wanted_values
    )


def _is_word(pattern: str, word: str) -> bool:
    if _is_glob(pattern):
        return globs.matches(pattern, word) or globs.matches(pattern, _plain_path(word))
    return _plain_path(pattern) == _plain_path(word)


def _plain_path(word: str) -> str:
    """`./build/` is `build`."""
    return (word.rstrip("/") or word).removeprefix("./")


def _is_glob(word: str) -> bool:
    return not _GLOB_MARKS.isdisjoint(word)


def _literal_runs(word: str) -> list[str]:
    text = _outside_brackets(word)
    return "".join(c if c.isascii() and c.isalnum() else " " for c in text).split()


def _outside_brackets(pattern: str) -> str:
    before, _, rest = pattern.partition("[")
    return f"{before} {rest.rpartition(']')[2]}"


def _is_regex(trigger: str) -> bool:
    if "'" in trigger or '"' in trigger:
        return trigger.startswith("^")  # A quoted word may well be a pattern for the program.
    if trigger.startswith("^") or trigger.endswith("$"):
        return True
    words = trigger.split()
    for at, word in enumerate(words):
        if any(mark in word for mark in _REGEX_MARKS) or "|" in word.strip("|").replace("||", ""):
            return True
        # In `.env.*`, `src/a.*` and a final `config.*`, the same two marks are a file's glob.
        rest = word.replace(".*", "")
        is_last_operand = at > 0 and at == len(words) - 1
        names_files = "." in rest or "/" in rest or (is_last_operand and word[-1] == "*")
        if ".*" in word and not names_files:
            return True
    return False
