"""Codex's transcripts of a project, and what the user said in them.

All projects' transcripts lie together. The first row of each says where it was launched.
"""

from __future__ import annotations

import glob
import math
import re
from collections.abc import Iterator
from typing import Any

from memory_harness.events import JournalItem
from memory_harness.hosts import saved
from memory_harness.hosts.codex import history, words
from memory_harness.hosts.codex.adapter import user_folder
from memory_harness.hosts.common import usable_path
from memory_harness.hosts.lookup import UUID, Row
from memory_harness.hosts.saved import Heard, Holdings, SavedSession, Whereabouts
from memory_harness.hosts.words import as_object
from memory_harness.text.fastjson import count, table, text

_FOLDERS = {"sessions": "*/*/*/rollout-*.jsonl", "archived_sessions": "rollout-*.jsonl"}
_CUES = (
    *(b'"UserMessage"', b'"user_message"', b'"request_user_input"', b"answers"),
    *(b'"turn_context"', b'"task_started"', b'"task_complete"', b'"turn_aborted"'),
    *(b'"thread_rolled_back"', b'"Plan"'),
)


def _opening(transcript: str) -> dict[str, Any]:
    """If the first row is damaged, that of the first turn names the folder too."""
    for row in saved.rows(transcript, b'"session_meta"', b'"turn_context"'):
        if row.get("type") in ("session_meta", "turn_context"):
            return table(row.get("payload"))
    return {}


def _is_a_users_thread(opening: dict[str, Any]) -> bool:
    """A subagent's prompts, and those of a review, are stored as a user's are."""
    is_subagent = "subagent" in table(opening.get("source"))
    if "turn_id" in opening:  # It stands in for a damaged first row.
        return opening.get("root_turn_id") in (None, opening["turn_id"])
    return opening.get("thread_source", "user") in ("user", None) and not is_subagent


def _id_in_name(transcript: str) -> str:
    """A file that a rewind began has an id of its own after this one."""
    own_id = history.file_id(transcript)
    return history.file_id(transcript.removesuffix(f"_{own_id}.jsonl"))


def _first_ordinal(transcript: str) -> int:
    row = next(saved.rows(transcript, b'"ordinal"'), {})
    is_first_row_damaged = row.get("type") != "session_meta"
    return count(row.get("ordinal")) - (1 if is_first_row_damaged else 0)


def _rows(session: SavedSession) -> Iterator[Row]:
    """What rewinds have left. Each begins a file, and numbers its rows on from those it keeps."""
    paths = sorted(session.transcripts, key=history.file_id)
    for number, path in enumerate(paths, 1):
        end = min(map(_first_ordinal, paths[number:]), default=math.inf)
        yield from (row for row in saved.rows(path, *_CUES) if count(row.get("ordinal")) < end)


class _Conversation:
    def __init__(self, opening: dict[str, Any]) -> None:
        self.heard: list[Heard] = []
        self._branch = text(table(opening.get("git")).get("branch"))
        self._folder = usable_path(opening.get("cwd"))
        self._turn = ""
        self._prompts: list[int] = []  # Where in `heard` each turn begins.
        self._is_open = False
        self._questions: dict[str, dict[str, Any]] = {}

    def take(self, row: Row) -> None:
        payload = table(row.get("payload"))
        if row.get("type") == "turn_context":
            self._folder = usable_path(payload.get("cwd")) or self._folder
        elif row.get("type") in ("event_msg", "response_item"):
            for item in self._items(payload):
                self._add(item, text(row.get("timestamp")))

    def _add(self, item: JournalItem, time: str) -> None:
        # A fork that copies its parent's rows gives them new times, but keeps the turns' ids.
        # Only a UUID is sure to be no other session's.
        key = f"{self._turn} {hash(item.text)}" if re.fullmatch(UUID, self._turn) else ""
        heard = Heard(item.kind, item.text, item.about, time, key)
        heard.branch = self._branch
        heard.folder = self._folder
        self.heard.append(heard)

    def _items(self, payload: dict[str, Any]) -> list[JournalItem]:
        kind = payload.get("type")
        call_id = text(payload.get("call_id"))
        if history.is_users_message(payload):
            return self._message(history.text_of_message(payload))
        if kind == "user_message":  # The form of a transcript that is not "paginated".
            return self._message(text(payload.get("message")))
        if kind == "task_started":
            self._turn = text(payload.get("turn_id"))
            self._is_open = False
        elif kind in ("task_complete", "turn_aborted") and self._is_open:
            self._is_open = False
            if kind == "turn_aborted":
                return [JournalItem("interrupted", "")]
            if answer := text(payload.get("last_agent_message")).strip():
                return [JournalItem("reply", answer)]
        elif table(payload.get("item")).get("type") == "Plan":  # Its turn has no last message.
            return [JournalItem("reply", text(payload["item"].get("text")).strip())]
        elif kind == "thread_rolled_back":
            self._roll_back(count(payload.get("num_turns")))
        elif kind == "function_call" and payload.get("name") == "request_user_input":
            self._questions[call_id] = as_object(payload.get("arguments"))
        elif kind == "function_call_output" and call_id in self._questions:
            given = self._questions.pop(call_id)
            return words.in_call({"tool_input": given, "tool_response": payload.get("output")})
        return []

    def _message(self, content: str) -> list[JournalItem]:
        if not self._is_open:
            self._prompts.append(len(self.heard))
        self._is_open = True
        return words.in_prompt(content)

    def _roll_back(self, turns: int) -> None:
        for _ in range(min(turns, len(self._prompts))):
            del self.heard[self._prompts.pop() :]


class CodexReader:
    title = "Codex"

    def holdings(self, project: Whereabouts) -> Holdings:
        found = Holdings()
        sessions: dict[str, SavedSession] = {}
        for name, pattern in _FOLDERS.items():
            folder = f"{user_folder()}/{name}"
            if project.came_with_the_clone(folder):
                return saved.planted(folder)
            for path in sorted(glob.glob(f"{glob.escape(folder)}/{pattern}")):
                try:
                    opening = _opening(path)
                except OSError as error:
                    found.notices.append(saved.unreadable(path, error))
                    continue
                session_id = text(opening.get("id")) or _id_in_name(path)
                is_ours = project.owns(session_id, usable_path(opening.get("cwd")))
                if is_ours and _is_a_users_thread(opening):
                    first = SavedSession(session_id, [], text(opening.get("forked_from_id")))
                    sessions.setdefault(session_id, first).transcripts.append(path)
        found.sessions = list(sessions.values())
        return found

    def conversation(self, session: SavedSession) -> list[Heard]:
        conversation = _Conversation(_opening(session.transcripts[0]))
        for row in _rows(session):
            conversation.take(row)
        return conversation.heard


READER = CodexReader()
