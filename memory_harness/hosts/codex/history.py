"""Which prompts a Codex conversation contains, as of 0.177.3.

A rewind or a fork copies nothing. It begins a new file, whose first row says which file it goes on
from, and at which byte. A rewind keeps the session's id, and adds one for the file to its name.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from memory_harness.events import Bookmark, Event, JournalItem
from memory_harness.hosts import lookup, transcripts
from memory_harness.hosts.codex import words
from memory_harness.hosts.transcripts import Transcript
from memory_harness.system import files
from memory_harness.text.fastjson import count, table, tables, text

_DATE_LEVELS = 3  # sessions/YEAR/MONTH/DAY


def _files_under(folder: str, levels: int) -> Iterator[str]:
    for name in reversed(files.names(folder)):
        if levels:
            yield from _files_under(os.path.join(folder, name), levels - 1)
        else:
            yield os.path.join(folder, name)


def _all_transcripts(beside: str) -> Iterator[str]:
    """Newest first."""
    if not os.path.basename(beside).startswith("rollout-"):
        return iter(())
    top = beside
    for _ in range(_DATE_LEVELS + 1):
        top = os.path.dirname(top)
    return _files_under(top, _DATE_LEVELS)


def _parts(transcript: str) -> list[tuple[str, int]] | None:
    """Its files, each with the byte at which it leaves off. None if one of them is gone."""
    try:
        parts = [(transcript, os.path.getsize(transcript))]
    except OSError:
        return None
    while True:
        opening = lookup.first_row(parts[-1][0])
        if opening.get("type") != "session_meta":
            return None
        base = table(table(opening.get("payload")).get("history_base"))
        if not base:
            return parts
        ending = f"{text(base.get('thread_id'))}.jsonl"
        path = next((path for path in _all_transcripts(transcript) if path.endswith(ending)), "")
        if not path or path in dict(parts):
            return None
        parts.append((path, count(base.get("end_byte_offset"))))


def begun_by(transcript: str) -> str:
    """The version of the client that began the file. A later one may have resumed it."""
    return text(table(lookup.first_row(transcript).get("payload")).get("cli_version"))


def _payloads(transcript: str, cue: bytes) -> list[dict[str, Any]] | None:
    """The payloads of the conversation's rows that have the cue."""
    parts = _parts(transcript)
    if parts is None:
        return None
    rows = (row for path, end in parts for row in lookup.first_rows(path, cue, end))
    return [table(row.get("payload")) for row in rows]


def is_users_message(payload: dict[str, Any]) -> bool:
    return table(payload.get("item")).get("type") == "UserMessage"


def text_of_message(payload: dict[str, Any]) -> str:
    return "".join(text(part.get("text")) for part in tables(payload["item"].get("content")))


def _turns(transcript: str) -> set[str] | None:
    """`task_started` is no guide: a rewind to the first prompt can keep that row."""
    payloads = _payloads(transcript, b'"UserMessage"')
    if payloads is None:
        return None
    return {text(payload.get("turn_id")) for payload in payloads if is_users_message(payload)}


def left_behind(transcript: str, earlier: str) -> list[JournalItem] | None:
    """The turns of the earlier conversation that this one lacks."""
    kept = _turns(transcript)
    if kept is None:
        return None
    before = _turns(earlier) or set()
    return [JournalItem("rewound", "", turn) for turn in sorted(before - kept) if turn]


def _rewound(transcript: str, session: str) -> list[JournalItem]:
    """The session ends at a rewind, and no hook is told of its new file until the next event."""
    own = []
    for path in _all_transcripts(transcript):
        if session in os.path.basename(path):
            own.append(path)
        if path.endswith(f"{session}.jsonl"):
            break
    own.sort(key=file_id, reverse=True)
    found: list[JournalItem] = []
    for earlier in own[1:]:
        found += left_behind(own[0], earlier) or []
    return found


def file_id(path: str) -> str:
    """These ids sort by time. The local time in a name need not."""
    return path.removesuffix(".jsonl")[-36:]


def _blocked(bookmark: Bookmark) -> list[JournalItem]:
    """A turn whose prompt a hook blocks is completed with no message in it."""
    found = []
    for row in transcripts.rows_since(bookmark, b'"task_complete"'):
        payload = table(row.get("payload"))
        turn = text(payload.get("turn_id"))
        if payload.get("type") != "task_complete" or payload.get("last_agent_message"):
            continue
        if turn and _had_no_message(bookmark.transcript, turn):
            found.append(JournalItem("rewound", "", turn))
    return found


def _had_no_message(transcript: str, turn: str) -> bool:
    cues = (b'"task_started"', b'"UserMessage"', b'"user_message"')
    in_turn = False
    for row in Transcript(transcript).rows(b'"task_complete"', *cues):
        payload = table(row.get("payload"))
        if not in_turn:
            in_turn = payload.get("type") == "task_complete" and payload.get("turn_id") == turn
        elif payload.get("type") == "task_started":
            return payload.get("turn_id") == turn
        elif is_users_message(payload) or payload.get("type") == "user_message":
            return False
    return False


def _messages_of_turn(transcript: str, turn: str) -> list[str]:
    """Oldest first: the prompt, and then what was typed in mid-turn and let through."""
    found = []
    for row in Transcript(transcript).rows(b'"UserMessage"', b'"task_started"'):
        payload = table(row.get("payload"))
        if payload.get("turn_id") != turn:
            continue
        if payload.get("type") == "task_started":
            break
        if is_users_message(payload):
            found.append(text_of_message(payload))
    return found[::-1]


def never_sent(transcript: str, requests: list[JournalItem]) -> list[JournalItem]:
    """What a hook blocked in mid-turn. `_blocked` finds a prompt that began a turn."""
    found = []
    for turn in {request.about for request in requests if request.kind == "queued"}:
        messages = _messages_of_turn(transcript, turn)
        sent = {said.text for message in messages[1:] for said in words.in_prompt(message)}
        queued = [r for r in requests if r.kind == "queued" and r.about == turn]
        # A row that matches none may be one that the journal spells otherwise, as it masks.
        if messages and sent <= {request.text for request in queued}:
            found += [request for request in queued if request.text not in sent]
    return found


def parent_of(event: Event) -> str:
    opening = table(lookup.first_row(event.transcript).get("payload"))
    # A subagent's transcript can name the session that began it in the same way.
    return text(opening.get("forked_from_id")) if opening.get("id") == event.session else ""


def copied_contexts(transcript: str) -> list[str]:
    found: list[str] = []
    for path, end in reversed(_parts(transcript) or []):
        for row in lookup.first_rows(path, b"", end):
            payload = table(row.get("payload"))
            if row.get("type") == "compacted" or payload.get("type") == "thread_rolled_back":
                found = []
            elif payload.get("role") == "developer":
                found += [text(part.get("text")) for part in tables(payload.get("content"))]
    return found


def correct(event: Event, bookmark: Bookmark) -> None:
    """Put on the event what the transcript shows of earlier prompts."""
    event.for_journal[:0] = _blocked(bookmark)
    is_resumed = (event.kind, event.source) == ("session-start", "resume")
    if is_resumed or event.kind in ("session-end", "journal"):
        event.for_journal[:0] = _rewound(bookmark.transcript, event.session)
    # What a start says stands within the next turn, so a rewind to that one takes it along. And a
    # compaction is reported only at the next turn, which never comes if the user quits.
    if is_resumed:
        event.contexts_left = copied_contexts(bookmark.transcript)
