"""The fields of Claude Code's payloads that only a start, a prompt, a stop and the like have."""

from __future__ import annotations

import os

from memory_harness.events import Event
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False  # The status line loads this module, at every refresh.
if TYPE_CHECKING:
    from typing import Any


def add_fields(event: Event, payload: dict[str, Any]) -> None:
    event.human = not event.prompt.lstrip().startswith("<task-notification>")
    event.message = text(payload.get("last_assistant_message"))
    event.tokens = count(payload.get("context_tokens"))
    event.background_agent = any(map(_is_running_agent, tables(payload.get("background_tasks"))))
    if event.kind == "statusline":
        context = table(payload.get("context_window"))
        event.model = text(table(payload.get("model")).get("id"))[:100]
        event.tokens = count(context.get("total_input_tokens"))
        event.percent = count(context.get("used_percentage"))
    elif event.kind == "session-start":
        event.client_version = _client_version()
    elif event.kind == "stop":
        event.scheduled = [text(job.get("prompt")) for job in tables(payload.get("session_crons"))]
    elif event.kind in ("prompt", "pre-compact"):
        from memory_harness.hosts.claude import words

        event.for_journal = words.in_payload(event.kind, payload)


def _client_version() -> str:
    """2.1.358 gives its hooks AI_AGENT=claude-code_2-1-358_harness."""
    client, _, rest = os.environ.get("AI_AGENT", "").partition("_")
    return rest.partition("_")[0].replace("-", ".") if client == "claude-code" else ""


def _is_running_agent(task: dict[str, Any]) -> bool:
    is_agent = task.get("type") not in ("shell", "monitor")
    return is_agent and task.get("status") in ("running", "pending")
