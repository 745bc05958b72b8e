"""The commands that the user, or a policy, kept Gemini CLI from running. No hook is told."""

from __future__ import annotations

from memory_harness.hosts import common
from memory_harness.text.fastjson import table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from memory_harness.events import Bookmark

# As of 0.72.0. Esc while a command runs gives another reason.
_REFUSALS = (
    "[Operation Cancelled] Reason: User denied execution",
    "Tool execution denied by policy",
)
_CUES = tuple(refusal.encode() for refusal in _REFUSALS)


def _refused(rows: Iterable[dict[str, Any]]) -> list[tuple[str, str]]:
    """Each call's id and command."""
    found = []
    for call in (call for row in rows for call in tables(row.get("toolCalls"))):
        answers = (table(part.get("functionResponse")) for part in tables(call.get("result")))
        errors = (text(table(answer.get("response")).get("error")) for answer in answers)
        is_shell = call.get("name") == "run_shell_command"
        if is_shell and any(error.startswith(_REFUSALS) for error in errors):
            found.append((text(call.get("id")), text(table(call.get("args")).get("command"))))
    return found


def since(bookmark: Bookmark) -> list[str]:
    """A message is written again, whole, whenever a part changes. Only its first writing counts."""
    new = _refused(common.rows_since(bookmark, *_CUES))
    if not new:
        return []
    ever = _refused(common.Transcript(bookmark.transcript, 0).rows(*_CUES))
    first_seen = (call for call in dict.fromkeys(new) if new.count(call) == ever.count(call))
    return [command for _, command in first_seen if command]
