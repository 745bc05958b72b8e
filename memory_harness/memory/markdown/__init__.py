"""Cutting Markdown, as people really write it, into headings, items, rows and paragraphs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise, takewhile
from typing import Any

_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+|(?=[^\x00-\x7f])|(?<=##)(?=\w))(\S.*)")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})\s*$")
_RULE = re.compile(r"[-*_=\s]{3,}$")
_ITEM = re.compile(r"(\s*)(?:[-*+•]\s+|\d{1,4}(?:[.)]\s+|、))(?:\[(.)\]\s*)?")
_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")
_LABEL = re.compile(
    r"[\W_]{0,8}([^\W_][^:：|\n]{0,40}?)[*_\s]*(?:[:：](?!//)|\||[?？](?=\*\*))[*_]*\s*"
)
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)\s?[-/.年년]\s?(\d\d?)\s?[-/.月월]\s?(\d\d?)(?!\d)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WORDED_DATE = r"(?:(\d\d?) )?\b([a-z]{3})[a-z]*\.? (?:(\d\d?)(?:st|nd|rd|th)?,? )?(20\d\d)"
# A command ends a line with this where the words would otherwise be read as more than words.
VERBATIM = " <!-- verbatim -->"
# A comment that opens in mid-line cannot outlast its paragraph.
_CODE_OR_COMMENT = re.compile(
    r"(?ms)^[ \t]*+(```|~~~)[^`\n]*+\n.*?(?:^[ \t]*+\1|\Z)|`[^`\n]*+`"
    r"|(^[ \t]*+<!--.*?-->|<!--(?:(?!\n\n|<!--).)*?-->)"
)
_MARGIN = r"(?m)^([^\S\n]*+(?:- )?+)"
_OPENS_BLOCK = r"(?=\\*+(?:#(?!\S)|##|#[^\x00-\x7f]|```|~~~|<{7}|>{7}|(?:[-*_=][^\S\n]*+)++$))"


class Unit:
    """One block. A list item includes whatever is indented under it.

    It is no dataclass, because importing those costs a hook more than parsing a file does.
    """

    def __init__(self, kind: str, start: int, line: str, parents: tuple[Unit, ...]) -> None:
        self.kind = kind  # heading, item, row, code or text
        self.start = start  # Counted from 0.
        self.lines = [line]
        self.parents = parents  # The headings above it, outermost first.
        self.level = 0  # Only a heading has a level and a title.
        self.title = ""
        self.verbatim = False
        self.follows = -1  # Where the unit before it starts, unless a rule stands between them.

    @property
    def end(self) -> int:
        return self.start + len(self.lines)

    @property
    def text(self) -> str:
        return "\n".join(line for line in self.lines if line.strip())

    @property
    def body(self) -> str:
        """The text without its bullet or checkbox."""
        text = unescaped(self.text)
        marker = _ITEM.match(text) if self.kind == "item" else None
        return after(marker, text).strip()

    @property
    def unchecked(self) -> bool:
        marker = _ITEM.match(self.lines[0])
        return bool(marker and marker[2] == " ") and not self.verbatim


def after(match: re.Match[str] | None, text: str) -> str:
    """What follows the match in the text, or all of the text if nothing matched."""
    return text[match.end() :] if match else text


def escaped(text: str) -> str:
    """With a backslash before what would open a heading, a fence, a rule or a conflict."""
    return re.sub(_MARGIN + _OPENS_BLOCK, r"\1\\", text)


def unescaped(text: str) -> str:
    return re.sub(rf"{_MARGIN}\\{_OPENS_BLOCK}", r"\1", text) if "\\" in text else text


def label(line: str) -> tuple[str, str]:
    """`- **Why:** speed` as ("why", "speed"); a line with no label as ("", the line)."""
    rest = after(_ITEM.match(line), line)
    match = _LABEL.match(rest)
    if not match:
        return "", rest.strip()
    is_row = rest.lstrip().startswith("|")
    if match[0].rstrip().endswith("|") and not is_row:
        return "", rest.strip()  # Only in a table does a bar end a label.
    return match[1].lower(), rest[match.end() :].strip(" |")


def has_label_and_value(line: str) -> bool:
    name, value = label(line)
    return bool(name and value)


def without_title(content: str) -> str:
    return content.partition("\n")[2] if content.startswith("# ") else content


def date_in(content: str) -> str:
    """The first date whose order of day and month is certain, as YYYY-MM-DD."""
    if found := _DATE.search(content):
        return f"{found[1]}-{int(found[2]):02}-{int(found[3]):02}"
    if "20" in content and (found := re.search(_WORDED_DATE, content.lower())):
        day = found[1] or found[3]
        if day and found[2] in _MONTHS:
            return f"{found[4]}-{_MONTHS.index(found[2]) + 1:02}-{int(day):02}"
    return ""


def trend(keys: Iterable[Any]) -> int:
    """1 if the keys mostly rise from one to the next, -1 if they mostly fall, and else 0."""
    steps = list(pairwise(keys))
    rises = sum(earlier < later for earlier, later in steps)
    falls = sum(earlier > later for earlier, later in steps)
    if rises == falls:
        return 0
    return 1 if rises > falls else -1


def _fence_end(lines: list[str], start: int, unclosed: set[str]) -> int:
    """The line after a code block, or 0. A fence that is never closed is plain text."""
    opening = _FENCE.match(lines[start])
    if not opening or opening[1][:3] in unclosed:
        return 0
    for number in range(start + 1, len(lines)):
        line = lines[number].strip()
        if line.startswith(opening[1]) and not line.strip(opening[1][0]):
            return number + 1
    unclosed.add(opening[1][:3])
    return 0


def _without_comments(content: str) -> str:
    """HTML comments hold the templates' guidance. In code, or if never closed, they are text."""

    def blanked(match: re.Match[str]) -> str:
        comment = match[2]
        return "\n" * comment.count("\n") if comment else match[0]

    closed = content.rfind("-->") + 3
    return _CODE_OR_COMMENT.sub(blanked, content[:closed]) + content[closed:]


