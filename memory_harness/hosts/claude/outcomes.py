"""Whether a command really passed, which only Claude Code's transcript says for certain.

A step has just the text that the model is shown. A refusal has many wordings, and an exit code of 1
from `grep` or `diff` is shown as a success.
"""

from __future__ import annotations

from typing import Any

from memory_harness.events import Call, Event
from memory_harness.hosts import lookup
from memory_harness.text.fastjson import table, tables


def _transcript(event: Event) -> str:
    if not event.subagent:
        return event.transcript
    return f"{event.transcript.removesuffix('.jsonl')}/subagents/agent-{event.subagent_id}.jsonl"


def hid_failure(event: Event, call: Call) -> bool:
    def result_in(row: lookup.Row) -> dict[str, Any]:
        blocks = tables(table(row.get("message")).get("content"))
        return next((block for block in blocks if block.get("tool_use_id") == call.id), {})

    row = lookup.awaited(_transcript(event), call.id, lambda row: bool(result_in(row)))
    was_excused = table(row.get("toolUseResult")).get("returnCodeInterpretation")
    return bool(result_in(row).get("is_error") or was_excused)
