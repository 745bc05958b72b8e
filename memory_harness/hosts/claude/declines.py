"""The commands that the user, or the permission settings, kept Claude Code from running.

Most refusals make a step, whose result says so. A bare "No" or Esc ends the turn without one, and
2.1.358 writes its row only after the Interrupt hook has started, so a later event finds it.
"""

from __future__ import annotations

from typing import Any

from memory_harness.events import Bookmark
from memory_harness.hosts import common, lookup
from memory_harness.hosts.claude import forks, words
from memory_harness.hosts.claude.rows import REJECTED
from memory_harness.text.fastjson import table, tables, text

_REFUSALS = ("Permission to use Bash", "Permission for this", "This command requires approval")


def is_refusal(result: str) -> bool:
    """A step's rejection counts only with words from the user, as it may be an interruption."""
    with_words = result.startswith(REJECTED) and words.FEEDBACK in result
    return with_words or result.startswith(_REFUSALS)


def _was_refused(row: dict[str, Any]) -> bool:
    """Esc while a command runs gives the same words and "user-rejected", but not these fields."""
    decision = table(row.get("permissionDecision"))
    if decision.get("decision") == "reject":
        # With no user to ask, the settings are named for rejecting what a hook put to the user.
        source = decision.get("source")
        is_unanswered = source == "config" and text(decision.get("reasonCode")).startswith("hook:")
        return source != "hook" and not is_unanswered
    return bool(row.get("toolDenialByPerson") and row.get("toolDenialBeforeRun"))


def _command(transcript: str, call_id: str) -> str:
    """Empty for another tool, and for a call that a fork has copied from its parent."""
    for row in lookup.rows_about(transcript, call_id):
        for block in tables(table(row.get("message")).get("content")):
            if block.get("type") == "tool_use" and block.get("id") == call_id:
                counts = block.get("name") in ("Bash", "PowerShell") and not forks.copied_from(row)
                return text(table(block.get("input")).get("command")) if counts else ""
    return ""


def in_rows(rows: list[dict[str, Any]], bookmark: Bookmark, turn_id: str) -> list[str]:
    """The refused commands that no step has reported."""
    found = []
    for row in filter(_was_refused, rows):
        if bookmark.position == 0 and row.get("promptId") != turn_id:
            continue  # The first reading of a transcript takes in its whole history.
        for block in tables(table(row.get("message")).get("content")):
            call_id = text(block.get("tool_use_id"))
            if call_id and not is_refusal(common.flatten(block.get("content"))):
                found.append(_command(bookmark.transcript, call_id))
    return [command for command in found if command]
