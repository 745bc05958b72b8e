"""What every step reads of Copilot CLI's events.jsonl."""

from __future__ import annotations

from memory_harness.events import Usage
from memory_harness.hosts.transcripts import Transcript
from memory_harness.text.fastjson import count, table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

START_SECONDS = 15  # The first prompt's hook waits this long for that of the start.
_BY_RULE = "Permission to run this tool was denied"
REFUSAL_CUES = (b'"permission.completed"', _BY_RULE.encode())


def of_kinds(file: Transcript, *kinds: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The main agent's rows of these kinds, newest first. Subagents write to the same file."""
    for row in file.rows(*(f'"{kind}"'.encode() for kind in kinds)):
        if row.get("type") in kinds and not row.get("agentId"):
            yield row["type"], table(row.get("data"))


def usage(path: str, position: int) -> Usage:
    found = Usage()
    file = Transcript(path, position)
    for kind, data in of_kinds(file, "session.usage_record", "session.compaction_complete"):
        reported = table(data.get("usage"))
        if kind == "session.compaction_complete" and data.get("success"):
            found.compacted = True
            break
        if found.tokens is None and reported.get("interactionType") == "conversation-agent":
            sent = count(reported.get("inputTokens"))
            found.tokens = sent + count(reported.get("outputTokens")) if sent else 0
            found.model = text(reported.get("model"))[:100]
            found.model_window = count(reported.get("maxPromptTokens"))
    found.position = file.position
    return found


def is_refusal(row: dict[str, Any]) -> bool:
    """In 1.0.102, Esc at the prompt cancels the request, and a deny rule makes none."""
    data = table(row.get("data"))
    if row.get("type") == "permission.completed":
        return text(table(data.get("result")).get("kind")).startswith(("denied", "cancelled"))
    error = text(table(data.get("error")).get("message"))
    return row.get("type") == "tool.execution_complete" and error.startswith(_BY_RULE)
