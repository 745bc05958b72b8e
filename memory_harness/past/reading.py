"""Reading the past from the clone's journals and, if asked, from what the hosts keep."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from memory_harness.errors import Fault
from memory_harness.hosts import saved
from memory_harness.hosts.saved import Heard, SavedSession
from memory_harness.journal import current, entries, forgotten, sentences, writing
from memory_harness.past import session as sessions
from memory_harness.past.folders import Folders
from memory_harness.past.session import PastSession
from memory_harness.project.project import Project
from memory_harness.session import lookup
from memory_harness.system import files
from memory_harness.text import decoding, display


class Source(NamedTuple):
    host: str
    session: SavedSession


class MemoryFile(NamedTuple):
    host: str
    path: str
    changed: str
    text: str


@dataclass
class Past:
    sessions: list[PastSession] = field(default_factory=list)  # Oldest first.
    memory: list[MemoryFile] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


# It hands the sources back one by one, and may show how far that has come.
Progress = Callable[[list[Source]], Iterable[Source]]


def from_journals(project: Project, since: str) -> Past:
    return Past(_by_date(_in_journals(project).values(), since))


def with_hosts(project: Project, since: str, progress: Progress = iter) -> Past:
    past = Past()
    by_id = _in_journals(project)
    folders = Folders(project)
    forgotten_until = forgotten.sessions(project)
    # However old, these tell when a journal's words were said, and what a fork may not repeat.
    needed = {session.id for session in by_id.values() if session.ended >= since}
    needed.update(forgotten_until)
    sources = []
    for host in saved.NAMES:
        holdings = saved.reader(host).holdings(folders)
        past.notices += holdings.notices
        for kept in holdings.sessions:
            if display.timestamp(_changed(kept)) >= since:
                needed.update((kept.id, kept.parent))
        sources += [Source(host, kept) for kept in holdings.sessions if kept.id in needed]
        for path in holdings.memory:
            _add_memory(past, host, path)

    conversations = []
    for source in progress(sources):
        try:
            heard = saved.reader(source.host).conversation(source.session)
        except OSError as error:
            past.notices.append(saved.unreadable(source.session.transcripts[0], error))
        else:
            conversations.append((source, _condensed(heard, folders)))
    past.notices += _add_conversations(by_id, conversations, folders, forgotten_until)
    # Only now, as a journal and a transcript give the same words different times.
    past.sessions = _by_date(by_id.values(), since)
    return past


def _in_journals(project: Project) -> dict[str, PastSession]:
    found = {}
    for session_id in entries.session_ids(project):
        record = lookup.anywhere(project, session_id)
        journal = current.for_session_id(project, session_id)
        host = record.host if record else ""
        if session := sessions.told(journal, session_id=session_id, host=host, source="journal"):
            found[session_id] = session
    return found


def _by_date(found: Iterable[PastSession], since: str) -> list[PastSession]:
    recent = filter(None, (session.since(since) for session in found))
    return sorted(recent, key=PastSession.rank)


def _changed(session: SavedSession) -> float:
    try:
        return max(map(os.path.getmtime, session.transcripts))
    except OSError:  # The host has just deleted it.
        return 0.0


def _add_memory(past: Past, host: str, path: str) -> None:
    try:
        content = decoding.decode(files.read(path, follow=False) or b"", "it")
        changed = display.timestamp(os.path.getmtime(path))
    except (OSError, Fault) as error:
        past.notices.append(saved.unreadable(path, error))
    else:
        past.memory.append(MemoryFile(host, path, changed, content))


def _condensed(conversation: list[Heard], folders: Folders) -> list[Heard]:
    """With times as a journal has them, and without the bulk of the agent's text."""
    elsewhere = set(filter(folders.is_in_another_project, {heard.folder for heard in conversation}))
    kept = [heard for heard in conversation if heard.folder not in elsewhere]
    time = next(filter(None, (sessions.in_utc(heard.time) for heard in kept)), "")
    ms = 0
    condensed = []
    for at, heard in enumerate(kept):
        if own_time := sessions.in_utc(heard.time):
            time = own_time
            ms = datetime.fromisoformat(heard.time).microsecond // 1000
        later = (kept[number] for number in range(at + 1, len(kept)))
        following = next((part for part in later if part.kind != "compact"), None)
        condensed.append(replace(heard, time=time, ms=ms, text=_needed_text(heard, following)))
    return condensed


def _needed_text(heard: Heard, following: Heard | None) -> str:
    """A reply is shown only at the end, or as the question that the next words answer."""
    if heard.kind == "plan":
        return ""
    if heard.kind != "reply":
        return _encodable(heard.text)
    if following and not sentences.goes_on_with(_encodable(following.text), heard.text):
        return ""
    return writing.ends_of(heard.text)


def _encodable(text: str) -> str:
    """JSON can hold half a character."""
    return text.encode("utf-8", "replace").decode()


def _add_conversations(
    by_id: dict[str, PastSession],
    conversations: list[tuple[Source, list[Heard]]],
    folders: Folders,
    forgotten_until: dict[str, str],
) -> list[str]:
    """Returns the notices."""

    def parents_first(pair: tuple[Source, list[Heard]]) -> tuple[str, bool, str, float]:
        """If no copy is marked, the forgotten one counts as the parent, or else the older one."""
        (_, kept), conversation = pair
        began = next((heard.time for heard in conversation if not heard.copied_from), "~")
        journal_began = by_id[kept.id].started if kept.id in by_id else ""
        return began, kept.id not in forgotten_until, journal_began, _changed(kept)

    told_elsewhere = folders.with_journals | set(forgotten_until)
    first_in: dict[str, str] = {}
    withheld = set()
    for (host, kept), conversation in sorted(conversations, key=parents_first):
        until = forgotten_until.get(kept.id, "")
        journal = []
        for heard in conversation:
            author = first_in.setdefault(heard.key, kept.id) if heard.key else kept.id
            # A copy whose parent is gone has no other place to be told.
            if author == kept.id and heard.copied_from in told_elsewhere:
                author = heard.copied_from
            copied_from = {author, heard.copied_from} - {kept.id}
            if (until and heard.time <= until) or not copied_from.isdisjoint(forgotten_until):
                withheld.add(kept.id)
            else:
                journal.append(sessions.as_entry(heard, "" if author == kept.id else author))
        session = sessions.told(journal, session_id=kept.id, host=host, source="transcript")
        if session and kept.id in by_id:
            by_id[kept.id] = sessions.joined(by_id[kept.id], session, until)
        elif session:
            by_id[kept.id] = session
    if not withheld:
        return []
    return [
        f"Transcripts left out up to the time of a `forget`: {len(withheld)}. "
        "What their journals still hold is shown."
    ]
