"""Which session a fork came from. No payload of Claude Code 2.1.358 says."""

from __future__ import annotations

import os
import re
from typing import Any

from memory_harness.events import Event
from memory_harness.hosts import common, flags, lookup
from memory_harness.hosts.claude.rewinds import linked_rows
from memory_harness.hosts.claude.rows import is_boundary, is_prompt_row
from memory_harness.hosts.transcripts import Transcript
from memory_harness.text.fastjson import table, text


def copied_from(row: dict[str, Any]) -> str:
    """/branch marks every row that it copies. Other forks mark only the model's."""
    origin = text(table(row.get("forkedFrom")).get("sessionId") or row.get("requestSessionId"))
    return "" if origin == row.get("sessionId") else origin


def _begins_with_a_copy(transcript: str) -> bool:
    """This spares a session that is no fork the reading of its whole transcript."""
    for row in lookup.first_rows(transcript, b'"assistant"'):
        is_the_clients_own = table(row.get("message")).get("model") == "<synthetic>"
        if row.get("type") == "assistant" and not is_the_clients_own:
            return bool(copied_from(row))
    return False


def without_history(rows: list[dict[str, Any]], event: Event) -> list[dict[str, Any]]:
    """Drop from a first reading what an earlier session has heard. It may be forgotten since."""
    if event.kind == "session-start":
        return []
    if not _begins_with_a_copy(event.transcript):
        return rows
    if event.kind in ("prompt", "pre-compact"):  # The fork has had no turn of its own.
        return []
    starts = [at for at, row in enumerate(rows) if is_prompt_row(row)]
    return rows[starts[-1] :] if starts else rows


def _in_transcript(transcript: str) -> str:
    """The newest copy counts, as older ones may name the parent's own parent."""
    if not _begins_with_a_copy(transcript):
        return ""
    rows = Transcript(transcript).rows(b'"forkedFrom"', b'"requestSessionId"')
    return next(filter(None, map(copied_from, rows)), "")


def _on_command_line(pid: int) -> str:
    arguments = flags.arguments_of(pid)
    resumed = flags.value(arguments, "--resume", "-r")
    # The flag also takes a session's name, or words to search for.
    return resumed if "--fork-session" in arguments and re.fullmatch(lookup.UUID, resumed) else ""


def parent_of(event: Event) -> str:
    if parent := _in_transcript(event.transcript):
        return parent
    # `--fork-session` writes no transcript until the model is asked. The flag outlives /clear,
    # so it counts only at a start that is said to be a fork.
    if (event.kind, event.source) == ("session-start", "fork"):
        return _on_command_line(event.pid)
    return ""


def copied_contexts(event: Event, parent_transcript: str) -> list[str]:
    if os.path.exists(event.transcript):
        return _contexts(event.transcript)
    # `--fork-session` has written nothing yet. It copies the parent, or a part that we do not know.
    is_partial = flags.is_given(flags.arguments_of(event.pid), "--resume-session-at")
    return [] if is_partial else _contexts(parent_transcript)


def _contexts(transcript: str) -> list[str]:
    """Following the links leaves out what was rewound, and what came before a compaction."""
    found: list[str] = []
    wanted = None
    for row in linked_rows(transcript):
        if is_boundary(row):
            break
        if wanted in (None, row["uuid"]):
            wanted = text(row.get("parentUuid"))
            attachment = table(row.get("attachment"))
            if attachment.get("type") == "hook_additional_context":
                found[:0] = common.strings(attachment.get("content"))
    return found
