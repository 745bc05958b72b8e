"""Cutting Markdown, as people really write it, into headings, items, rows and paragraphs."""

from __future__ import annotations

import re
from itertools import takewhile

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
    """One block. A list item includes whatever is indented under it."""

    def __init__(self, kind: str, start: int, line: str, parents: tuple[Unit, ...]) -> None:
        self.kind = kind  # heading, item, row, code or text
        self.start = start  # Counted from 0.
        self.lines = [line]
        self.parents = parents
        self.level = 0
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
        return text[marker.end() if marker else 0 :].strip()

    @property
    def unchecked(self) -> bool:
        marker = _ITEM.match(self.lines[0])
        return bool(marker and marker[2] == " ") and not self.verbatim


def escaped(text: str) -> str:
    """With a backslash before what would open a heading, a fence, a rule or a conflict."""
    return re.sub(_MARGIN + _OPENS_BLOCK, r"\1\\", text)


def unescaped(text: str) -> str:
    return re.sub(rf"{_MARGIN}\\{_OPENS_BLOCK}", r"\1", text) if "\\" in text else text


def label(line: str) -> tuple[str, str]:
    """`- **Why:** speed` as ("why", "speed"); a line with no label as ("", the line)."""
    marker = _ITEM.match(line)
    rest = line[marker.end() if marker else 0 :]
    found = _LABEL.match(rest)
    if not found or (found[0].rstrip().endswith("|") and not rest.lstrip().startswith("|")):
        return "", rest.strip()
    return found[1].lower(), rest[found.end() :].strip(" |")


def date_in(content: str) -> str:
    """The first date whose order of day and month is certain, as YYYY-MM-DD."""
    if found := _DATE.search(content):
        return f"{found[1]}-{int(found[2]):02}-{int(found[3]):02}"
    if "20" in content and (found := re.search(_WORDED_DATE, content.lower())):
        day = found[1] or found[3]
        if day and found[2] in _MONTHS:
            return f"{found[4]}-{_MONTHS.index(found[2]) + 1:02}-{int(day):02}"
    return ""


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
    closed = content.rfind("-->") + 3
    kept = _CODE_OR_COMMENT.sub(
        lambda m: "\n" * m[0].count("\n") if m[2] else m[0], content[:closed]
    )
    return kept + content[closed:]


def _lines(content: str) -> tuple[list[str], set[int]]:
    """Without comments, and the numbers of the verbatim ones, which neither open nor close one."""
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
    lines, verbatim = _lines(content)
    units: list[Unit] = []
    parents: tuple[Unit, ...] = ()
    unclosed: set[str] = set()
    front_matter = lines[0] == "---" and "---" in takewhile(bool, lines[1:])
    number = indent = 0
    follows = -1
    while number < len(lines):
        line = lines[number]
        start = number
        number = number + 1
        if not line:
            continue
        last = units[-1] if units else None
        joined = last is not None and last.end == start and last.verbatim == (start in verbatim)
        depth = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        heading = None if front_matter else _HEADING.match(line)
        underlined = (
            not (joined and last and last.kind != "heading")
            and not front_matter
            and number < len(lines)
            and _UNDERLINE.match(lines[number])
            and not (_ITEM.match(line) or _RULE.match(line))
        )
        if end := _fence_end(lines, start, unclosed):
            unit = Unit("code", start, line, parents)
            number = end
            unit.lines = lines[start:end]
        elif heading or underlined:
            level = len(heading[1]) if heading else 1 if lines[number][0] == "=" else 2
            parents = tuple(parent for parent in parents if parent.level < level)
            unit = Unit("heading", start, line, parents)
            unit.level = level
            unit.title = (heading[2].rstrip("# ") or heading[2] if heading else line).strip()
            parents += (unit,)
            if not heading:
                unit.lines.append(lines[number])
                number += 1
        elif _RULE.match(line):
            front_matter = front_matter and start == 0
            follows = -1
            continue
        elif last and last.kind == "item" and depth > indent:
            last.lines += lines[last.end : number]
            continue
        elif _ITEM.match(line):
            unit = Unit("item", start, line, parents)
            indent = depth
        elif line.lstrip().startswith("|"):
            unit = Unit("row", start, line, parents)
        elif last and joined and last.kind in ("text", "item") and not _starts_entry(line, last):
            last.lines.append(line)
            continue
        else:
            unit = Unit("text", start, line, parents)
        unit.verbatim = start in verbatim
        unit.follows = follows
        follows = start
        units.append(unit)
    return units


def _starts_entry(line: str, last: Unit) -> bool:
    wrapped = line[0].islower() and not label(last.lines[-1])[0]
    return not wrapped and bool(label(line)[0] or _DATE.search(line[:14]) or line[:2] == "**")


def tables(units: list[Unit]) -> list[list[Unit]]:
    """The rows of each, without the line under its header."""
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
    """All of a file that says anything: a heading with nothing under it may be a warning."""
    return units if with_content(units) else []


def with_content(units: list[Unit]) -> list[Unit]:
    """Without headings that have nothing under them, so a bare template comes to nothing."""
    used = {parent for unit in units if unit.kind != "heading" for parent in unit.parents}
    # `## Status: done` says something by itself, as does a whole sentence.
    stated = [
        u for u in units if all(label(u.title)) or (len(u.title.encode()) > 24 and u.level > 1)
    ]
    used.update(stated, *(unit.parents for unit in stated))
    return [unit for unit in units if unit.kind != "heading" or unit in used]
