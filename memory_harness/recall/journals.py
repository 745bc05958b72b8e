"""The journals as sources: the user's words, and the agent's plans and answers."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from memory_harness.journal import current, entries, sentences
from memory_harness.journal.entry import Entry
from memory_harness.journal.story import Story, Words
from memory_harness.messages import recall_messages
from memory_harness.project.project import Project
from memory_harness.recall import chunks
from memory_harness.recall.chunks import HISTORY, USERS_WORDS, Chunk
from memory_harness.recall.sources import Source
from memory_harness.session import lookup
from memory_harness.state.store import Store
from memory_harness.text import display


def of_clone(project: Project) -> list[Source]:
    if not project.config.bundle.requests:
        return []
    caller = _caller(project)
    return [
        _journal(project, session_id, is_calling=session_id == caller)
        for session_id in entries.session_ids(project)
    ]


def _caller(project: Project) -> str:
    """The id of the session that is searching, which may be at work in another worktree."""
    stores = [project.store, *map(Store, project.other_worktrees())]
    for find in (lookup.calling, lookup.of_parent_process):
        for session in filter(None, map(find, stores)):
            if not session.ended:  # An MCP server outlives the session that started it.
                return session.id
    return ""


def _journal(project: Project, session_id: str, *, is_calling: bool) -> Source:
    def cut() -> Iterator[Chunk]:
        journal = current.for_session_id(project, session_id)
        places = entries.places(project, session_id)
        # For an entry that is so far only in the transcript.
        last_place = next(reversed(places.values()), ("", 1))
        command = f"memory-harness journal --session {session_id}"
        for entry, chunk in _said(journal, is_calling=is_calling):
            if not entry.origin:  # What was carried over is found at its origin.
                path, line = places.get(entry.id, last_place)
                path = path.removeprefix(f"{project.root}/")
                yield chunk._replace(path=path, line=line, date=entry.time, command=command)

    stamp = f"{current.stamp(project, session_id)} {is_calling}"
    return Source(f"/{entries.name_of(session_id)}", stamp, cut)


def _said(journal: list[Entry], *, is_calling: bool) -> Iterator[tuple[Entry, Chunk]]:
    for words in Story(journal).words:
        if is_calling and words.state == "open":
            continue  # The prompt that led to the search would be its best result.
        day = display.day(words.entry.time)
        question = _question(words)
        for _, piece in chunks.pieces(words.entry.text):
            chunk = Chunk("", 0, piece, standing=USERS_WORDS, label=recall_messages.from_user(day))
            if question:
                text = f"{question}\n{textwrap.indent(piece, '> ')}"
                chunk = chunk._replace(text=text, label=recall_messages.from_exchange(day))
            yield words.entry, chunk
    for entry in journal:
        if entry.kind in ("plan", "reply") and entry.text:
            label = recall_messages.from_agent(display.day(entry.time), entry.kind)
            for _, piece in chunks.pieces(entry.text):
                yield entry, Chunk("", 0, piece, standing=HISTORY, label=label)


def _question(words: Words) -> str:
    """What a short answer is found by. An "ok" after a mere report answers nothing."""
    if words.entry.kind == "answer":
        return words.entry.about
    is_short = words.goes_on or (words.is_request and sentences.is_brief(words.entry.text))
    return words.last_reply if is_short and sentences.asks(words.last_reply) else ""
