"""OpenCode's events and limits, as the script passes them on from either version."""

from __future__ import annotations

import os

from memory_harness.events import Window
from memory_harness.hosts import bridge
from memory_harness.hosts.opencode import tools
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memory_harness.events import Cache, Event, Host

# By version 1's names. version2.js has those of version 2.
EVENTS = {
    "session-start": "the first chat.message",
    "prompt": "chat.message",
    "subagent-start": "a subagent's chat.message",
    "pre-tool": "tool.execute.before",
    "pre-call": "tool.execute.before",
    "step": "tool.execute.after",
    "pre-compact": "experimental.session.compacting",
    "stop": "message.updated",
    "interrupt": "session.idle",
    "session-end": "dispose",
}
_ASSUMED_TRIGGER = 168_000
_MOST_OUTPUT = 32_000
_MOST_RESERVED = 20_000
_LEAST_BUFFER = 16_000
_BUFFER_PERCENT = 15


def _source(payload: dict[str, Any]) -> str:
    """`/new` is not announced. It shows as a fresh session beside others that are all idle.

    Version 2 names no others. They may be another terminal's, whose work is not this one's.
    """
    if payload.get("history"):
        return "resume"
    others = tables(payload.get("others"))
    return "clear" if others and not any(other.get("busy") for other in others) else "startup"


def _trigger_of_1(payload: dict[str, Any]) -> int:
    """The count at which the client compacts, or 0 if it does not know the model's limits."""
    limit = table(payload.get("limit"))
    reserved = payload.get("reserved")
    output = min(count(limit.get("output")), _MOST_OUTPUT) or _MOST_OUTPUT
    if count(limit.get("input")):
        kept = min(_MOST_RESERVED, output) if reserved is None else count(reserved)
        return max(limit["input"] - kept, 0)
    return max(count(limit.get("context")) - output, 0)


def _buffer_in_tokens(setting: object, size: int) -> int | None:
    """`compaction.buffer` is a count, or a share of the window such as "20%"."""
    if isinstance(setting, int):
        return count(setting)
    percent = text(setting).removesuffix("%")
    if not percent.replace(".", "", 1).isdecimal():
        return None
    return round(size * min(float(percent), 100) / 100)


def _trigger_of_2(payload: dict[str, Any]) -> int:
    """The same for version 2, which ignores a buffer that would leave no room."""
    limit = table(payload.get("limit"))
    sizes = (count(limit.get("input")), count(limit.get("context")))
    size = min(filter(None, sizes), default=0)
    buffer = _buffer_in_tokens(payload.get("buffer"), size)
    if buffer is not None and buffer < size:
        return size - buffer
    least = _LEAST_BUFFER if size >= 2 * _LEAST_BUFFER else 0
    return size - max(size * _BUFFER_PERCENT // 100, least)


class OpenCode(bridge.Bridged):
    name = "opencode"
    session_variable = "OPENCODE_SESSION_ID"  # On version 1, the script sets it.

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        event = bridge.event_from(self, kind, payload)
        if event is None:
            return None
        raw_calls = tables(payload.get("calls"))
        is_version_2 = payload.get("api") == 2
        known = tools.VERSION_2 if is_version_2 else tools.VERSION_1
        event.calls = [call for raw in raw_calls for call in tools.calls(raw, known, event.cwd)]
        event.background_agent = payload.get("background_agent") is True
        event.closes_unseen = is_version_2  # Its server outlives the terminals.
        event.planning = payload.get("agent") == "plan"
        event.model_window = _trigger_of_2(payload) if is_version_2 else _trigger_of_1(payload)
        if kind == "session-start":
            event.source = event.source or _source(payload)
            event.bundle_lost = event.source == "resume"  # It was never stored with the messages.
        elif kind == "prompt":
            from memory_harness.hosts.opencode import words

            words.add_prompt(event, payload, delivered=is_version_2)
        elif kind == "step":
            for raw in raw_calls:
                if raw.get("name") in ("todowrite", "question"):
                    from memory_harness.hosts.opencode import words

                    event.for_journal += words.in_call(raw)
        if payload.get("corrections") or payload.get("failed_commands"):
            from memory_harness.hosts.opencode import words

            words.add_earlier(event, payload)
        return event

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        """`hard_stop` stays 0: the only switch that defers makes an overflow end the turn."""
        if model_window < 1_000:
            return Window(_ASSUMED_TRIGGER, _ASSUMED_TRIGGER, "assumed")
        return Window(model_window, model_window, "the model's limit, less room for its answer")

    def commit_denial(self, root: str, pid: int) -> str:
        from memory_harness.hosts.opencode import deny_rules

        return deny_rules.commit_denial(root)

    def session_of_shell(self, variables: Mapping[str, str]) -> str:
        """On version 2 a subagent's shell has an id of its own, and the script says whose it is."""
        given = super().session_of_shell(variables)
        for pair in variables.get("MEMORY_HARNESS_SUBAGENTS", "").split():
            subagent, _, session = pair.partition("=")
            if subagent == given:
                return session
        return given

    def parent_of(self, event: Event) -> str:
        return event.forked_from

    def saves_session(self, event: Event) -> bool:
        return os.environ.get("OPENCODE_DB") != ":memory:"


HOST: Host = OpenCode()
