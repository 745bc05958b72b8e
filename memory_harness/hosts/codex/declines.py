"""The commands that the user, or a rule, kept Codex from running. No hook of 0.177.3 is told."""

from __future__ import annotations

from typing import Any

from memory_harness.hosts import common, lookup
from memory_harness.hosts.words import as_object
from memory_harness.text.fastjson import table, text

_REJECTED = 'exec_command failed: CreateProcess { message: "Rejected('


def _command(transcript: str, call_id: str) -> str:
    for row in lookup.rows_about(transcript, call_id):
        payload = table(row.get("payload"))
        if payload.get("type") == "function_call" and payload.get("call_id") == call_id:
            return text(as_object(payload.get("arguments")).get("cmd"))
    return ""


def _refused(payload: dict[str, Any], transcript: str) -> tuple[str, str]:
    """The call's id and command. Its output reads "aborted by user" even if it had begun to run."""
    item = table(payload.get("item"))
    call_id = text(payload.get("call_id"))
    if item.get("type") == "CommandExecution" and item.get("status") == "declined":
        shell_and_line = common.strings(item.get("command"))
        return text(item.get("id")), shell_and_line[-1] if shell_and_line else ""
    if call_id and text(payload.get("output")).startswith(_REJECTED):
        return call_id, _command(transcript, call_id)
    return "", ""


def in_rows(rows: list[dict[str, Any]], transcript: str) -> list[str]:
    commands = dict(_refused(table(row.get("payload")), transcript) for row in rows)
    return [command for command in commands.values() if command]
