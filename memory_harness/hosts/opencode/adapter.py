"""OpenCode's tools, prompts and limits, as plugin.js passes them on."""

from __future__ import annotations

import os

from memory_harness.events import Window
from memory_harness.hosts import bridge, common
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Cache, Call, Event, Host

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
EDIT_TOOLS = ("write", "edit", "apply_patch")
_TOOLS = common.Tools(
    {
        **dict.fromkeys(EDIT_TOOLS, "edit"),
        **dict.fromkeys(("glob", "grep", "list", "lsp", "webfetch", "websearch", "skill"), "other"),
        **dict.fromkeys(("task", "todowrite", "question", "plan_enter", "plan_exit"), "other"),
        "invalid": "other",
        "bash": "shell",
        "read": "read",
    },
    path=("filePath",),
    added=("content", "newString"),
    removed=("oldString",),
    folder=("workdir",),
)
_ASSUMED_TRIGGER = 168_000
_MOST_OUTPUT = 32_000
_MOST_RESERVED = 20_000


def _calls(raw: dict[str, Any], cwd: str) -> list[Call]:
    """A tool that fails is never reported, but a command that does is."""
    call = bridge.call_from(raw, _TOOLS, cwd)
    given = table(raw.get("input"))
    if raw.get("name") == "apply_patch":
        from memory_harness.hosts import patches

        edits = patches.edits(text(given.get("patchText")), cwd)
        if edits:
            edits[0].request = call.request
            edits[0].result = call.result
        return edits
    if call.kind == "external":  # An MCP tool is named SERVER_TOOL.
        call.tools += common.mcp_names(call.tools[0], "_")
    if call.kind == "shell" and "details" in raw:
        code = table(raw["details"]).get("exit")  # None after a timeout or an abort.
        call.exit_code = code if isinstance(code, int) else None
        call.failed = code != 0
    return [call]


def _source(payload: dict[str, Any]) -> str:
    """`/new` is not announced. It shows as a fresh session beside others that are all idle."""
    if payload.get("history"):
        return "resume"
    others = tables(payload.get("others"))
    return "clear" if others and not any(other.get("busy") for other in others) else "startup"


def _trigger(payload: dict[str, Any]) -> int:
    """The count at which the client compacts, or 0 if it does not know the model's limits."""
    limit = table(payload.get("limit"))
    reserved = payload.get("reserved")
    output = min(count(limit.get("output")), _MOST_OUTPUT) or _MOST_OUTPUT
    if count(limit.get("input")):
        kept = min(_MOST_RESERVED, output) if reserved is None else count(reserved)
        return max(limit["input"] - kept, 0)
    return max(count(limit.get("context")) - output, 0)


class OpenCode(bridge.Bridged):
    name = "opencode"
    session_variable = "OPENCODE_SESSION_ID"  # plugin.js sets it.

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        event = bridge.event_from(self, kind, payload)
        if event is None:
            return None
        raw_calls = tables(payload.get("calls"))
        event.calls = [call for raw in raw_calls for call in _calls(raw, event.cwd)]
        event.planning = payload.get("agent") == "plan"
        event.model_window = _trigger(payload)
        if kind == "session-start":
            event.source = event.source or _source(payload)
            event.bundle_lost = event.source == "resume"  # It was never stored with the messages.
        elif kind == "prompt":
            from memory_harness.hosts.opencode import words

            words.add_prompt(event, payload)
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

    def parent_of(self, event: Event) -> str:
        return event.forked_from

    def saves_session(self, event: Event) -> bool:
        return os.environ.get("OPENCODE_DB") != ":memory:"


HOST: Host = OpenCode()
