"""The labelled parts of a decision. They are read only where the label leaves no doubt."""

from __future__ import annotations

import re

from memory_harness.memory import markdown
from memory_harness.memory.markdown import Unit

ID = r"(?:(?:ADR|DEC|DR)[- ]?|D-|D(?=\d+(?:[:.)]|\s[-–—]|$)))(?:[0-9a-f]{6}|\d{1,8})\b"
LEADING_ID = re.compile(
    rf"[\W_]{{0,4}}({ID})[*\])]*(?:\s*[:：|–—]+|\s+-+\s|[.-]+)?\s*|(\d{{1,4}})[.)]\s+", re.I
)
_NAMES = {
    "superseded_by": r"(?:superseded|replaced)[ -]by|被取代",
    "supersedes": r"supersedes|replaces|取代",
    "rejected": (
        r"rejected|(?:options?|alternatives?) rejected|alternatives?|not chosen|ruled out"
        r"|被?否决|被?拒绝|放弃|弃用|排除|备选|替代方案|기각|却下"
    ),
    "options": r"considered (?:options|alternatives)|options",
    "context": r"why.*\bnot|context|impact|consequences|trade-?offs|pros$|cons$|背景|影响",
    "why": r"why|reason(?:s|ing)?$|rationale|原因|理由|이유",
    "decision": r"decision(?: outcome)?$|chosen|choice$|决[定策]$|결정$",
    "constraints": r"constraints?$|约束|限制$",
    "status": r"(?:status|estado|statut|stato|статус|durum|[状狀][态態]|상태|ステータス)$",
    "date": r"date$|日期",
    "pinned": r"pinned",
}
_ANY_NAME = "|".join(f"(?P<{name}>{labels})" for name, labels in _NAMES.items())
_NAME = re.compile(rf"(?:{_ANY_NAME})(?![a-z-])")
# One line may hold several fields: "Use X. Reason: ... Rejected: ..."
_INLINE = r"\b(?:Why|Reason|Rejected|Constraints?)|原因|理由|否决|约束"
TITLE_END = re.compile(rf"(?:{_INLINE})\**[:：]")
_LABELS = re.compile(rf"({_INLINE}|(?<![A-Za-z] )(?<!`)\bStatus)\**[:：]\**")
_PROSE = ("why", "rejected", "constraints", "context")
_REASON_FOLLOWS = re.compile(
    r"[:：,，]|\s[-–—]+\s|—|\s(?:because|since|as|which|due|is|was|would|too|needs?|adds?)\s|因为"
)
# A bracket that is never closed is kept, with the rest, so that no later one is tried.
_ASIDE = re.compile(r"[(（][^)）]*[)）]|([(（].*)")


def name_of(label: str) -> str:
    """The field that a label names. Empty if it names none."""
    match = _NAME.match(_bare(label))
    if match and match.lastgroup:
        return match.lastgroup
    return ""


def _bare(label: str) -> str:
    return label[:80].lower().strip("*_ :：")


def label_of(unit: Unit) -> str:
    return name_of(unit.title or markdown.label(unit.lines[0])[0])


def is_name(heading: Unit, name: str = "") -> bool:
    """Whether the title is a field's name and no more: that field's, or by default any."""
    match = _NAME.fullmatch(_bare(heading.title))
    return bool(match and name in ("", match.lastgroup))


def values_in(units: list[Unit], head: Unit) -> dict[str, list[tuple[Unit, str]]]:
    """Each field's values, with the unit that holds each. What is in no field has no name."""
    by_field: dict[str, list[tuple[Unit, str]]] = {}
    section = ""  # The field that the last heading, or a label on a line of its own, has opened.
    for unit in units:
        if unit.kind == "code":
            continue
        if unit.kind == "heading":
            section = "" if unit is head else label_of(unit)
            value = markdown.label(unit.title)[1] if ":" in unit.title else ""
            by_field.setdefault(section, []).append((unit, value))
            continue
        current = section
        for number, line in enumerate(unit.lines):
            label, value = markdown.label(line)
            is_title = unit is head and number == 0
            name = "" if is_title else name_of(label)
            if name:
                current = name
                if unit.kind == "text" and not value:
                    section = name
            else:
                value = line.strip().lstrip("-*+ ")
            text, *inline = _LABELS.split(value)
            values = by_field.setdefault(current, [])
            is_wrapped = number > 0 and not name and not line.strip().startswith(("- ", "* "))
            if is_wrapped and values:
                _, beginning = values.pop()
                text = f"{beginning} {text}"
            values.append((unit, text.strip(" -|*")))
            for label, text in zip(inline[::2], inline[1::2], strict=True):
                # A reason may speak of a status, which is then not the decision's own.
                if name_of(label) != "status" or name not in _PROSE:
                    current = name_of(label)
                by_field.setdefault(current, []).append((unit, text.strip(" -|*")))
    return by_field


def option_names(values: list[str]) -> list[str]:
    """The names of the options that a Rejected field lists, without the reasons."""
    names = []
    for value in values:
        for clause in re.split(r"[;；。]|\.\s", _ASIDE.sub(r"\1", value)):
            lead = _REASON_FOLLOWS.split(clause, maxsplit=1)[0]
            names += re.split(r"、|(?<!\s)\s+(?:or|and|/)\s+|[和或]", lead)
    bare = [name.strip(" *`\"'.") for name in names]
    return [name for name in bare if name]
