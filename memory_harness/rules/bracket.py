"""The bracket that ends a rule's line: [R-3f2a9c; 2026-03-04; command: `docker`; then: deny]."""

import re
from typing import NamedTuple

from memory_harness.rules.rule import OPTIONS, Rule

ID = r"R-[0-9a-f]{6}"
LABELS = (*OPTIONS, "then", "why")
_DATE = r"\d{4}-\d\d-\d\d"
_LONGEST = 20_000
_MOST_OPENINGS = 50
_CODE = r"(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
_QUOTED = r"""["“'‘](?P<quoted>[^"“”]+?)["”'’](?=\s*(?:[;；,，]|$))"""
_LABEL = r"[*_]*(?P<label>[^\W\d_]{2,12})[*_]*\s*[:：][*_]{0,2}(?=\s|[^*_])\s*"
# A comma ends a bare value only before another label, since a reason may well have commas.
_NEXT_LABEL = rf"[,，]\s*(?i:{'|'.join(LABELS)})\s*[:：]"
_BARE = rf"(?P<bare>(?:(?!{_NEXT_LABEL})[^;；])*)"
_SEPARATOR = r"\s*(?:[;；,，]\s*|$)"
_FIELD = re.compile(
    rf"\s*(?:(?P<id>(?i:{ID}))|(?P<date>{_DATE})|(?:{_LABEL})?(?:{_CODE}|{_QUOTED}|{_BARE}))"
    + _SEPARATOR
)
_OPENING = re.compile(
    rf"\\?[\[［【]\s*(?=(?i:{ID})|{_DATE}[;；,，]|[*_]*[^\W\d_]{{2,12}}[*_]*\s*[:：])"
)
_CLOSING = re.compile(r"\\?[\]］】][.。]?$")
_CODE_SPANS = re.compile(_CODE)


class Field(NamedTuple):
    label: str  # In lower case. It is "id" or "date" for those, and empty if it has none.
    value: str


def split(line: str) -> tuple[str, list[Field]]:
    """The words before the line's last bracket, and its fields. A bracket in code is code."""
    if len(line) > _LONGEST:
        return line, []
    closing = _CLOSING.search(line)
    end = closing.start() if closing else len(line)
    for openings in (_OPENING.finditer(without_code(line)), _OPENING.finditer(line)):
        for opening in reversed(list(openings)[-_MOST_OPENINGS:]):
            inside = line[opening.end() : end]
            if _is_last_bracket(inside):
                return line[: opening.start()].rstrip(), _fields(inside)
        if not (closing and re.search(rf"\[{ID};", line)):
            break  # Otherwise a stray backtick among the words has made code of the bracket.
    return line, []


def moved_to_the_end(line: str) -> str:
    """People add words after a bracket. One with an id or an action is ours wherever it stands."""
    plain = without_code(line)
    if len(line) > _LONGEST or _CLOSING.search(plain):
        return line
    for found in re.finditer(r"\[[^\[\]]*\]", plain):
        if re.search(rf"^\[{ID}\b|(?i:\bthen:)", found[0]):
            start, end = found.span()
            return f"{line[:start]} {line[end:]} {line[start:end]}"
    return line


def without_code(line: str) -> str:
    return _CODE_SPANS.sub(lambda span: " " * len(span[0]), line)


def _is_last_bracket(inside: str) -> bool:
    """Whether nothing within it closes it early. A glob may bring a pair of its own."""
    plain = without_code(inside)
    return plain.count("[") == plain.count("]")


def _fields(inside: str) -> list[Field]:
    fields = []
    at = 0
    while at < len(inside) and (match := _FIELD.match(inside, at)):
        at = match.end()
        if match["id"]:
            fields.append(Field("id", "R-" + match["id"][2:].lower()))
        elif match["date"]:
            fields.append(Field("date", match["date"]))
        else:
            value = match["code"] or match["quoted"] or match["bare"] or ""
            fields.append(Field((match["label"] or "").lower(), value.strip()))
    return fields


def written(rule: Rule) -> str:
    """The rule's words and its bracket."""
    fields = [rule.id, rule.date]
    for option, values in rule.triggers.items():
        fields += [f"{option}: {_as_code(value)}" for value in values]
    if rule.then:
        fields.append(f"then: {rule.then}")
    if rule.why:
        is_plain = not re.search(rf"""[;；\[\]［］【】`"“'‘]|{_NEXT_LABEL}|[\\,，]$""", rule.why)
        fields.append(f"why: {rule.why if is_plain else _as_code(rule.why)}")
    return f"{rule.text} [{'; '.join(filter(None, fields))}]"


def _as_code(value: str) -> str:
    longest_run = max(map(len, re.findall("`+", value)), default=0)
    ticks = "`" * (longest_run + 1)
    return f"{ticks} {value} {ticks}" if longest_run else f"`{value}`"
