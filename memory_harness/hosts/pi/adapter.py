"""pi's tools, reasons and window, as extension.js passes them on."""

from __future__ import annotations

import os

from memory_harness.events import JournalItem, Window
from memory_harness.hosts import bridge, common
from memory_harness.hosts.pi import paths
from memory_harness.system import platform
from memory_harness.text.fastjson import count, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Cache, Call, Event, Host, Reply

EVENTS = {
    "session-start": "session_start",
    "prompt": "message_start",
    "pre-tool": "tool_call",
    "pre-call": "tool_call",
    "step": "turn_end",
    "pre-compact": "session_before_compact",
    "stop": "agent_before_settle",
    "interrupt": "agent_settled",
    "session-end": "session_shutdown",
}
EDIT_TOOLS = ("write", "edit")
_TOOLS = common.Tools(
    {
        **dict.fromkeys(EDIT_TOOLS, "edit"),
        **dict.fromkeys(("bash", "powershell"), "shell"),
        **dict.fromkeys(("grep", "find", "ls"), "other"),
        "read": "read",
    }
)
_ASSUMED_WINDOW = 200_000
_RESERVE = 16_384
_ROOM_TO_ANSWER = 4_000


def user_folder() -> str:
    return platform.expand(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")


def _call(raw: dict[str, Any], cwd: str, client_version: str) -> Call:
    call = bridge.call_from(raw, _TOOLS, cwd)
    given = table(raw.get("input"))
    if call.kind in ("edit", "read"):
        path = paths.meant(text(given.get("path")), cwd, text(raw.get("name")), client_version)
        call.paths = [path] if path else []
    edits = tables(given.get("edits"))
    call.added = text(given.get("content")) or "\n".join(text(e.get("newText")) for e in edits)
    call.removed = "\n".join(text(edit.get("oldText")) for edit in edits)
    call.failed = bool(raw.get("failed"))
    call.ran = raw.get("ran") is not False
    if call.kind == "shell":
        code = call.result[-40:].partition("Command exited with code ")[2]
        if not call.failed:
            call.exit_code = 0
        elif code.isdecimal():
            call.exit_code = int(code)
    return call


def _source(kind: str, reason: str, *, history: bool) -> str:
    if kind == "pre-compact":
        # A refusal on overflow ends the turn with no answer, so an unknown reason counts as that.
        return {"manual": "manual", "threshold": "auto"}.get(reason, "overflow")
    is_continued = reason == "startup" and history  # That is how `--continue` is reported.
    if kind == "session-start" and (reason in ("reload", "tree") or is_continued):
        return "resume"
    return "clear" if reason == "new" else reason


def _reserve(model: str, root: str) -> tuple[int, str]:
    """The project's settings go over the user's, and a model's own value over the general one."""
    places = (f"{root}/.pi/settings.json", f"{user_folder()}/settings.json")
    general = [(table(common.read_settings(path).get("compaction")), path) for path in places]
    own = [(table(table(found.get("modelOverrides")).get(model)), path) for found, path in general]
    for found, path in own + general:
        if type(found.get("reserveTokens")) is int:
            return count(found["reserveTokens"]), path
    return _RESERVE, ""


class Pi(bridge.Bridged):
    name = "pi"
    session_variable = "PI_SESSION_ID"
    blocks_compaction = reports_every_call = True

    def parse(self, kind: str, payload: dict[str, Any]) -> Event | None:
        event = bridge.event_from(self, kind, payload)
        if event is None:
            return None
        event.source = _source(kind, event.source, history=bool(payload.get("history")))
        event.model_window = count(payload.get("window"))
        event.unsaved = bool(payload.get("unsaved"))
        version = text(payload.get("client_version"))
        event.calls = [_call(raw, event.cwd, version) for raw in tables(payload.get("calls"))]
        if isinstance(counted := payload.get("counted"), list):
            event.usage.calls = [text(call_id)[:100] for call_id in counted]
        if kind == "prompt":
            from memory_harness.hosts.pi import words

            words.add_prompt(event, payload)
        elif kind == "session-start":
            from memory_harness.hosts.pi import words

            event.for_journal = words.moved_in_tree(payload)
            event.bundle_lost = bool(payload.get("bundle_lost"))
            event.bundle_held = {
                name: text(digest) for name, digest in table(payload.get("held")).items()
            }
        elif kind == "pre-compact" and event.prompt:
            event.for_journal = [JournalItem("compact", event.prompt)]
        return event

    def reply(self, event: Event, reply: Reply) -> str:
        if event.kind == "pre-compact" and event.source == "manual" and reply.refusal:
            reply.tell_user(reply.refusal)  # The client says only that it was cancelled.
        return super().reply(event, reply)

    def fields(self, reply: Reply) -> dict[str, Any]:
        """The digests are stored with the message, so a fork has those of the bundle it copied."""
        return super().fields(reply) | {"held": reply.bundle_held}

    def window(self, model: str, model_window: int, root: str, cached: Cache) -> Window:
        known = model_window >= 1_000
        size = model_window if known else _ASSUMED_WINDOW
        reserve, path = _reserve(model, root)
        trigger = max(size - reserve, 1_000)
        if reserve > _RESERVE:  # The threshold is a share of the size, and has to come first.
            window = Window(min(trigger + _RESERVE, size), trigger, f"reserveTokens in {path}")
        else:
            window = Window(size, trigger, "the client" if known else "assumed")
        window.hard_stop = size - _ROOM_TO_ANSWER if known else 0
        return window

    def parent_of(self, event: Event) -> str:
        """The client names the parent's file. An extension can also give a new session one."""
        if not event.forked_from or event.source == "clear":
            return ""
        from memory_harness.hosts import lookup

        return text(lookup.first_row(event.forked_from).get("id"))

    def left_behind(self, event: Event, parent_transcript: str) -> list[JournalItem] | None:
        from memory_harness.hosts.pi import words

        return words.left_behind(event.transcript, parent_transcript)


HOST: Host = Pi()
