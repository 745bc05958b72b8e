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
# What the client sends for /init, and for "clear context and implement", as of 0.177.3.
_INIT = "Generate a file named AGENTS.md that serves as a contributor guide for this repository.\n"
_BEFORE_PLAN = "Read the approved plan at "
_AFTER_PLAN = "/approved-plan.md and implement it."


def in_prompt(prompt: str) -> list[JournalItem]:
    words = without_blocks(prompt, _ADDED_BLOCKS)
    if words.startswith("# Context from my IDE setup:"):
        words = words.partition("\n## My request for Codex:")[2].strip()
    if words.startswith(_INIT):
        words = "/init"
    if words.startswith(_BEFORE_PLAN) and words.endswith(_AFTER_PLAN):
        return [JournalItem("plan", words)]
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
