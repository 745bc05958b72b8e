"""The past as people and programs read it. Every text is masked here, as a journal's is."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from memory_harness.hosts import saved
from memory_harness.journal import writing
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
    """A control character can hide a secret from the first masking."""
    return display.inert(writing.masked(display.printable(writing.masked(content)))).strip()


def _line(content: str, length: int) -> str:
    return display.inert(display.clip(content, length))


def _name(session: PastSession, branch: str) -> str:
    """Codex's ids begin with the time, so eight characters do not tell them apart."""
    parts = (session.id[:13], session.host, branch)
    return ", ".join(_line(part, 100) for part in parts if part)


def _summary(session: PastSession) -> str:
    request = _line(session.first_request(), _LONGEST_REQUEST)
    outcome = ": ".join(
        filter(None, (session.outcome, _line(session.last_reply, _LONGEST_REQUEST)))
    )
    return f"> {request}\n{outcome}" if request else f"(an accepted plan)\n{outcome}"


def _label(said: Said) -> str:
    about = _line(said.about, _LONGEST_ABOUT)
    if said.kind in _LABELS:
        return f"{_local(said.time)} {_LABELS[said.kind]} {about}".rstrip()
    return f"{_local(said.time)} in answer to: {about}" if about else _local(said.time)


def _memory(file: MemoryFile, *, in_full: bool) -> Passage:
    heading = f"{saved.reader(file.host).title}'s own memory, which the agent wrote"
    label = f"{display.path_name(file.path)}, changed {display.day(file.changed)}"
    return Passage(UNDATED, heading, label, "| ", partial(_quoted, file.text if in_full else ""))


def passages(past: Past, start: str, *, words: bool) -> Iterator[Passage]:
    """Oldest first, from the time `start` on. Sessions that overlap take turns in `words`."""
    for file in past.memory:
        yield _memory(file, in_full=words)
    if not words:
        for session in past.sessions:
            day, clock = _local(session.started).split()
            label = f"{clock} session {_name(session, session.branch)}"
            yield Passage(session.started, day, label, "  ", partial(_summary, session))
        return
    everything = [(said, session) for session in past.sessions for said in session.words]
    for said, session in sorted(everything, key=lambda pair: (pair[0].time, pair[1].id)):
        if said.time >= start:
            heading = f"Session {_name(session, said.branch or session.branch)}"
            yield Passage(said.time, heading, _label(said), "> ", partial(_quoted, said.text))


def session_as_json(session: PastSession, *, words: bool) -> dict[str, object]:
    fields: dict[str, object] = {
        "id": session.id,
        "host": session.host,
        "sources": session.sources,
        "started": session.started,
        "ended": session.ended,
        "branch": session.branch,
        "request": writing.masked(session.first_request()),
        "outcome": session.outcome,
        "reply": session.last_reply,
    }
    if words:
        fields["words"] = [
            {
                "time": said.time,
                "kind": said.kind,
                "text": writing.masked(said.text),
                "about": writing.masked(said.about),
                "branch": said.branch or session.branch,
            }
            for said in session.words
        ]
    return fields


def memory_as_json(file: MemoryFile, *, words: bool) -> dict[str, object]:
    fields: dict[str, object] = {"host": file.host, "path": file.path, "changed": file.changed}
    if words:
        fields["text"] = writing.masked(file.text)
    return fields
