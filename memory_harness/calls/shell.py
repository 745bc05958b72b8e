"""Reading a shell command line, and quoting a word for one.

`shlex` imports `re`, which would double a step's time, and knows no heredoc.
"""

from __future__ import annotations

_LONGEST = 200_000
_DEEPEST = 8
_SUBSTITUTED = "$(…)"  # This stands in a word for the output of a command.
SHELLS = ("sh", "bash", "zsh", "dash")
_KEYWORDS = frozenset("! { } if then elif else fi while until do done time".split())
_SPECIAL = frozenset(" \t\r\n\\'\"`$#;&|()<>")


class Command:
    """One simple command. Its words are unquoted, and begin with the program."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.targets: list[str] = []  # The files that its output is sent to.
        self.then = ""  # The operator after it, such as `&&` or `|`.
        self.lead: list[str] = []  # The assignments, and any `time`, before its words.
        self.input = ""  # The text of its heredoc or here-string.
        self.input_expands = False  # Substitutions in that text are run.
        # For each `sh -c` that it stands in, outermost first, all the words up to the `-c`.
        self.shells: list[list[str]] = []
        # Where each subshell or substitution around it begins in the line, outermost first.
        self.subshells: tuple[int, ...] = ()

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""


def commands(line: str) -> list[Command]:
    """All that the line runs, also in substitutions and `sh -c`. Heredocs are passed over."""
    return _Scanner(line[:_LONGEST], 0).scan()


def substitutions(text: str) -> list[Command]:
    """What the text of a heredoc runs when its end mark is not quoted."""
    return _Scanner(text, 0).scan_substitutions()


def plain_words(text: str) -> list[str] | None:
    """The words of the text, or None if it holds an operator or a substitution."""
    return _Scanner(text, 0).scan_words()


def short_letters(words: list[str]) -> set[str]:
    """The letters of the options among the words that have a single dash."""
    options = (word for word in words if word.startswith("-") and not word.startswith("--"))
    return {letter for option in options for letter in option[1:]}


def operands(given: list[str], folder: str) -> list[str]:
    """The words that may be paths, each joined to the folder."""
    end = given.index("--") if "--" in given else len(given)
    words = [word for word in given[:end] if not word.startswith("-")] + given[end + 1 :]
    return [joined(folder, word) for word in words if 0 < len(word) < 1_000 and "\n" not in word]


def joined(folder: str, path: str) -> str:
    if not folder or path.startswith(("/", "~")):
        return path
    return f"{folder}/{path}"


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


class _Scanner:
    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.at = 0
        self.depth = depth
        self.found: list[Command] = []
        self.heredocs: list[tuple[str, Command]] = []  # Those that this line opens, by end mark.
        self.in_case = False
        self.subshells: tuple[int, ...] = ()

    def scan(self) -> list[Command]:
        self._read_commands("")
        return self.found

    def scan_substitutions(self) -> list[Command]:
        text = self.text
        while self.at < len(text):
            character = text[self.at]
            self.at += 2 if character == "\\" else 1
            if character == "`":
                self._nested("`")
            elif character == "$" and text.startswith("(", self.at) and not self._at_arithmetic():
                self.at += 1
                self._nested(")")
        return self.found

    def scan_words(self) -> list[str] | None:
        words = self._words(" \t")
        return None if self.found or self.at < len(self.text) else words

    def _words(self, blanks: str) -> list[str]:
        """Read words up to the next operator, or the end of a `case`."""
        words = []
        while self.at < len(self.text):
            if self.text[self.at] in blanks:
                self.at += 1
            elif self.text[self.at] == "#" and "\n" in blanks:
                self._skip_to("\n")
            elif self.text[self.at] in "\r\n;&|()<>":
                break
            else:
                words.append(self._word(""))
                if words == ["esac"]:
                    break
        return words

    def _read_commands(self, closer: str) -> None:
        """Read commands up to the closing character, or to the end."""
        text = self.text
        command = Command()
        while self.at < len(text):
            character = text[self.at]
            if character in " \t\r":
                self.at += 1
            elif text.startswith("\\\n", self.at):
                self.at += 2
            elif character == "#":
                self._skip_to("\n")
            elif character in "<>" or text.startswith("&>", self.at):
                self._redirection(command, closer)
            elif self._at_arithmetic():
                self._skip_to("))")
                self.at += 2
            elif character in "\n;&|()" or character == closer:
                pair = text[self.at : self.at + 2]
                command.then = pair if pair in ("&&", "||") else character
                self.at += len(command.then)
                self._finish(command)
                command = Command()
                if character == closer:
                    return
                if character == "(":
                    self._nested(")")
                elif character == "\n":
                    self._skip_heredocs()
                elif pair == ";;" and self.in_case:
                    self.at += 1
                    self._skip_pattern()
            else:
                self._add_word(command, self._word(closer))
                if len(command.words) == 3 and command.words[::2] == ["case", "in"]:
                    self._finish(command)
                    command = Command()
                    self.in_case = True
                    self._skip_pattern()
        self._finish(command)

    def _add_word(self, command: Command, word: str) -> None:
        text = self.text
        if word.isdecimal() and text.startswith(("<", ">"), self.at):
            return  # It is a descriptor.
        if word.endswith("=") and text.startswith("(", self.at):
            self._skip_list(" \t\r\n(")  # The items of an array are not run.
        if command.words == ["function"] or (not command.words and text.startswith("()", self.at)):
            command.words = []  # It is the name of a function that is being defined.
        elif not command.words and (word == "time" or is_assignment(word)):
            command.lead.append(word)
        elif command.words or word not in _KEYWORDS:
            command.words.append(word)

    def _skip_pattern(self) -> None:
        """Pass over the `a|b)` that opens a branch of a `case`, or the `esac` that ends it."""
        self._skip_list(" \t\r\n|(&")

    def _skip_list(self, blanks: str) -> None:
        if self._words(blanks) != ["esac"] and self.text.startswith(")", self.at):
            self.at += 1

    def _at_arithmetic(self) -> bool:
        """Tells `((n++))` from two subshells. A sum is short, so its end is sought nearby."""
        text = self.text
        at = self.at
        return text.startswith("((", at) and text.startswith("))", text.find(")", at, at + 1000))

    def _nested(self, closer: str) -> None:
        if self.depth < _DEEPEST:
            self.depth += 1
            self.subshells += (self.at,)
            self._read_commands(closer)
            self.subshells = self.subshells[:-1]
            self.depth -= 1

    def _finish(self, command: Command) -> None:
        command.subshells = self.subshells
        if self.depth < _DEEPEST:
            self._unwrap_shell(command)
        if command.words or command.targets:
            self.found.append(command)

    def _unwrap_shell(self, command: Command) -> None:
        """Read the LINE of `sh -c LINE`, and leave the command only the words before `sh`."""
        words = command.words
        for at in range(2, min(len(words), 30)):
            program, option, line = words[at - 2 : at + 1]
            takes_line = option.startswith("-") and option.endswith("c")
            if takes_line and program.rpartition("/")[2] in SHELLS:
                shell = command.lead + words[:at]
                for inner in _Scanner(line, self.depth + 1).scan():
                    inner.shells.insert(0, shell)
                    inner.subshells = (*self.subshells, self.at, *inner.subshells)
                    self.found.append(inner)
                command.words = words[: at - 2]
                return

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
        if operator == "<<" and text.startswith("-", self.at):
            self.at += 1
        while text.startswith((" ", "\t"), self.at):
            self.at += 1
        start = self.at
        target = self._word(closer)
        if operator == "<<":
            self.heredocs.append((target, command))
            command.input_expands = text[start : self.at] == target
        elif operator == "<<<":
            command.input = target
        elif ">" in operator and target and not target.startswith("/dev/"):
            # `2>&1` and `>&-` name a descriptor, but `>& out.txt` names a file.
            is_descriptor = operator.endswith("&") and not target.strip("0123456789-")
            if not is_descriptor:
                command.targets.append(target)

    def _skip_heredocs(self) -> None:
        for ending, command in self.heredocs:
            lines = []
            while self.at < len(self.text):
                line = self._skip_to("\n")
                self.at += 1
                if line.strip() == ending:
                    break
                lines.append(line)
            command.input = "\n".join(lines)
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
                self.at += 1
                start = self.at
                while self.at < len(text) and text[self.at] != "'":
                    self.at += 2 if text[self.at] == "\\" else 1
                parts.append(text[start : self.at])
                self.at += 1
            elif text.startswith("$((", self.at - 1):
                parts.append("$" + self._skip_to("))") + "))")
                self.at += 2
            elif text.startswith("$(", self.at - 1):
                self.at += 1
                self._nested(")")
                parts.append(_SUBSTITUTED)
            elif character == "`":
                self._nested("`")
                parts.append(_SUBSTITUTED)
            else:
                parts.append(character)
        return "".join(parts)


def quoted(word: str) -> str:
    """The text as one word of a shell command. `shlex.quote` would import `re`."""
    if word and word.isascii() and all(c.isalnum() or c in "_-./" for c in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"
