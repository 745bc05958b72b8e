"""Where pi's payloads and session files show what the user said, and took back."""

from __future__ import annotations

import sys
from typing import Any

from memory_harness.events import Event, JournalItem
from memory_harness.hosts import bridge, lookup
from memory_harness.hosts.words import (
    without_blocks,
)
from memory_harness.text import display
from memory_harness.text.fastjson import table, tables, text

_ANSWER = 600


def add_prompt(event: Event, payload: dict[str, Any]) -> None:
    typed = "" if payload.get("sender") == "extension" else _typed(event.prompt)
    bridge.add_prompt(event, typed, queued=bool(payload.get("queued")), delivered=True)


def _typed(prompt: str) -> str:
    """The prompt without the files that `pi @FILE` puts before the words."""
    return without_blocks(prompt, ("file",))


def moved_in_tree(payload: dict[str, Any]) -> list[JournalItem]:
    """`/tree` leaves one branch's prompts, and may return to those of another."""
    found = []
    for prompt in tables(payload.get("left")):
        found.append(
            JournalItem("rewound", _typed(text(prompt.get("text"))), bridge.turn_of(prompt))
        )
    for prompt in tables(payload.get("regained")):
        if typed := _typed(text(prompt.get("text"))):
            # The journal has it still, if its branch was left with a summary.
            found.append(JournalItem("rewound", "", bridge.turn_of(prompt)))
            found.append(JournalItem("prompt", typed))
            found.append(JournalItem("reply", display.clip(text(prompt.get("answer")), _ANSWER)))
    return found


def left_behind(transcript: str, parent_transcript: str) -> list[JournalItem]:
    """A fork from before the first answer has no file yet, and no prompt."""
    if not transcript:
        return []
    left = _turns(parent_transcript) - _turns(transcript)
    return [JournalItem("rewound", "", turn) for turn in sorted(left)]


def _turns(transcript: str) -> set[str]:
    rows = lookup.first_rows(transcript, b'"role":"user"', sys.maxsize)
    messages = (table(row.get("message")) for row in rows)
    return {str(message.get("timestamp")) for message in messages if message.get("role") == "user"}
