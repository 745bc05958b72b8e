"""One past session: what the user said in it, and how it ended."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime

from memory_harness.hosts.saved import Heard
from memory_harness.journal import sentences, writing
from memory_harness.journal.entry import REQUESTS, Entry
from memory_harness.journal.story import Story
from memory_harness.text import display

_OUTCOMES = {"reply": "answered", "interrupted": "interrupted"} | dict.fromkeys(
    (*REQUESTS, "plan"), "unanswered"
)


@dataclass(slots=True)
class Said:
    """Its texts are masked only when they are shown, as most of a long past never is."""

    time: str
    ms: int
    kind: str
    text: str
    about: str  # The question that it answers, or what it approves or rejects.
    branch: str


@dataclass
class PastSession:
    id: str
    host: str
    sources: list[str]
    started: str
    ended: str
    branch: str
    outcome: str
    last_reply: str
    words: list[Said] = field(default_factory=list)

    def first_request(self) -> str:
        """Empty if there was none, as in a session that only carried out an accepted plan."""
        return next((said.text for said in self.words if said.kind in REQUESTS), "")

    def rank(self) -> tuple[str, list[tuple[str, int]], str]:
        """Of two sessions that began in the same second, the first is the one that spoke first."""
        return self.started, [(said.time, said.ms) for said in self.words[:1]], self.id

    def since(self, time: str) -> PastSession | None:
        """None if nothing was said in it from then on."""
        if self.started >= time:
            return self
        words = [said for said in self.words if said.time >= time]
        if not words:
            return None
        branch = words[0].branch or self.branch
        return replace(self, started=words[0].time, branch=branch, words=words)


def in_utc(time: str) -> str:
    """As a journal writes it, so that times compare as text. Empty if it is no time."""
    try:
        moment = datetime.fromisoformat(time).timestamp()
        return display.timestamp(moment) if moment >= 0 else ""
    except (ValueError, OverflowError, OSError):
        return ""


def as_entry(heard: Heard, copied_from: str) -> Entry:
    fields = {"time": heard.time, "branch": heard.branch, "copied_from": copied_from}
    return Entry(heard.kind, heard.text, heard.about).restore({"ms": heard.ms, **fields})


def told(journal: list[Entry], *, session_id: str, host: str, source: str) -> PastSession | None:
    """None if nothing was said in it."""
    own = [e for e in journal if not (e.origin or e.copied_from) and in_utc(e.time)]
    own_entries = set(own)
    branch = ""
    branches = {}
    for entry in own:
        branch = entry.branch or branch
        branches[entry] = branch
    words = [
        Said(
            in_utc(said.entry.time),
            said.entry.ms,
            said.entry.kind,
            said.entry.text,
            _ends_of(said.in_reply_to) if said.is_request else said.entry.about,
            branches[said.entry],
        )
        for said in Story(journal).words
        if said.entry in own_entries and said.entry.text != sentences.GAP
    ]
    if not (words or any(entry.kind == "plan" for entry in own)):
        return None
    times = sorted(in_utc(entry.time) for entry in own)
    last = next((entry for entry in reversed(own) if entry.kind in _OUTCOMES), Entry("reply"))
    return PastSession(
        id=session_id,
        host=host,
        sources=[source],
        started=times[0],
        ended=times[-1],
        branch=next(filter(None, branches.values()), ""),
        outcome=_OUTCOMES[last.kind],
        last_reply=_ends_of(last.text) if last.kind == "reply" else "",
        words=words,
    )


def _ends_of(reply: str) -> str:
    return writing.ends_of(reply) if reply else ""


def _flat(text: str) -> str:
    return " ".join(text.split())


def _as_in_journal(transcript: PastSession, journal: PastSession) -> Counter[str]:
    """Masking is slow, so it is left out where the journal has the very same text."""
    known = {_flat(said.text) for said in journal.words}
    texts = (said.text for said in transcript.words)
    return Counter(_flat(text if _flat(text) in known else writing.masked(text)) for text in texts)


def joined(journal: PastSession, transcript: PastSession, forgotten_until: str) -> PastSession:
    """A journal may have begun late or been shortened, and a transcript may be damaged."""
    in_transcript = _as_in_journal(transcript, journal)
    only_in_journal = []
    for said in journal.words:
        compared = _flat(said.text)
        if said.time <= forgotten_until:
            only_in_journal.append(said)
        elif in_transcript[compared]:
            in_transcript[compared] -= 1
        elif sentences.GAP not in said.text:  # The transcript has that one in full.
            only_in_journal.append(said)
    first = min(transcript, journal, key=lambda session: session.started)
    # A hook runs a moment after the transcript has its row, so a later time alone says nothing.
    ends_later = any(said.time > transcript.ended for said in only_in_journal)
    last = journal if ends_later else transcript
    return PastSession(
        id=transcript.id,
        host=transcript.host,
        sources=journal.sources + transcript.sources,
        started=first.started,
        ended=last.ended,
        branch=first.branch or journal.branch or transcript.branch,
        outcome=last.outcome,
        last_reply=last.last_reply,
        words=sorted(only_in_journal + transcript.words, key=lambda said: said.time),
    )
