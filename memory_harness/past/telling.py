"""The past as people and programs read it. Every text is masked here, as a journal's is."""

from __future__ import annotations

import functools
import heapq
import json
from collections.abc import Iterable, Iterator
from datetime import datetime

from memory_harness.hosts import saved
from memory_harness.journal.writing import masked
from memory_harness.past.pages import UNDATED, Passage
from memory_harness.past.reading import MemoryFile, Past
from memory_harness.past.session import PastSession, Said
from memory_harness.text import display

_LONGEST_REQUEST = 200
_LONGEST_ABOUT = 620  # Both ends of a reply fit.
_LABELS = {"rejection": "rejecting", "approval": "approving", "compact": "with a compaction"}


def _local(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}"


def _quoted(content: str) -> str:
    return display.inert(masked(content)).strip()


def _line(content: str, length: int) -> str:
    return display.inert(display.clip(masked(content), length))


@functools.cache
def _name(session_id: str, host: str, branch: str) -> str:
    """Codex's ids begin with the time, so eight characters do not tell them apart."""
    parts = (session_id[:13], host, branch)
    return ", ".join(_line(part, 100) for part in parts if part)


def _summary(session: PastSession) -> str:
    request = _line(session.first_request(), _LONGEST_REQUEST)
    outcome = ": ".join(
        filter(None, (session.outcome, _line(session.last_reply, _LONGEST_REQUEST)))
    )
    return f"> {request}\n{outcome}" if request else f"(no request)\n{outcome}"


def _label(said: Said) -> str:
    about = _line(said.about, _LONGEST_ABOUT)
    if said.kind in _LABELS:
        return f"{_local(said.time)} {_LABELS[said.kind]} {about}".rstrip()
    return f"{_local(said.time)} in answer to: {about}" if about else _local(said.time)


def _memory(file: MemoryFile, *, in_full: bool) -> Passage:
    heading = f"{saved.reader(file.host).title}'s own memory, which the agent wrote"
    label = f"{display.path_name(masked(file.path))}, changed {display.day(file.changed)}"
    return Passage(UNDATED, heading, label, "| ", _quoted(file.text) if in_full else "")


def _interleaved(sessions: list[PastSession]) -> Iterator[tuple[Said, PastSession]]:
    """Within a second, a session's own order holds. Milliseconds only decide between sessions."""
    runs = [
        [(said, session) for said in sorted(session.words, key=lambda said: said.time)]
        for session in sessions
    ]
    return heapq.merge(*runs, key=lambda pair: (pair[0].time, pair[0].ms, pair[1].id))


def passages(past: Past, start: str, *, words: bool) -> Iterator[Passage]:
    """Oldest first, from the time `start` on. Masking is slow, so each is made when it is due."""
    if start == UNDATED:
        yield from (_memory(file, in_full=words) for file in past.memory)
    if not words:
        for session in past.sessions:
            if session.started < start:
                continue
            day, clock = _local(session.started).split()
            label = f"{clock} session {_name(session.id, session.host, session.branch)}"
            yield Passage(session.started, day, label, "  ", _summary(session))
        return
    for said, session in _interleaved(past.sessions):
        if said.time >= start:
            heading = f"Session {_name(session.id, session.host, said.branch or session.branch)}"
            yield Passage(said.time, heading, _label(said), "> ", _quoted(said.text))


def _session_fields(session: PastSession, *, words: bool) -> dict[str, object]:
    branches = {name: masked(name) for name in {said.branch for said in session.words}}
    branch = masked(session.branch)
    fields: dict[str, object] = {
        "id": masked(session.id),
        "host": session.host,
        "sources": session.sources,
        "started": session.started,
        "ended": session.ended,
        "branch": branch,
        "request": masked(session.first_request()),
        "outcome": session.outcome,
        "reply": masked(session.last_reply),
    }
    if words:
        fields["words"] = [
            {
                "time": said.time,
                "kind": said.kind,
                "text": masked(said.text),
                "about": masked(said.about),
                "branch": branches[said.branch] or branch,
            }
            for said in session.words
        ]
    return fields


def _memory_fields(file: MemoryFile, *, words: bool) -> dict[str, object]:
    path = masked(file.path)
    fields: dict[str, object] = {"host": file.host, "path": path, "changed": file.changed}
    if words:
        fields["text"] = masked(file.text)
    return fields


def as_json(past: Past, *, words: bool) -> Iterator[str]:
    """One object, in pieces. Encoded at once, a long past would take many times its size."""
    lists: dict[str, Iterable[object]] = {
        "sessions": (_session_fields(session, words=words) for session in past.sessions),
        "memory": (_memory_fields(file, words=words) for file in past.memory),
        "notices": map(masked, past.notices),
    }
    opening = "{"
    for name, items in lists.items():
        yield f'{opening}"{name}": ['
        for number, item in enumerate(items):
            yield ",\n" if number else "\n"
            yield json.dumps(item, indent=2, ensure_ascii=False)
        opening = "],\n"
    yield "]}\n"
