"""The calls that the user or a rule kept Copilot CLI from running. No hook is told of them."""

from __future__ import annotations

from typing import Any

from memory_harness.events import Event, JournalItem
from memory_harness.hosts import lookup
from memory_harness.hosts.copilot.rows import is_refusal
from memory_harness.text.fastjson import table, text


def add_to(event: Event, rows: list[dict[str, Any]], path: str) -> None:
    rejections = []
    for call_id, typed in _refusals(rows).items():
        call = _call(path, call_id)
        arguments = table(call.get("arguments"))
        tool = text(call.get("toolName"))
        command = text(arguments.get("command")) if tool == "bash" else ""
        if command and not _is_unanswered_question(path, call_id):
            event.declined.append(command)
        if typed:
            target = command or text(arguments.get("path"))
            rejections.append(JournalItem("rejection", typed, f"{tool} {target}".strip()))
    event.for_journal[:0] = rejections


def _refusals(rows: list[dict[str, Any]]) -> dict[str, str]:
    """What the user typed on each refusal, by the call's id. A subagent's calls are among them."""
    found: dict[str, str] = {}
    for row in rows:
        data = table(row.get("data"))
        call_id = text(data.get("toolCallId"))
        result = table(data.get("result"))
        if call_id and is_refusal(row):
            is_users = data.get("decisionSource") == "human_response"
            found.setdefault(call_id, text(result.get("feedback")) if is_users else "")
    return found


def _is_unanswered_question(path: str, call_id: str) -> bool:
    """A hook asked, and there was no user to answer. That is the hook's denial."""
    is_unattended = False
    for row in lookup.rows_about(path, call_id):
        data = table(row.get("data"))
        is_unattended |= data.get("decisionSource") == "unattended_fallback"
        if row.get("type") == "permission.requested":
            return is_unattended and table(data.get("permissionRequest")).get("kind") == "hook"
        if row.get("type") == "tool.execution_start":
            break
    return False


def _call(path: str, call_id: str) -> dict[str, Any]:
    for row in lookup.rows_about(path, call_id):
        data = table(row.get("data"))
        if row.get("type") == "tool.execution_start" and data.get("toolCallId") == call_id:
            return data
    return {}
