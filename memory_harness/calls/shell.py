"""Reading a shell command line, and quoting a word for one.

`shlex` imports `re`, which would double a step's time, and knows no heredoc.
"""

from __future__ import annotations

_LONGEST = 200_000
_DEEPEST = 8
_SHELLS = ("sh", "bash", "zsh", "dash")
_KEYWORDS = frozenset("! { } if then elif else fi while until do done time".split())
_SPECIAL = frozenset(" \t\r\n\\'\"`$#;&|()<>")


class Command:
    """One simple command. Its words are unquoted, and begin with the program."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.targets: list[str] = []  # The files that its output is sent to.
        self.then = ""  # The operator after it, such as `&&` or `|`.

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""


def commands(line: str) -> list[Command]:
    """All that the line runs, in substitutions and `sh -c` too. Heredocs and comments are not."""
    return _Scanner(line[:_LONGEST], 0).all()


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


class _Scanner:
    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.at = 0
        self.depth = depth
        self.found: list[Command] = []
        self.heredocs: list[str] = []  # Their end marks, until the line that opened them ends.

    def all(self) -> list[Command]:
        self._list("")
        return self.found

    def _list(self, closer: str) -> None:
        """Read commands up to the closing character, or to the end."""
        text = self.text
        command = Command()
        while self.at < len(text):
            character = text[self.at]
            if character in " \t\r" or text.startswith("\\\n", self.at):
                self.at += 1 + (character == "\\")
            elif character == "#":
                self._skip_to("\n")
            elif character in "<>" or text.startswith("&>", self.at):
                self._redirection(command, closer)
            elif self._at_arithmetic():
                self._skip_to("))")
                self.at += 2
            elif character in "\n;&|()" or character == closer:
                doubled = character in "&|" and text.startswith(character * 2, self.at)
                self.at += 1 + doubled
                command.then = character * (1 + doubled)
                self._finish(command)
                command = Command()
                if character == closer:
                    return
                if character == "(":
                    self._nested(")")
                elif character == "\n":
                    self._skip_heredocs()
            else:
                word = self._word(closer)
                descriptor = word.isdecimal() and text[self.at : self.at + 1] in ("<", ">")
                leads_in = not command.words and (word in _KEYWORDS or is_assignment(word))
                command.words += [] if descriptor or leads_in else [word]
        self._finish(command)

    def _at_arithmetic(self) -> bool:
        """`((n++))`, as against two subshells. A sum is short, so its end is sought nearby."""
        text = self.text
        at = self.at
        return text.startswith("((", at) and text.startswith("))", text.find(")", at, at + 1000))

    def _nested(self, closer: str) -> None:
        if self.depth < _DEEPEST:
            self.depth += 1
            self._list(closer)
            self.depth -= 1

    def _finish(self, command: Command) -> None:
        words = command.words
        for at in range(2, min(len(words), 30)) if self.depth < _DEEPEST else ():
            option = words[at - 1]
            if (
                option[:1] == "-"
                and option[-1] == "c"
                and words[at - 2].rpartition("/")[2] in _SHELLS
            ):
                self.found += _Scanner(words[at], self.depth + 1).all()
                command.words = words[: at - 2]
                break
        self.found += [command] if command.words or command.targets else []

    def _skip_to(self, mark: str) -> str:
        start = self.at
        end = self.text.find(mark, self.at)
        self.at = end if end >= 0 else len(self.text)
        return self.text[start : self.at]

    def _redirection(self, command: Command, closer: str) -> None:
        text = self.text
        start = self.at
        while self.at < len(text) and text[self.at] in "<>&|":
            self.at += 1
        operator = text[start : self.at]
        self.at += operator == "<<" and text.startswith("-", self.at)
        while text.startswith((" ", "\t"), self.at):
            self.at += 1
        target = self._word(closer)
        if operator == "<<":
            self.heredocs.append(target)
        elif ">" in operator and target and not target.startswith("/dev/"):
            # `2>&1` and `>&-` name a descriptor, but `>& out.txt` names a file.
            is_descriptor = operator.endswith("&") and not target.strip("0123456789-")
            if not is_descriptor:
                command.targets.append(target)

    def _skip_heredocs(self) -> None:
        for ending in self.heredocs:
            while self.at < len(self.text):
                line = self._skip_to("\n")
                self.at += 1
                if line.strip() == ending:
                    break
        self.heredocs = []

    def _word(self, closer: str) -> str:
        text = self.text
        parts = []
        in_quotes = False
        while self.at < len(text):
            start = self.at
            while self.at < len(text) and text[self.at] not in _SPECIAL:
                self.at += 1
            parts.append(text[start : self.at])
            character = text[self.at : self.at + 1]
            if not character or (not in_quotes and character in " \t\r\n;&|()<>" + closer):
                break
            self.at += 1
            if character == "\\":
                parts.append(text[self.at : self.at + 1].strip("\n"))
                self.at += 1
            elif character == '"':
                in_quotes = not in_quotes
            elif character == "'" and not in_quotes:
                parts.append(self._skip_to("'"))
                self.at += 1
            elif text.startswith("$'", self.at - 1) and not in_quotes:
                start = self.at = self.at + 1
                while self.at < len(text) and text[self.at] != "'":
                    self.at += 1 + (text[self.at] == "\\")
                parts.append(text[start : self.at])
                self.at += 1
            elif text.startswith("$((", self.at - 1):
                parts.append("$" + self._skip_to("))") + "))")
                self.at += 2
            elif character == "`" or text.startswith("$(", self.at - 1):
                self.at += character == "$"
                self._nested(")" if character == "$" else "`")
                parts.append("$(…)")
            else:
                parts.append(character)
        return "".join(parts)


def quoted(word: str) -> str:
    """As one word of a shell command. `shlex.quote` would import `re`."""
    plain = word.isascii() and all(c.isalnum() or c in "_-./" for c in word)
    return word if word and plain else "'" + word.replace("'", "'\\''") + "'"
