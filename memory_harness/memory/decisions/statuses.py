"""What the status of a hand-written decision says."""

from __future__ import annotations

import re

from memory_harness.memory import markdown
from memory_harness.memory.decisions import fields
from memory_harness.memory.markdown import Unit

UNCLEAR = "unclear"
_WORD = (
    r"(?::\w+:|\[x\]|[\W\d_])*+"
    r"(?:(?P<active>ac[ce]e?[pi]t(?:[ae]d|[oé])|ap+ro[bv][ae]d|adopted|decided(?! against)|active"
    r"|agreed|implemented|confirmed|(?:done|final|current|in use)\b(?! [a-z])"
    r"|angenommen|принят|kabul|已?(?:接受|采纳)|承認|승인)"
    r"|(?P<superseded>super[sc]eded|deprecated|replaced|obsol[eè]t|reverted|retired|outdated"
    r"|abgelöst|reemplazad|sub?stitu|remplac|ersetzt|veraltet|устар|замен"
    r"|已?(?:废弃|弃用)|已?被?取代|廃止)"
    r"|(?P<rejected>rejected|declined|withdrawn|abandoned|dropped|cancell?ed|not (?:accept|adopt)"
    r"|not doing|rechazad|rejeitad|rejet|refus|rifiut|abgelehnt|отклон"
    r"|已?被?(?:拒绝|否决)|却下|기각|거부)"
    r"|(?P<proposed>propos|draft|pending|open\b|deferred|postponed|on hold|undecided|tbd|rfc\b"
    r"|(?:under|in) (?:review|discussion|consideration)|propuest|borrador|vorgeschlagen|entwurf"
    r"|предлож|提议|提案|草[案稿]|待[定审]|제안))\w*+"
)
_OPENING = re.compile(_WORD, re.I)
# With other words after it, it only begins a sentence: "Deprecated endpoints stay".
_ALONE = re.compile(
    rf"(?i)(?:^|→|->|~~){_WORD}(?![-/][a-z])"
    r"(?! (?!(?:by|in|as|for|because|decisions|ideas|options|questions)\b"
    r"|\w+ \W?[a-z]*-?\d)[^\W\d])"
)
CHANGE = re.compile(r"→|->|~~")
LINKED = re.compile(r"\W*+(?:accepted\W++)?supersedes", re.I)


def named(words: str) -> str:
    """Of a heading or a mark: the last, where earlier ones are struck out or lead to it."""
    found = list(_ALONE.finditer(words[:200]))
    return found[-1].lastgroup or "" if found else ""


def stated(values: list[str]) -> str:
    """Of a Status field. What is not known to mean "in force" is not taken to."""
    said = [value for value in values if value.strip("-–—*_✅ ") and not LINKED.match(value)]
    if not said:
        return ""
    value = next(filter(named, reversed(said)), said[0])[:200]
    latest = CHANGE.split(value)[-1]
    opening = _OPENING.match(latest)
    status = (opening and opening.lastgroup) or named(value) or UNCLEAR
    is_withdrawn = not opening or "superseded" in map(named, latest.split())
    return UNCLEAR if status == "active" and is_withdrawn else status


def in_tables(units: list[Unit], said: list[tuple[Unit, str]]) -> list[tuple[Unit, str]]:
    """`said`, but where Status heads a column, the cell under it in place of the table's rows."""
    in_columns: set[Unit] = set()
    cells = []
    for header, *rows in markdown.tables(units):
        names = [fields.name_of(cell) for cell in markdown.cells(header)]
        if "status" not in names or not rows:
            continue
        is_row_of_status = names[0] == "status" and named(markdown.label(header.text)[1])
        if is_row_of_status or (len(names) < 4 and any(map(fields.label_of, rows))):
            continue
        is_history = bool(header.parents) and fields.label_of(header.parents[-1]) == "status"
        in_columns.update([header, *rows])
        if len(rows) == 1 or is_history:  # Else each row is a thing with a status of its own.
            column = names.index("status")
            rows.sort(key=lambda row: markdown.date_in(row.text))
            cells += [(rows[-1], cell) for cell in markdown.cells(rows[-1])[column : column + 1]]
    return [(unit, words) for unit, words in said if unit not in in_columns] + cells
