"""What the hosts that load a script have in common: the payloads and replies of bridge.js.

Users commit the script, so hooks of any later release have to understand these fields.
"""

from __future__ import annotations

from memory_harness.events import Host, JournalItem
from memory_harness.hosts import common
from memory_harness.text.fastjson import count, table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Call, Event, Reply


def event_from(host: Host, kind: str, payload: dict[str, Any]) -> Event | None:
    event = common.event_from(host, kind, payload)
    if event:
        event.message = text(payload.get("message"))
        event.turn_id = turn_of(payload)
        event.client_version = text(payload.get("client_version"))
        event.forked_from = common.usable_path(payload.get("forked_from"))
        if isinstance(payload.get("tokens"), int):
            event.usage.tokens = count(payload["tokens"])
    return event


def turn_of(message: dict[str, Any]) -> str:
    """The scripts name a prompt by the time of its message, which a fork's copy keeps."""
    return text(message.get("turn"))[:100]


def add_prompt(event: Event, typed: str, *, queued: bool, delivered: bool = False) -> None:
    """`typed` is the user's own part of the prompt, and `queued` says that a turn is under way."""
    is_machine_text = bool(event.prompt) and not typed
    event.human = not (is_machine_text or queued)
    if typed:
        event.for_journal = [JournalItem("queued" if queued and not delivered else "prompt", typed)]


def call_from(raw: dict[str, Any], tools: common.Tools, cwd: str) -> Call:
    """A tool that is not listed comes from an extension, and may do anything."""
    call = tools.call(text(raw.get("name")), table(raw.get("input")), cwd, is_external=True)
    call.id = text(raw.get("id"))[:100]
    call.result = text(raw.get("result"))
    return call


class Bridged(Host):
    """A host with a script between it and the hooks. The usage comes with each payload."""

    def reply(self, event: Event, reply: Reply) -> str:
        from memory_harness.hosts import replies

        fields = self.fields(reply)
        return replies.encode({key: value for key, value in fields.items() if value}, reply.notices)

    def fields(self, reply: Reply) -> dict[str, Any]:
        from memory_harness.hosts import replies

        return {"context": replies.context_of(reply), "refusal": reply.refusal}

    def shows_notices(self, event: Event) -> bool:
        return event.kind != "session-end"
