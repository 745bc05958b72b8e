"""What the hosts that load a script have in common: the payloads and replies of bridge.js.

Users commit the script, so hooks of any later release have to understand these fields.
"""

from __future__ import annotations

from memory_harness.events import Call, Heard, Host, Usage
from memory_harness.hosts import common
from memory_harness.text.fastjson import count, table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Bookmark, CallKind, Event, Reply


def event_from(host: Host, kind: str, payload: dict[str, Any]) -> Event | None:
    event = common.event_from(host, kind, payload)
    if event:
        event.message = text(payload.get("message"))
        event.turn_id = turn_of(payload)
        event.forked_from = common.usable_path(payload.get("forked_from"))
        if isinstance(payload.get("tokens"), int):
            event.usage.tokens = count(payload["tokens"])
    return event


def turn_of(message: dict[str, Any]) -> str:
    """The scripts name a prompt by the time of its message, which a fork's copy keeps."""
    return text(message.get("turn"))[:100]


def prompted(event: Event, typed: str, *, queued: bool, delivered: bool = False) -> None:
    """`typed` is the user's own part of the prompt, and `queued` says that a turn is under way."""
    event.human = bool(typed or not event.prompt) and not queued
    if typed:
        event.heard = [Heard("queued" if queued and not delivered else "prompt", typed)]


def call_from(raw: dict[str, Any], kinds: dict[str, CallKind]) -> Call:
    """A tool that is not among the `kinds` comes from an extension, and may do anything."""
    name = text(raw.get("name"))
    given = table(raw.get("input"))
    call = Call(kinds.get(name, "external"), text(raw.get("id"))[:100])
    call.command = text(given.get("command")) if call.kind == "shell" else ""
    call.request = common.request_of(name, given)
    call.result = text(raw.get("result"))
    return call


class Bridged(Host):
    """The part of a `Host` that follows from there being a script between it and the hooks."""

    limit = 20_000  # Neither client sets one. This is room for a bundle and what is recalled.
    shell_variable = ""
    bundle_at_start = announces_compaction = True
    asks_user = keeps_plan = False

    def reply(self, event: Event, reply: Reply) -> str:
        fields = {"context": "\n\n".join(reply.context), "refusal": reply.refusal}
        return common.encode({key: said for key, said in fields.items() if said}, reply.notices)

    def shows_notices(self, event: Event) -> bool:
        return event.kind != "session-end"

    def size(self, content: str) -> int:
        return len(content)

    def usage(self, transcript: str, position: int) -> Usage:
        return Usage()

    def measure(self, event: Event, bookmark: Bookmark) -> None:
        """The count came with the payload."""

    def caps_turns(self, event: Event) -> bool:
        return False

    def has_journal_hook(self, root: str) -> bool:
        return False

    def offer_command(self, folder: str) -> bool:
        return False
