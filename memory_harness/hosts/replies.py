"""The forms of reply that several hosts share."""

from __future__ import annotations

import json
from typing import Any

from memory_harness.events import Reply
from memory_harness.messages import host_messages

Fields = dict[str, Any]


def context_of(reply: Reply) -> str:
    return "\n\n".join(reply.context)


def to_be_escaped(context: str) -> str:
    """For a host that escapes angle brackets, which a model could take for part of a command."""
    if "<" in context or ">" in context:
        return f"{host_messages.BRACKETS_ARE_ESCAPED}\n{context}"
    return context


def context_reply(event_name: str, context: str) -> Fields:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": context}}


def permission_reply(event_name: str, decision: str, reason: str) -> Fields:
    fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event_name, **fields}}


def permission(reply: Reply) -> tuple[str, str]:
    """The decision on a call that is refused or put to the user, and its reason."""
    if reply.refusal:
        return "deny", reply.refusal
    return "ask", reply.question


def block(reply: Reply) -> Fields:
    return {"decision": "block", "reason": reply.refusal} if reply.refusal else {}


def as_json(fields: Fields) -> str:
    return json.dumps(fields, separators=(",", ":"))


def encode(fields: Fields, notices: list[str]) -> str:
    if notices:
        fields["systemMessage"] = "\n".join(notices)
    return as_json(fields) if fields else ""
