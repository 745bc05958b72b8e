"""One self-contained HTML page. It has no script, and its policy forbids any."""

from __future__ import annotations

import difflib
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from memory_harness.bundle import bundle
from memory_harness.bundle.fit import Section
from memory_harness.checkpoints import formats
from memory_harness.errors import Fault
from memory_harness.journal import current
from memory_harness.journal.entries import session_ids
from memory_harness.memory.decisions import lookup
from memory_harness.project.project import Project
from memory_harness.session import log_format
from memory_harness.session import lookup as session_lookup
from memory_harness.session.conversation import Conversation
from memory_harness.session.log_format import LogRow
from memory_harness.session.session import Session, safe_id
from memory_harness.system import files
from memory_harness.system.files import OWNER_ONLY
from memory_harness.text import display, redact
from memory_harness.views import chart, status, timeline

_SESSIONS = 12
_DECISIONS = 300
_RULES = 300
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
    for row in reversed(log):  # So that the session with the newest row comes first.
        if row.verdict != "fault":
            by_session.setdefault(row.session, []).append(row)
    measured = [name for name, rows in by_session.items() if any(row.tokens for row in rows)]
    shown = []
    for name in measured[:_SESSIONS]:
        session = Session.load(project.store, safe_id(name))
        host = session.host if session else ""
        conversation = session.conversation if session else Conversation()
        title = " · ".join(filter(None, (host, conversation.model, name[:8])))
        oldest_first = by_session[name][::-1]
        drawn = chart.Chart(oldest_first, conversation.threshold, conversation.trigger)
        shown.append((title, drawn))
    return _Newest(shown, len(measured))


def _journals(project: Project) -> _Newest:
    if not project.config.bundle.requests:
        return _Newest([], 0)
    ids = set(session_ids(project))
    with_journals = [
        session for session in session_lookup.recent(project.store) if session.id in ids
    ]
    shown = []
    for session in with_journals[:_SESSIONS]:
        moments = timeline.moments(current.for_session_id(project, session.id))
        shown.append((f"{session.host} · {session.id[:8]}", moments[-_EVENTS:]))
    return _Newest(shown, len(ids))


def _bundle_files(built: bundle.Bundle) -> list[tuple[str, str, str]]:
    return [
        (section.path, f"{len(section.kept)} of {section.pieces}", _amount_left_out(section))
        for section in built.sections
        if section.path and section.pieces
    ]


def _amount_left_out(section: Section) -> str:
    if section.is_whole:
        return "nothing"
    return "part" if section.kept else "all"


def _decisions(project: Project) -> _Newest:
    try:
        decisions = lookup.all_decisions(project)
    except Fault as fault:
        return _Newest([], 0, str(fault))
    rows = [
        (
            " ".join(filter(None, (decision.id, decision.date, decision.status))),
            display.clip(decision.title, 400),
            display.clip(decision.field("why"), 400),
            display.clip(decision.field("rejected"), 400),
        )
        for decision in decisions[::-1][:_DECISIONS]
    ]
    return _Newest(rows, len(decisions))


def _rules(rules: list[status.ListedRule]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for rule in status.busiest_first(rules)[:_RULES]:
        triggers = [f"{option}: {', '.join(values)}" for option, values in rule.triggers.items()]
        effect = "; ".join([*triggers, f"then: {rule.then}"]) if triggers else ""
        spoken = f"{rule.hits:,}" if triggers else ""
        words = display.clip(rule.text, 400), display.clip(rule.why, 400)
        rows.append((f"{rule.id} {rule.date}".strip(), *words, effect, spoken, rule.source))
    return rows


def _checkpoints(project: Project) -> _Newest:
    sealed = formats.read_checkpoints(project.store)
    texts_before = ["", *(checkpoint.progress for checkpoint in sealed)]
    shown = []
    for number in reversed(range(len(sealed))[-_CHECKPOINTS:]):
        checkpoint = sealed[number]
        work = display.path_list(checkpoint.changed) or "no other file"
        title = f"{checkpoint.time:%b %d %H:%M} UTC, after work on {work}"
        shown.append((title, _diff(texts_before[number], checkpoint.progress)))
    return _Newest(shown, len(sealed))


def _diff(before: str, after: str) -> list[str]:
    """Without the two lines that name the files, line numbers, or blank lines."""
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm=""))
    return [line for line in lines[2:] if not line.startswith("@@") and line[1:].strip()]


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
    state = status.gather(project)
    return templates.get_template("report.html.j2").render(
        name=os.path.basename(project.root),
        written=display.timestamp(time.time()),
        now=status.rows(state),
        rules=_rules(state.rules),
        rule_count=len(state.rules),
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
    """Returns where the page is. It quotes the journal, so only its owner may read it."""
    content = page(project).encode()
    if output:
        output.touch(OWNER_ONLY)
        output.write_bytes(content)
    else:
        output = Path(project.store.writable("report.html"))
        files.replace(str(output), content, mode=OWNER_ONLY)
    return output
