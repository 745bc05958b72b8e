"""What the hosts have in common in how they show the user's words."""

from __future__ import annotations

from typing import Any

from memory_harness.events import JournalItem
from memory_harness.text.fastjson import load_object, table, tables, text


def without_blocks(prompt: str, tags: tuple[str, ...]) -> str:
    """Drop the blocks that a host puts before or after a prompt. One within it is the user's."""
    before = None
    prompt = prompt.strip()
    while prompt != before:
        before = prompt
        for tag in tags:
            if prompt.startswith((f"<{tag}>", f"<{tag} ")) and f"</{tag}>" in prompt:
                prompt = prompt.partition(f"</{tag}>")[2].strip()
            elif prompt.endswith(f"</{tag}>") and f"\n<{tag}>" in prompt:
                prompt = prompt.rpartition(f"\n<{tag}>")[0].strip()
    return prompt


def without_quoted_files(prompt: str) -> str:
    """Gemini CLI and Qwen Code put the files that `@` names after the words."""
    return prompt.partition("--- Content from referenced files ---")[0].strip()


def reworded(typed: str, sent: str, turn_id: str) -> list[JournalItem]:
    """Another hook may change a prompt after ours. If it only adds, the user's words stand."""
    if typed.strip() in sent:
        return []
    if sent.strip():
        return [JournalItem("reworded", sent, turn_id)]
    return [JournalItem("rewound", "", turn_id)]


def todo_list(items: object, key: str) -> list[JournalItem]:
    """The open items of a whole list. Each item has a status, and its words under `key`."""
    if not isinstance(items, list):
        return []
    waiting = (i for i in tables(items) if i.get("status") not in ("completed", "cancelled"))
    lines = (" ".join(text(item.get(key)).split()) for item in waiting)
    return [JournalItem("todos", "\n".join(lines))]


def as_object(result: object) -> dict[str, Any]:
    """The JSON object in a tool's result, which may have come as text, or wrapped in some."""
    _, brace, rest = text(result).partition("{")
    return table(result) or load_object((brace + rest).encode("utf-8", "replace")) or {}
