"""The events around a turn of Copilot CLI, whose payloads say little. Its transcript has more."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import Any

from memory_harness.events import Event, JournalItem
from memory_harness.hosts.copilot.rows import START_SECONDS, of_kinds
from memory_harness.hosts.transcripts import Transcript
from memory_harness.text.fastjson import table, text

_MACHINE_OPENINGS = (
    "<system_notification>",
    "You have not yet marked the task as complete using the task_complete tool.",  # Autopilot.
)
_LAG_SECONDS = 0.5
_TAIL = 256 * 1024
_BEGINNINGS = ("session.start", "session.resume")


def add_fields(event: Event, payload: dict[str, Any]) -> Event | None:
    """The event with what the transcript adds to it, or None if it is to be passed over."""
    path = event.transcript
    if event.kind == "session-start":
        if event.source == "new":
            event.source = "startup"
        event.bundle_lost = event.source == "resume"  # This context replaces the last start's.
        # The code that runs is in a folder named for its version, which an update can make newer
        # than that of the binary.
        event.client_version = os.path.basename(os.environ.get("COPILOT_CLI_RESOLVED_DIST_DIR", ""))
    elif event.kind == "prompt":
        event.planning = is_planning(path, payload)
        _let_session_start(path)
        is_clients_own = event.prompt.lstrip().startswith(_MACHINE_OPENINGS)
        event.human = not (is_clients_own or _is_a_hooks_reason(path, event.prompt))
        event.turn_id = turn_id(payload)
        if event.human:
            event.for_journal = [JournalItem("prompt", event.prompt)]
    elif event.kind == "pre-compact":
        event.for_journal = [JournalItem("compact", text(payload.get("customInstructions")))]
    elif event.kind == "stop":
        event.planning = is_planning(path, payload)
        event.message = _last_message(path)
        event.scheduled = _scheduled(path)
        event.background_agent = _has_running_agent(path)
    elif (event.kind, event.source) == ("session-end", "complete") and _has_running_agent(path):
        # With -p this follows each turn, even one that an agent's result will continue.
        return None
    return event


def turn_id(payload: dict[str, Any]) -> str:
    """The time in a prompt's payload, which the transcript repeats. It has no other id."""
    timestamp = payload.get("timestamp")
    return str(timestamp) if type(timestamp) is int and 0 < timestamp < 10**15 else ""


def _wait(is_over: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not is_over() and time.monotonic() < deadline:
        time.sleep(0.02)


def _catch_up(path: str, timestamp: object) -> None:
    """Rows are written in batches, so wait for the one that reports the present hook."""
    if path and isinstance(timestamp, int):
        start = max(os.path.getsize(path) - _TAIL, 0) if os.path.isfile(path) else 0
        cue = b'"timestamp":%d' % timestamp
        _wait(lambda: any(Transcript(path, start).rows(cue)), _LAG_SECONDS)


def _let_session_start(path: str) -> None:
    """The first prompt's hooks run beside the start's. Ours have to come second."""

    def has_started() -> bool:
        for kind, data in of_kinds(Transcript(path), "hook.start", "hook.end", "user.message"):
            if kind == "user.message" or data.get("hookType") == "sessionStart":
                return kind != "hook.start"
        return True

    _wait(has_started, START_SECONDS)


def _last_message(path: str) -> str:
    rows = of_kinds(Transcript(path), "assistant.message", "user.message")
    kind, data = next(rows, ("", {}))
    return text(data.get("content")) if kind == "assistant.message" else ""


def _is_a_hooks_reason(path: str, prompt: str) -> bool:
    """A stop hook's reason comes back as a prompt, with nothing to tell it from the user's."""
    for kind, data in of_kinds(Transcript(path), "hook.end", "user.message"):
        if kind == "user.message":
            break
        reason = text(table(data.get("output")).get("reason"))
        if data.get("hookType") == "agentStop" and reason.strip() == prompt.strip():
            return True
    return False


def _has_running_agent(path: str) -> bool:
    """Only an agent that was started since the client was can still be running."""
    kinds = ("subagent.started", "subagent.completed", "subagent.failed", *_BEGINNINGS)
    ended = set()
    for row in Transcript(path).rows(*(f'"{kind}"'.encode() for kind in kinds)):
        kind = row.get("type")
        agent = text(row.get("agentId"))
        if kind in _BEGINNINGS and not agent:
            break
        if kind == "subagent.started" and agent not in ended:
            return True
        if kind in kinds:
            ended.add(agent)
    return False


def is_planning(path: str, payload: dict[str, Any]) -> bool:
    _catch_up(path, payload.get("timestamp"))
    for kind, data in of_kinds(Transcript(path), "session.mode_changed", *_BEGINNINGS):
        return kind == "session.mode_changed" and data.get("newMode") == "plan"
    return False


def _scheduled(path: str) -> list[str]:
    """The prompts of /every and /after."""
    rows = of_kinds(Transcript(path), "session.schedule_created")
    return [text(data.get("prompt")) for _, data in rows]
