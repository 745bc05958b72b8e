"""One self-contained HTML page. It has no script, and its policy forbids any."""

from __future__ import annotations

import difflib
import html
import os
import time
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from memory_harness.bundle import bundle
from memory_harness.checkpoints import formats
from memory_harness.errors import Fault
from memory_harness.memory import entries
from memory_harness.project.project import Project
from memory_harness.session import log_format
from memory_harness.session.conversation import Conversation
from memory_harness.session.log_format import LogRow
from memory_harness.session.session import Session, safe_id
from memory_harness.system import files
from memory_harness.text import display, redact
from memory_harness.views import chart, status

_SESSIONS, _DECISIONS, _CHECKPOINTS, _EVENTS, _DIFF_LINES = 12, 300, 20, 200, 80
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def _e(value: object) -> str:
    """Every piece of the user's text goes through here."""
    return html.escape(display.printable(redact.redact(str(value))))


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> str:
    body = "".join(f"<tr>{''.join(f'<td>{_e(cell)}</td>' for cell in row)}</tr>" for row in rows)
    head = "".join(f"<th>{header}</th>" for header in headers)
    return f"<table><tr>{head}</tr>{body}</table>" if body else _aside(empty)


def _aside(words: str) -> str:
    return f'<p class="aside">{_e(words)}</p>'


def _more(total: int, shown: int) -> str:
    return _aside(f"The newest {shown} of {total:,} are shown.") if total > shown else ""


def _now(project: Project) -> str:
    rows = [row for row in status.rows(status.gather(project)) if row[0] != "Context"]
    cells = (
        f'<dt>{label}</dt><dd class="{tone or ""}">{_e(value)}</dd>' for label, value, tone in rows
    )
    return f"<dl>{''.join(cells)}</dl>"


def _sessions(project: Project, log: list[LogRow]) -> str:
    by_session: dict[str, list[LogRow]] = {}
    for row in log:
        if row.verdict != "fault":
            by_session[row.session] = [*by_session.pop(row.session, []), row]
    measured = [(name, rows) for name, rows in by_session.items() if any(r.tokens for r in rows)]
    parts = []
    for name, rows in measured[::-1][:_SESSIONS]:
        session = Session.load(project.store, safe_id(name))
        host, context = (session.host, session.conversation) if session else ("", Conversation())
        about = " · ".join(filter(None, (host, context.model, name[:8])))
        parts.append(f"<h3>{_e(about)}</h3>{chart.draw(rows, context.threshold, context.trigger)}")
    if not parts:
        return _aside("No session has been measured yet.")
    return chart.legend() + "".join(parts) + _more(len(measured), _SESSIONS)


def _bundle(project: Project) -> str:
    built = bundle.preview(project)
    rows = [
        (
            s.path,
            f"{len(s.kept)} of {s.lines}",
            "nothing" if s.whole else "part" if s.kept else "all",
        )
        for s in built.sections
        if s.path and s.lines
    ]
    table = _table(
        ("File", "Lines or entries held", "Left out"), rows, "The memory files are empty."
    )
    summary = f"<summary>As the model gets it: {len(built.text):,} characters</summary>"
    return f"{table}<details>{summary}<pre>{_e(built.text)}</pre></details>"


def _decisions(project: Project) -> str:
    try:
        found = entries.all_decisions(project)
    except Fault as fault:
        return _aside(str(fault))
    rows = (
        (
            " ".join(filter(None, (d.id, d.date, "superseded" * d.superseded))),
            display.clip(d.title, 400),
            display.clip(d.field("why") or d.field("prose"), 400),
            display.clip(d.field("rejected"), 400),
        )
        for d in found[::-1][:_DECISIONS]
    )
    table = _table(("Id", "Decision", "Why", "Rejected"), rows, "No decision has been recorded.")
    return table + _more(len(found), _DECISIONS)


def _checkpoints(project: Project) -> str:
    sealed, parts = formats.read_checkpoints(project.store), []
    for before, after in list(pairwise([None, *sealed]))[::-1][:_CHECKPOINTS]:
        assert after
        old = before.progress.splitlines() if before else []
        changes = list(difflib.unified_diff(old, after.progress.splitlines(), n=1, lineterm=""))[2:]
        kinds = {"+": "added", "-": "removed"}
        shown = [line for line in changes if not line.startswith("@@") and line[1:].strip()]
        lines = (
            f'<span class="{kinds.get(line[0], "")}">{line[0]} {_e(line[1:])}</span>'
            for line in shown[:_DIFF_LINES]
        )
        work = display.path_list(after.changed) or "no other file"
        title = f"{after.time:%b %d %H:%M} UTC, after work on {work}"
        cut = (
            _aside(f"And {len(shown) - _DIFF_LINES} more lines.")
            if len(shown) > _DIFF_LINES
            else ""
        )
        parts.append(f'<h3>{_e(title)}</h3><pre class="diff">{"".join(lines)}</pre>{cut}')
    return "".join(parts) + _more(len(sealed), _CHECKPOINTS) or _aside(
        "No checkpoint has been sealed."
    )


def _guards(log: list[LogRow]) -> str:
    spoken = [row for row in log if row.verdict.startswith(("guard:", "release", "fault"))]
    rows = (
        (f"{row.time:%b %d %H:%M}", row.verdict.removeprefix("guard:"), row.event, row.reason)
        for row in spoken[::-1][:_EVENTS]
    )
    table = _table(("UTC", "What", "At", "About"), rows, "No guard has had to speak.")
    return table + _more(len(spoken), _EVENTS)


def page(project: Project) -> str:
    log, name = log_format.read_log(project.store), _e(os.path.basename(project.root))
    sections = {
        "Now": _now(project),
        "Context over time": _sessions(project, log),
        "Decisions": _decisions(project),
        "The bundle": _bundle(project),
        "Changes between checkpoints": _checkpoints(project),
        "Guards, releases and faults": _guards(log),
    }
    body = "".join(
        f"<section><h2>{title}</h2>{part}</section>\n" for title, part in sections.items()
    )
    style = Path(__file__).with_name("report.css").read_text()
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{name}: Memory Harness</title>
<style>{style}</style>
<main>
<h1>{name} <small>Memory Harness report, {display.timestamp(time.time())}</small></h1>
{body}</main>
</html>
"""


def write(project: Project, output: Path | None) -> Path:
    """By default into state/. Returns where the page is."""
    content = page(project).encode()
    if output:
        output.write_bytes(content)
    else:
        output = Path(project.store.writable("report.html"))
        files.replace(str(output), content)
    return output
