"""Where Qwen Code's payloads show what the user said."""

from __future__ import annotations

from typing import Any

from memory_harness.events import Event, JournalItem
from memory_harness.hosts.transcripts import Transcript
from memory_harness.hosts.words import (
    todo_list,
    without_blocks,
    without_quoted_files,
)
from memory_harness.text.fastjson import table, tables, text


def in_call(raw: dict[str, Any]) -> list[JournalItem]:
    shown = table(table(raw.get("tool_response")).get("result_display"))
    name = raw.get("tool_name")
    given = table(raw.get("tool_input"))
    if name == "todo_write" and raw.get("status") == "success":
        return todo_list(given.get("todos"), "content")
    if name == "ask_user_question":
        answers = tables(shown.get("answers"))
        return [
            JournalItem("answer", text(a.get("answer")), text(a.get("question"))) for a in answers
        ]
    if name == "exit_plan_mode" and text(shown.get("message")).startswith("User approved"):
        return [JournalItem("plan", text(shown.get("plan")))]
    return []


def in_prompt(payload: dict[str, Any], event: Event) -> str | None:
    """What the user sent. None for the prompt that follows a refused stop."""
    submitted = text(payload.get("submitted_prompt"))
    if submitted and "[Pasted Content " not in submitted:
        return submitted
    # That field is also absent in Vim mode, and from a prompt recalled from the history.
    if not submitted and _has_begun(payload, event.transcript):
        return None
    return without_blocks(without_quoted_files(event.prompt), ("system-reminder",))


def _has_begun(payload: dict[str, Any], transcript: str) -> bool:
    """Whether the model has already been asked in this turn. A subagent's ids have fewer marks."""
    for row in Transcript(transcript).rows(b"########"):
        turn = text(table(table(row.get("systemPayload")).get("uiEvent")).get("prompt_id"))
        if "########" in turn:
            return turn == payload.get("prompt_id")
    return False
