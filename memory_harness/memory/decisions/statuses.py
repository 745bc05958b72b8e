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
# A status word with other words after it may only begin a sentence: "Deprecated endpoints stay".
_ALONE = re.compile(
    rf"(?i)(?:^|→|->|~~){_WORD}(?![-/][a-z])"
    r"(?! (?!(?:by|in|as|for|because|decisions|ideas|options|questions)\b"
    r"|\w+ \W?[a-z]*-?\d)[^\W\d])"
)
CHANGE = re.compile(r"→|->|~~")
LINKED = re.compile(r"\W*+(?:accepted\W++)?supersedes", re.I)


def _status_in(match: re.Match[str] | None) -> str:
    if match and match.lastgroup:
        return match.lastgroup
    return ""


def named(words: str) -> str:
    """The status that a heading or a mark names, if any.

    Of several, it is the last, where the earlier ones are struck out or lead to it by an arrow.
    """
    matches = list(_ALONE.finditer(words[:200]))
    return _status_in(matches[-1]) if matches else ""


def stated(values: list[str]) -> str:
    """The status that a Status field states. A word that is not known makes it unclear."""
    values = [value for value in values if value.strip("-–—*_✅ ") and not LINKED.match(value)]
    if not values:
        return ""
    known = [value for value in values if named(value)]
    value = (known[-1] if known else values[0])[:200]
    latest = CHANGE.split(value)[-1]
    opening = _OPENING.match(latest)
    status = _status_in(opening) or named(value) or UNCLEAR
    # As in "~~Accepted~~", or "Accepted, later superseded".
    is_withdrawn = not opening or "superseded" in map(named, latest.split())
    return UNCLEAR if status == "active" and is_withdrawn else status


def in_tables(units: list[Unit], values: list[tuple[Unit, str]]) -> list[tuple[Unit, str]]:
    """The values of a Status field, corrected for tables in which Status heads a column.

    The cell in that column takes the place of whatever was read from such a table's rows.
    """
    in_columns: set[Unit] = set()
    cells = []
    for header, *rows in markdown.tables(units):
        names = [fields.name_of(cell) for cell in markdown.cells(header)]
        if "status" not in names or not rows:
            continue
        is_row_of_status = names[0] == "status" and named(markdown.label(header.text)[1])
        rows_are_fields = len(names) < 4 and any(map(fields.label_of, rows))
        if is_row_of_status or rows_are_fields:
            continue
        is_history = bool(header.parents) and fields.label_of(header.parents[-1]) == "status"
        in_columns.update([header, *rows])
        if len(rows) == 1 or is_history:  # Otherwise each row is a thing with a status of its own.
            rows.sort(key=lambda row: markdown.date_in(row.text))
            newest = markdown.cells(rows[-1])
            column = names.index("status")
            if column < len(newest):
                cells.append((rows[-1], newest[column]))
    return [(unit, words) for unit, words in values if unit not in in_columns] + cells
