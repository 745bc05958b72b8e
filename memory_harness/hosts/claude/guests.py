"""Cursor and Copilot CLI, which also run the hooks in .claude/settings.json.

Their tool names, loop flags and reply forms differ, so they get the bundle and nothing that could
deny a tool or repeat a turn. Cursor's part is built from its documentation alone.
"""

from __future__ import annotations

from typing import Any

from memory_harness.events import Event, Host
from memory_harness.hosts import common
from memory_harness.hosts.copilot import adapter as copilot


def parse(host: Host, kind: str, payload: dict[str, Any]) -> Event | None:
    if kind not in ("session-start", "session-end"):
        return None
    is_cursor = "cursor_version" in payload or "conversation_id" in payload
    if not is_cursor and copilot.runs_own_hooks():
        return None
    cwd = payload.get("cwd")
    roots = payload.get("workspace_roots")
    if not cwd and isinstance(roots, list) and roots:
        cwd = roots[0]
    fields = {
        "session_id": payload.get("conversation_id") or payload.get("session_id"),
        "cwd": cwd,
    }
    event = common.event_from(host, kind, fields)
    if event:
        event.dialect = "additional_context" if is_cursor else "additionalContext"
    return event