def _lines(content: str) -> tuple[list[str], set[int]]:
    """The lines without their comments, and the numbers of those that are marked verbatim.

    A verbatim line neither opens nor closes a comment.
    """
    written = [line.rstrip() for line in content.split("\n")]
    shown = "\n".join("x" if line.endswith(VERBATIM) else line for line in written)
    lines = [line.rstrip() for line in _without_comments(shown).split("\n")]
    verbatim = {n for n, line in enumerate(written) if line.endswith(VERBATIM) and lines[n]}
    for number in verbatim:
        lines[number] = written[number].removesuffix(VERBATIM)
    return lines, verbatim


def parse(content: str) -> list[Unit]:
    if "\x1b" in content:  # Colour codes, in text pasted from a terminal.
        content = re.sub(r"\x1b\[[\d;]*m", "", content)
    return _Parser(content).run()


class _Parser:
    """One pass over the lines. Each line opens a unit or continues the last one."""

    def __init__(self, content: str) -> None:
        self._lines, self._verbatim = _lines(content)
        self._units: list[Unit] = []
        self._parents: tuple[Unit, ...] = ()
        self._unclosed_fences: set[str] = set()
        opening = takewhile(bool, self._lines[1:])
        self._in_front_matter = self._lines[0] == "---" and "---" in opening
        self._item_indent = 0
        self._follows = -1

    def run(self) -> list[Unit]:
        number = 0
        while number < len(self._lines):
            if self._lines[number]:
                number = self._read_at(number)
            else:
                number += 1
        return self._units

    def _read_at(self, start: int) -> int:
        """Read what begins on that line. Returns the number of the first line left to read."""
        line = self._lines[start]
        last = self._units[-1] if self._units else None
        if end := _fence_end(self._lines, start, self._unclosed_fences):
            self._open("code", start).lines = self._lines[start:end]
            return end
        if heading := self._open_heading(start):
            return heading.end
        if _RULE.match(line):
            if start > 0:
                self._in_front_matter = False
            self._follows = -1
        elif last and last.kind == "item" and _indent(line) > self._item_indent:
            last.lines += self._lines[last.end : start + 1]
        elif _ITEM.match(line):
            self._open("item", start)
            self._item_indent = _indent(line)
        elif line.lstrip().startswith("|"):
            self._open("row", start)
        elif last and self._continues(last, start):
            last.lines.append(line)
        else:
            self._open("text", start)
        return start + 1

    def _open(self, kind: str, start: int) -> Unit:
        unit = Unit(kind, start, self._lines[start], self._parents)
        unit.verbatim = start in self._verbatim
        unit.follows = self._follows
        self._follows = start
        self._units.append(unit)
        return unit

    def _open_heading(self, start: int) -> Unit | None:
        """Open a heading if that line is one."""
        if self._in_front_matter:
            return None
        title = self._lines[start]
        underline = []
        if match := _HEADING.match(title):
            level = len(match[1])
            title = match[2].rstrip("# ") or match[2]
        elif self._is_underlined(start):
            underline = [self._lines[start + 1]]
            level = 1 if underline[0].startswith("=") else 2
        else:
            return None
        self._parents = tuple(parent for parent in self._parents if parent.level < level)
        heading = self._open("heading", start)
        heading.level = level
        heading.title = title.strip()
        heading.lines += underline
        self._parents += (heading,)
        return heading

    def _is_underlined(self, start: int) -> bool:
        """Under the last line of a paragraph or an item, dashes are a rule and no underline."""
        if start + 1 == len(self._lines) or not _UNDERLINE.match(self._lines[start + 1]):
            return False
        last = self._units[-1] if self._units else None
        if last and last.kind != "heading" and self._adjoins(last, start):
            return False
        line = self._lines[start]
        return not (_ITEM.match(line) or _RULE.match(line))

    def _adjoins(self, last: Unit, start: int) -> bool:
        return last.end == start and last.verbatim == (start in self._verbatim)

    def _continues(self, last: Unit, start: int) -> bool:
        is_prose = last.kind in ("text", "item")
        if not (is_prose and self._adjoins(last, start)):
            return False
        return not _starts_entry(self._lines[start], last)


