"""The labelled parts of a decision. They are read only where the label leaves no doubt."""

from __future__ import annotations

import re

from memory_harness.memory import markdown
from memory_harness.memory.markdown import Unit

_NAMES = {
    "superseded_by": r"(?:superseded|replaced)[ -]by|被取代",
    "supersedes": r"supersedes|replaces|取代",
    "rejected": (
        r"rejected|(?:options?|alternatives?) rejected|alternatives?|not chosen|ruled out"
        r"|被?否决|被?拒绝|放弃|弃用|排除|备选|替代方案|기각|却下"
    ),
    "options": r"considered (?:options|alternatives)|options",
    "context": r"why.*\bnot|context|impact|consequences|trade-?offs|背景|影响",
    "why": r"why|reason(?:s|ing)?$|rationale|原因|理由|이유",
    "decision": r"decision(?: outcome)?$|chosen|choice$|决[定策]$|결정$",
    "constraints": r"constraints?$|约束|限制$",
    "status": r"(?:status|estado|statut|stato|статус|durum|[状狀][态態]|상태|ステータス)$",
    "date": r"date$|日期",
    "pinned": r"pinned",
}
_NAME = re.compile("(?:" + "|".join(f"(?P<{n}>{w})" for n, w in _NAMES.items()) + r")(?![a-z-])")
# One line may hold several: "Use X. Reason: ... Rejected: ..."
_INLINE = r"\b(?:Why|Reason|Rejected|Constraints?)|原因|理由|否决|约束"
TITLE_END = re.compile(rf"(?:{_INLINE})\**[:：]")
_LABELS = re.compile(rf"({_INLINE}|\bStatus)\**[:：]\**")
_STATUS = re.compile(
    r"(?i)(?:^|→|->|~~)(?::\w+:|\[x\]|[\W\d_])*+"
    r"(?:(?P<active>accepted|approved|adopted|decided|active|implemented|已?(?:接受|采纳))"
    r"|(?P<superseded>super[sc]eded|deprecated|replaced|obsol[eè]t|reverted|retired|outdated"
    r"|abgelöst|reemplazad|sub?stitu|remplac|ersetzt|veraltet|устар|замен"
    r"|已?(?:废弃|弃用)|已?被?取代|廃止)"
    r"|(?P<rejected>rejected|declined|withdrawn|abandoned|dropped|cancell?ed|not (?:accept|adopt)"
    r"|rechazad|rejeitad|rejet|refus|rifiut|abgelehnt|отклон|已?被?(?:拒绝|否决)|却下|기각|거부)"
    r"|(?P<proposed>propos|draft|pending|open\b|deferred|postponed|on hold|undecided|tbd|rfc\b"
    r"|(?:under|in) (?:review|discussion|consideration)|propuest|borrador|vorgeschlagen|entwurf"
    r"|предлож|提议|提案|草[案稿]|待[定审]|제안))\w*+"
    # With other words after it, it only begins a sentence: "Deprecated endpoints stay".
    r"(?! (?!(?:by|on|in|at|as|for|because|por|par|durch|am|le|el"
    r"|decisions|ideas|options)\b)[^\W\d])"
)
_REASON_FOLLOWS = re.compile(
    r"[:：,，]|\s[-–—]+\s|—|\s(?:because|since|as|which|due|is|was|would|too|needs?|adds?)\s|因为"
)
# A bracket that is never closed is kept, with the rest, so that no later one is tried.
_ASIDE = re.compile(r"[(（][^)）]*[)）]|([(（].*)")


def name_of(label: str) -> str:
    found = _NAME.match(label[:80].lower().strip("*_ :："))
    return found.lastgroup or "" if found else ""


def label_of(unit: Unit) -> str:
    return name_of(unit.title or markdown.label(unit.lines[0])[0])


def read(units: list[Unit], head: Unit) -> dict[str, list[tuple[Unit, str]]]:
    """Each field's values, with the unit that holds each."""
    found: dict[str, list[tuple[Unit, str]]] = {}
    section = ""
    for unit in units:
        if unit.kind == "heading":
            section = "" if unit is head else label_of(unit)
            value = markdown.label(unit.title)[1] if ":" in unit.title else ""
            found.setdefault(section, []).append((unit, value))
            continue
        current = section
        for number, line in enumerate(unit.lines if unit.kind != "code" else ()):
            label, value = markdown.label(line)
            name = name_of(label) if number or unit is not head else ""
            current = name or current
            section = name if name and unit.kind == "text" and not value else section
            said, *inline = _LABELS.split(value if name else line.strip().lstrip("-*+ "))
            values = found.setdefault(current, [])
            if number and values and not name and line.strip()[:2] not in ("- ", "* "):
                said = f"{values.pop()[1]} {said}"  # The line was wrapped.
            values.append((unit, said.strip(" -|*")))
            for label, said in zip(inline[::2], inline[1::2], strict=True):
                # A reason may speak of a status, and is not the entry's.
                if name_of(label) != "status" or name not in ("why", "rejected", "constraints"):
                    current = name_of(label)
                found.setdefault(current, []).append((unit, said.strip(" -|*")))
    return found


def status_word(words: str) -> re.Match[str] | None:
    """The one that stands, where earlier ones are struck out or lead to it by an arrow."""
    return [None, *_STATUS.finditer(words[:200])][-1]


def status_in(words: str) -> str:
    """Empty for words that are unknown here."""
    return ((found := status_word(words)) and found.lastgroup) or ""


def option_names(values: list[str]) -> list[str]:
    """Without the reasons."""
    names = []
    for value in values:
        for clause in re.split(r"[;；。]|\.\s", _ASIDE.sub(r"\1", value)):
            lead = _REASON_FOLLOWS.split(clause, maxsplit=1)[0]
            names += re.split(r"、|(?<!\s)\s+(?:or|and|/)\s+|[和或]", lead)
    return [name for raw in names if (name := raw.strip(" *`\"'."))]
