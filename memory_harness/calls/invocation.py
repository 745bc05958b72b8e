"""Sorting the words given to one program into flags, their values and the rest."""

from __future__ import annotations

from memory_harness.calls import programs, shell

_MOST_SUBCOMMANDS = 2


class Invocation:
    """One program with its own words. For a wrapper, those end where its command begins."""

    def __init__(self, words: list[str], outer: Invocation | None) -> None:
        start = 0
        while start < len(words) - 1 and shell.is_assignment(words[start]):
            start += 1
        self.outer = outer  # The wrapper that runs it.
        self.assignments = words[:start]
        self.path = words[start]
        self.given = words[start + 1 :]
        self.name = self.path.rpartition("/")[2]
        if outer and "@" in self.name[1:]:  # As in `npx prisma@latest`.
            self.name = self.name.rpartition("@")[0]
        self.family = programs.family(self.name)
        self.key = self.family  # With its first subcommands, as in the tables.
        self.operands: list[str] = []
        self.flags: dict[str, list[str]] = {}  # With the values that each is known to have.
        # The operands, by position, that may really be the value of the flag before them.
        self.doubtful: dict[int, str] = {}
        self._any_order_from: int | None = None  # The position from which their order is free.
        self.wrapped: list[str] = []
        self._synonyms = programs.SYNONYMS.get(self.key, {})
        self._take_values = programs.TAKE_VALUES.get(self.key, "").split()
        self._sort()

    def may_pass_over(self, position: int) -> bool:
        """Whether the operand after this one can count as leading in its place."""
        is_free = self._any_order_from is not None and position >= self._any_order_from
        return is_free or position in self.doubtful

    def _sort(self) -> None:
        flag = ""  # The flag just before this word, if that has no value yet.
        for at, word in enumerate(self.given):
            if flag in self._take_values:
                self._add_flag(flag, word)
                flag = ""
            elif "--" not in self.flags and _is_flag(word):
                flag = self._add_flags(word)
            elif self._begins_command():
                self.wrapped = self.given[at:]
                return
            elif word.startswith("+") and at == 0 and self.family == "cargo":
                self._add_flag(word)  # It names a toolchain.
            else:
                self._add_operand(word, flag)
                flag = ""

    def _begins_command(self) -> bool:
        if self.key in programs.TAKE_A_WORD:
            return len(self.operands) > self.key.count(" ")
        return self.key in programs.WRAPPERS

    def _add_operand(self, word: str, flag: str) -> None:
        if not self.operands:
            word = self._synonyms.get(word, word)
        if self.key in programs.ANY_ORDER:
            self._any_order_from = len(self.operands)
        if flag and self._may_take_value(flag):
            self.doubtful[len(self.operands)] = self._synonyms.get(flag, flag)
        self.operands.append(word)
        if len(self.operands) <= _MOST_SUBCOMMANDS and self.key not in programs.WRAPPERS:
            self.key += " " + word
            self._synonyms = {**self._synonyms, **programs.SYNONYMS.get(self.key, {})}
            if self.key in programs.TAKE_VALUES:
                self._take_values = programs.TAKE_VALUES[self.key].split()

    def _may_take_value(self, flag: str) -> bool:
        """The table has all the letters that take one before a subcommand, but not all flags."""
        if len(flag) == 2 and self.key == self.family and self.key in programs.TAKE_VALUES:
            return False
        return not flag.startswith("--no-")

    def _add_flags(self, word: str) -> str:
        """Add the flags of one word. Returns the last, unless its value is in the word too."""
        name, equals, value = word.partition("=")
        if self.family in programs.WORD_OPTIONS and name != "--":
            name = "-" + name.lstrip("-")
        elif word[:2] in self._take_values or not ("-" in name[1:] or "*" in name):
            return self._add_cluster(word)
        self._add_flag(name, value if equals else None)
        return "" if equals else name

    def _add_cluster(self, word: str) -> str:
        for at in range(1, len(word) - 1):
            flag = "-" + word[at]
            if flag in self._take_values or not word[at + 1].isalnum():
                self._add_flag(flag, word[at + 1 :].removeprefix("="))
                return ""
            self._add_flag(flag)
        self._add_flag("-" + word[-1])
        return "-" + word[-1]

    def _add_flag(self, flag: str, value: str | None = None) -> None:
        values = self.flags.setdefault(self._synonyms.get(flag, flag), [])
        if value is not None:
            values.append(value)


def _is_flag(word: str) -> bool:
    """A word such as "--force is banned" is text, but `-m"two words"` is a flag and its value."""
    if not word.startswith("-") or word == "-":
        return False
    return word[1].isalnum() or " " not in word.partition("=")[0]
