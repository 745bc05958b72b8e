"""Where Codex's payloads show what the user said."""

from __future__ import annotations

from typing import Any

from memory_harness.events import JournalItem
from memory_harness.hosts import common
from memory_harness.hosts.words import (
    as_object,
    todo_list,
    without_blocks,
)
from memory_harness.text.fastjson import table, tables, text

_ADDED_BLOCKS = (
    *("hook_prompt", "environment_context", "subagent_notification", "skill", "turn_aborted"),
    *("user_shell_command", "user_instructions"),
)


def in_prompt(prompt: str) -> list[JournalItem]:
    words = without_blocks(prompt, _ADDED_BLOCKS)
    if words.startswith("# Context from my IDE setup:"):
        words = words.partition("\n## My request for Codex:")[2].strip()
    return [JournalItem("prompt", words)] if words else []


def in_call(payload: dict[str, Any]) -> list[JournalItem]:
    """For a call of `update_plan` or `request_user_input`."""
    given = table(payload.get("tool_input"))
    if payload.get("tool_name") == "update_plan":
        return todo_list(given.get("plan"), "step")
    answers = table(as_object(payload.get("tool_response")).get("answers"))
    asked = ((text(q.get("id")), text(q.get("question"))) for q in tables(given.get("questions")))
    return [
        JournalItem("answer", common.flatten(answers.get(key)), question) for key, question in asked
    ]
