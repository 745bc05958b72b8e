"""One self-contained HTML page. It has no script, and its policy forbids any."""

from __future__ import annotations

import difflib
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import jinja2

from memory_harness.bundle import bundle
from memory_harness.checkpoints import formats
from memory_harness.errors import Fault
from memory_harness.journal import current
from memory_harness.journal.entries import session_ids
from memory_harness.memory import entries
from memory_harness.project.project import Project
from memory_harness.session import log_format
from memory_harness.session import session as sessions
from memory_harness.session.conversation import Conversation
from memory_harness.session.log_format import LogRow
from memory_harness.session.session import Session, safe_id
from memory_harness.system import files
from memory_harness.system.files import OWNER_ONLY
from memory_harness.text import display, redact
from memory_harness.views import chart, status, timeline

_SESSIONS = 12
_DECISIONS = 300
_CHECKPOINTS = 20
_EVENTS = 200
_DIFF_LINES = 80


@dataclass
class _Newest:
    """The part of a long list that is shown, newest first."""

    shown: Sequence[object]
    total: int
    problem: str = ""


def _sessions(project: Project, log: list[LogRow]) -> _Newest:
    by_session: dict[str, list[LogRow]] = {}
    for row in log:
        if row.verdict != "fault":
            by_session[row.session] = [*by_session.pop(row.session, []), row]
    measured = [(name, rows) for name, rows in by_session.items() if any(r.tokens for r in rows)]
    shown = []
    for name, rows in measured[::-1][:_SESSIONS]:
        session = Session.load(project.store, safe_id(name))
        host, context = (session.host, session.conversation) if session else ("", Conversation())
        about = " · ".join(filter(None, (host, context.model, name[:8])))
        shown.append((about, chart.Chart(rows, context.threshold, context.trigger)))
    return _Newest(shown, len(measured))


def _journals(project: Project) -> _Newest:
    ids = set(session_ids(project.store)) if project.config.bundle.requests else ()
    chosen = [session for session in sessions.recent(project.store) if session.id in ids]
    shown = [
        (f"{s.host} · {s.id[:8]}", timeline.moments(current.read(project.store, s.id))[-_EVENTS:])
        for s in chosen[:_SESSIONS]
    ]
    return _Newest(shown, len(ids))


def _bundle_files(built: bundle.Bundle) -> list[tuple[str, str, str]]:
    return [
        (
            s.path,
            f"{len(s.kept)} of {s.pieces}",
            "nothing" if s.whole else "part" if s.kept else "all",
        )
        for s in built.sections
        if s.path and s.pieces
    ]


def _decisions(project: Project) -> _Newest:
    try:
        found = entries.all_decisions(project)
    except Fault as fault:
        return _Newest([], 0, str(fault))
    rows = [
        (
            " ".join(filter(None, (d.id, d.date, d.status))),
            display.clip(d.title, 400),
            display.clip(d.field("why"), 400),
            display.clip(d.field("rejected"), 400),
        )
        for d in found[::-1][:_DECISIONS]
    ]
    return _Newest(rows, len(found))


def _checkpoints(project: Project) -> _Newest:
    sealed = formats.read_checkpoints(project.store)
    shown = []
    for before, after in list(pairwise([None, *sealed]))[::-1][:_CHECKPOINTS]:
        assert after
        old = before.progress.splitlines() if before else []
        changes = list(difflib.unified_diff(old, after.progress.splitlines(), n=1, lineterm=""))[2:]
        lines = [line for line in changes if not line.startswith("@@") and line[1:].strip()]
        work = display.path_list(after.changed) or "no other file"
        shown.append((f"{after.time:%b %d %H:%M} UTC, after work on {work}", lines))
    return _Newest(shown, len(sealed))


def _guards(log: list[LogRow]) -> _Newest:
    spoken = [row for row in log if row.verdict.startswith(("guard:", "release", "fault"))]
    rows = [
        (f"{row.time:%b %d %H:%M}", row.verdict.removeprefix("guard:"), row.event, row.reason)
        for row in spoken[::-1][:_EVENTS]
    ]
    return _Newest(rows, len(spoken))


def _finalize(value: object) -> object:
    """Every value in a template passes through here, and is then escaped."""
    if hasattr(value, "__html__"):  # A macro's output, whose values have passed already.
        return value
    return display.printable(redact.redact(str(value)))


def page(project: Project) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=_finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["thousands"] = "{:,}".format
    log = log_format.read_log(project.store)
    built = bundle.preview(project)
    return templates.get_template("report.html.j2").render(
        name=os.path.basename(project.root),
        written=display.timestamp(time.time()),
        now=status.rows(status.gather(project)),
        sessions=_sessions(project, log),
        marks=chart.MARKS,
        journals=_journals(project),
        decisions=_decisions(project),
        bundle=built.text,
        bundle_files=_bundle_files(built),
        checkpoints=_checkpoints(project),
        diff_lines=_DIFF_LINES,
        guards=_guards(log),
    )


def write(project: Project, output: Path | None) -> Path:
    """Returns where the page is: by default in state/. It quotes the journal, so is private."""
    content = page(project).encode()
    if output:
        output.touch(OWNER_ONLY)
        output.write_bytes(content)
    else:
        output = Path(project.store.writable("report.html"))
        files.replace(str(output), content, mode=OWNER_ONLY)
    return output