def _indent(line: str) -> int:
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip())


def _starts_entry(line: str, last: Unit) -> bool:
    """People write labelled, dated or bold entries one a line, with no blank line between."""
    is_wrapped = line[0].islower() and not label(last.lines[-1])[0]
    if is_wrapped:
        return False
    return bool(label(line)[0] or _DATE.search(line[:14]) or line.startswith("**"))


def tables(units: list[Unit]) -> list[list[Unit]]:
    """The rows of each table, without the line under its header."""
    found: list[list[Unit]] = []
    end = -1
    for row in (unit for unit in units if unit.kind == "row"):
        if row.start != end:
            found.append([row])
        elif row.text.strip("|-: "):
            found[-1].append(row)
        end = row.end
    return found


def cells(row: Unit) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.text.strip()[1:])]


def unless_blank(units: list[Unit]) -> list[Unit]:
    """All the units, or none if the file says nothing.

    In a file that says something, a heading with nothing under it may be a warning.
    """
    return units if with_content(units) else []


def with_content(units: list[Unit]) -> list[Unit]:
    """Without headings that have nothing under them, so a bare template comes to nothing."""
    used = {parent for unit in units if unit.kind != "heading" for parent in unit.parents}
    # `## Status: done` says something by itself, as does a whole sentence.
    for unit in units:
        is_sentence = unit.level > 1 and len(unit.title.encode()) > 24
        if is_sentence or has_label_and_value(unit.title):
            used.update([unit, *unit.parents])
    return [unit for unit in units if unit.kind != "heading" or unit in used]
