"""What Copilot CLI's events.jsonl says and its payloads do not."""

from __future__ import annotations

import os
import time

from memory_harness.events import Heard, Usage
from memory_harness.hosts import common
from memory_harness.text.fastjson import count, table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from memory_harness.events import Bookmark

START_SECONDS = 15
_LAG_SECONDS = 0.5
_TAIL = 256 * 1024
_BY_RULE = "Permission to run this tool was denied"
_BEGINNINGS = ("session.start", "session.resume")


def of_kinds(file: common.Transcript, *kinds: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The main agent's rows of these kinds, newest first. Subagents write to the same file."""
    for row in file.rows(*(f'"{kind}"'.encode() for kind in kinds)):
        if row.get("type") in kinds and not row.get("agentId"):
            yield row["type"], table(row.get("data"))


def turn_id(payload: dict[str, Any]) -> str:
    """The time in a prompt's payload, which the transcript repeats. It has no other id."""
    timestamp = payload.get("timestamp")
    return str(timestamp) if type(timestamp) is int and 0 < timestamp < 10**15 else ""


def _wait(is_over: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not is_over() and time.monotonic() < deadline:
        time.sleep(0.02)


def catch_up(path: str, timestamp: object) -> None:
    """Rows are written in batches, so wait for the one that reports the present hook."""
    if path and isinstance(timestamp, int):
        start = max(os.path.getsize(path) - _TAIL, 0) if os.path.isfile(path) else 0
        cue = b'"timestamp":%d' % timestamp
        _wait(lambda: any(common.Transcript(path, start).rows(cue)), _LAG_SECONDS)


def let_session_start(path: str) -> None:
    """The first prompt's hooks run beside the start's. Ours have to come second."""

    def has_started() -> bool:
        for kind, data in of_kinds(
            common.Transcript(path, 0), "hook.start", "hook.end", "user.message"
        ):
            if kind == "user.message" or data.get("hookType") == "sessionStart":
                return kind != "hook.start"
        return True

    _wait(has_started, START_SECONDS)


def usage(path: str, position: int) -> Usage:
    found = Usage()
    file = common.Transcript(path, position)
    for kind, data in of_kinds(file, "session.usage_record", "session.compaction_complete"):
        reported = table(data.get("usage"))
        if kind == "session.compaction_complete" and data.get("success"):
            found.compacted = True
            break
        if found.tokens is None and reported.get("interactionType") == "conversation-agent":
            sent = count(reported.get("inputTokens"))
            found.tokens = sent and sent + count(reported.get("outputTokens"))
            found.model = text(reported.get("model"))[:100]
            found.model_window = count(reported.get("maxPromptTokens"))
    found.position = file.position
    return found


def last_message(path: str) -> str:
    rows = of_kinds(common.Transcript(path, 0), "assistant.message", "user.message")
    kind, data = next(rows, ("", {}))
    return text(data.get("content")) if kind == "assistant.message" else ""


def is_a_hooks_reason(path: str, prompt: str) -> bool:
    """A stop hook's reason comes back as a prompt, with nothing to tell it from the user's."""
    for kind, data in of_kinds(common.Transcript(path, 0), "hook.end", "user.message"):
        if kind == "user.message":
            break
        reason = text(table(data.get("output")).get("reason"))
        if data.get("hookType") == "agentStop" and reason.strip() == prompt.strip():
            return True
    return False


def has_running_agent(path: str) -> bool:
    """One that was started since the client was."""
    kinds = ("subagent.started", "subagent.completed", "subagent.failed", *_BEGINNINGS)
    ended = set()
    for row in common.Transcript(path, 0).rows(*(f'"{kind}"'.encode() for kind in kinds)):
        kind = row.get("type")
        agent = text(row.get("agentId"))
        if kind in _BEGINNINGS and not agent:
            break
        if kind == "subagent.started" and agent not in ended:
            return True
        if kind in kinds:
            ended.add(agent)
    return False


def is_planning(path: str) -> bool:
    for kind, data in of_kinds(common.Transcript(path, 0), "session.mode_changed", *_BEGINNINGS):
        return kind == "session.mode_changed" and data.get("newMode") == "plan"
    return False


def scheduled(path: str) -> list[str]:
    """The prompts of /every and /after."""
    rows = of_kinds(common.Transcript(path, 0), "session.schedule_created")
    return [text(data.get("prompt")) for _, data in rows]


def _is_refusal(row: dict[str, Any]) -> bool:
    """In 1.0.102, Esc at the prompt cancels the request, and a deny rule makes none."""
    data = table(row.get("data"))
    if row.get("type") == "permission.completed":
        return text(table(data.get("result")).get("kind")).startswith(("denied", "cancelled"))
    error = text(table(data.get("error")).get("message"))
    return row.get("type") == "tool.execution_complete" and error.startswith(_BY_RULE)


def _call(path: str, call_id: str) -> dict[str, Any]:
    for row in common.Transcript(path, 0).rows(call_id.encode("utf-8", "replace")):
        data = table(row.get("data"))
        if row.get("type") == "tool.execution_start" and data.get("toolCallId") == call_id:
            return data
    return {}


def _command(call: dict[str, Any]) -> str:
    is_shell = call.get("toolName") == "bash"
    return text(table(call.get("arguments")).get("command")) if is_shell else ""


def refusals(bookmark: Bookmark) -> dict[str, str]:
    """The calls that the user or a rule kept from running, by id, with what the user typed.

    No hook is told of them. A subagent's are among them.
    """
    found: dict[str, str] = {}
    for row in common.rows_since(bookmark, b'"permission.completed"', _BY_RULE.encode()):
        data = table(row.get("data"))
        call_id = text(data.get("toolCallId"))
        result = table(data.get("result"))
        if call_id and _is_refusal(row):
            is_users = data.get("decisionSource") == "human_response"
            found.setdefault(call_id, text(result.get("feedback")) if is_users else "")
    return found


def declined(path: str, refused: dict[str, str]) -> list[str]:
    commands = (_command(_call(path, call_id)) for call_id in refused)
    return [command for command in commands if command]


def typed_on_rejections(path: str, refused: dict[str, str]) -> list[Heard]:
    found = []
    for call_id, typed in refused.items():
        if typed:
            call = _call(path, call_id)
            target = _command(call) or text(table(call.get("arguments")).get("path"))
            found.append(
                Heard("rejection", typed, f"{text(call.get('toolName'))} {target}".strip())
            )
    return found


def parent(path: str, session: str) -> str:
    """Only a notice names it: `Forked from "NAME" (PARENT) as "NAME (fork)" (SESSION).`"""
    for _, data in of_kinds(common.Transcript(path, 0), "session.info"):
        notice = text(data.get("message"))
        is_a_forks = data.get("infoType") == "fork" and notice.startswith("Forked from ")
        if is_a_forks and session in notice:
            words = (word.strip("().") for word in notice.split())
            return next((word for word in words if common.is_uuid(word) and word != session), "")
    return ""
