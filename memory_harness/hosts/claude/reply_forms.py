"""The form in which Claude Code takes a reply at each event."""

from __future__ import annotations

from memory_harness.events import Event, Reply
from memory_harness.hosts import replies


def encode(event_name: str, event: Event, reply: Reply) -> str:
    context = replies.context_of(reply)
    fields: replies.Fields = {}
    if event.dialect:
        if context:
            fields = {event.dialect: context, **replies.context_reply(event_name, context)}
    elif event.kind == "pre-compact":
        if not reply.refusal:
            return context  # This is pasted into the summariser's prompt as it is, even if JSON.
        fields = replies.block(reply)
    elif event_name == "PreToolUse" and (reply.refusal or reply.question):
        fields = replies.permission_reply(event_name, *replies.permission(reply))
    elif reply.refusal or context:
        # At Stop this continues the turn, as a block does, but shows the user no error.
        fields = replies.context_reply(event_name, reply.refusal or context)
    return replies.encode(fields, reply.notices)
