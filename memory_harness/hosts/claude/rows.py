"""What every step reads of Claude Code's transcript: the usage, and whether there is more."""

from __future__ import annotations

from memory_harness.events import Usage
from memory_harness.hosts.transcripts import Transcript, has_cue
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Bookmark

REJECTED = "The user doesn't want to proceed with this tool use."
SUBAGENT_REJECTED = "Permission for this tool use was denied."
PROMPT_CUES = (b'"promptSource"', b'"role":"user","content":"')  # Older clients lack the first.
_START_CUES = (*PROMPT_CUES, b'"compact_boundary"')
_DECISION_CUES = (b'"planContent"', b'"popAll"', REJECTED.encode(), SUBAGENT_REJECTED.encode())
# The result of nearly every call has this field, so it is no cue by itself.
_PERMISSION = b'"permissionDecision"'
_REFUSAL_CUES = (b'"reject"', b'"toolDenialByPerson"')
_BY_SETTINGS = b'"permissionDecision":{"decision":"accept","source":"config"'
_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def usage(transcript: str, position: int) -> Usage:
    found = Usage()
    file = Transcript(transcript, position)
    for row in file.rows(b'"usage"', b'"compact_boundary"'):
        message = table(row.get("message"))
        if row.get("isSidechain") or row.get("isApiErrorMessage"):
            continue
        if is_boundary(row):
            found.compacted = True
            break
        if row.get("type") == "assistant" and message.get("model") != "<synthetic>":
            found.tokens = _tokens(table(message.get("usage")))
            found.calls = [text(block.get("id")) for block in tables(message.get("content"))]
            found.model = text(row.get("requestedModel") or message.get("model"))[:100]
            break
    found.position = file.position
    return found


def _tokens(reported: dict[str, Any]) -> int:
    # With iterations, the top level is their sum, and the client goes by the last.
    if iterations := tables(reported.get("iterations")):
        reported = iterations[-1]
    sent = sum(count(reported.get(key)) for key in _INPUT_TOKENS)
    return sent + count(reported.get("output_tokens")) if sent else 0


def news(bookmark: Bookmark) -> tuple[bool, bool]:
    """Whether a new row may begin a turn or a cycle, and whether one may show a user's decision."""
    has_start = has_decision = False
    for line in Transcript(bookmark.transcript, bookmark.position).lines():
        has_start = has_start or has_cue(line, _START_CUES)
        has_decision = has_decision or _may_show_decision(line)
    return has_start, has_decision


def _may_show_decision(line: bytes) -> bool:
    if has_cue(line, _DECISION_CUES):
        return True
    if _PERMISSION not in line:
        return False
    # Words that the user typed with an approval are in a text block.
    return has_cue(line, _REFUSAL_CUES) or (b'"text"' in line and _BY_SETTINGS not in line)


def starts_and_decisions(bookmark: Bookmark) -> list[dict[str, Any]]:
    """The main agent's new rows that may be either, oldest first."""
    file = Transcript(bookmark.transcript, bookmark.position, bookmark.until)
    rows = file.rows(*_START_CUES, *_DECISION_CUES, _PERMISSION)
    return [row for row in rows if not row.get("isSidechain")][::-1]


def is_boundary(row: dict[str, Any]) -> bool:
    return row.get("subtype") == "compact_boundary"


def is_prompt_row(row: dict[str, Any]) -> bool:
    """Whether it begins a turn, and is not a tool's result or the client's own text."""
    if row.get("type") != "user" or row.get("isMeta") or row.get("isCompactSummary"):
        return False
    return "promptSource" in row or isinstance(table(row.get("message")).get("content"), str)
