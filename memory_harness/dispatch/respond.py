"""From a host's payload to the reply that it gets: the hooks' error boundary."""

from __future__ import annotations

import sys

from memory_harness import hosts
from memory_harness.dispatch import run
from memory_harness.events import MAX_PAYLOAD, Reply
from memory_harness.session.session import safe_id
from memory_harness.system import deadline
from memory_harness.text import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Host


_ENDING = 600  # The characters at the end of a message that are never cut.


def serve(kind: str, host_name: str, pid: str) -> None:
    """Answer the payload on standard input."""
    try:
        payload = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
        answer = respond(hosts.load(host_name), kind, payload, int(pid))
        sys.stdout.buffer.write(answer.encode("utf-8", "replace"))
        sys.stdout.buffer.flush()
    except Exception as error:
        from memory_harness.dispatch import faults

        faults.keep_traceback(error)


def respond(host: Host, kind: str, payload: bytes, pid: int) -> str:
    problems: list[str] = []
    fields = fastjson.load_object(payload) if len(payload) <= MAX_PAYLOAD else None
    if fields is None:
        from memory_harness.dispatch import faults

        fields, problem = faults.unreadable_payload(kind, payload)
        problems.append(problem)
    event = host.parse(kind, fields)
    if event is None:
        return ""
    event.session = safe_id(event.session)
    event.pid = event.pid or pid
    event.payload = payload
    reply = Reply() if problems else _decide(event, problems)
    problems += reply.faults
    if problems:
        from memory_harness.dispatch import faults

        reply.tell_user(*faults.to_tell(event, problems))
    if not (reply.context or reply.notices or reply.refusal or reply.question):
        return ""
    reply.reword(lambda words: _made_safe(host, words))
    return host.reply(event, reply)


def _decide(event: Event, problems: list[str]) -> Reply:
    reply = Reply()
    try:
        deadline.begin()
        try:
            reply = run.decide(event, problems)
        finally:
            deadline.end()
    except (Exception, deadline.OutOfTime) as error:
        deadline.missed.append(("a hook", error))
    while deadline.missed:
        from memory_harness.dispatch import faults

        problems.append(faults.described(*deadline.missed.pop(0)))
    return reply


def _made_safe(host: Host, words: str) -> str:
    """Everything said passes through here: no secrets, no control characters, within the limit."""
    from memory_harness.text import display, redact

    words = display.inert(redact.redact(words))
    if host.size(words) <= host.limit:
        return words
    # The cut falls before the end, which says what to do.
    ending = "…" + words[-_ENDING:]
    words = words[: min(len(words) - _ENDING, host.limit)]
    while host.size(words + ending) > host.limit:
        words = words[:-50]
    return words + ending
