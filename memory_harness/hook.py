"""A hook process, from payload to reply. Whatever happens in it, the agent carries on."""

from __future__ import annotations

import os
import sys

from memory_harness import fastjson, hosts
from memory_harness.errors import Fault
from memory_harness.events import MAX_PAYLOAD, Verdict
from memory_harness.lifecycle import dispatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Host


def main() -> None:
    """hooks/run.sh passes the package's folder, the event, the host and the client's pid."""
    try:
        kind, host_name, pid = sys.argv[2:5]
        payload = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
        reply = respond(hosts.load(host_name), kind, payload, int(pid))
        sys.stdout.buffer.write(reply.encode("utf-8", "replace"))
        sys.stdout.buffer.flush()
    except Exception as error:
        from memory_harness import faults

        faults.keep_traceback(error)
    finally:
        os._exit(0)  # Tearing the interpreter down would only slow every step.


def respond(host: Host, kind: str, payload: bytes, pid: int) -> str:
    problems: list[str] = []
    fields = fastjson.load_object(payload) if len(payload) <= MAX_PAYLOAD else None
    if fields is None:
        from memory_harness import faults

        fields, problem = faults.unreadable_payload(kind, payload)
        problems.append(problem)
    event = host.parse(kind, fields)
    if event is None:
        return ""
    event.pid = event.pid or pid
    verdict = Verdict() if problems else _decide(host, event, problems)
    if problems:
        from memory_harness import faults

        verdict.notices += faults.to_tell(host, event, problems)
    if not (verdict.context or verdict.notices or verdict.refusal or verdict.question):
        return ""
    return host.reply(event, _made_safe(verdict, host))


def _decide(host: Host, event: Event, problems: list[str]) -> Verdict:
    try:
        return dispatch.decide(host, event, problems)
    except Fault as fault:
        problems.append(str(fault))
    except Exception as error:
        from memory_harness import faults

        details = faults.keep_traceback(error)
        problems.append(f"a hook failed ({type(error).__name__}) and was skipped. {details}")
    return Verdict()


def _made_safe(verdict: Verdict, host: Host) -> Verdict:
    """Everything said passes through here: no secrets, no control characters, within the limit."""
    from memory_harness import redact, text

    def safe(content: str) -> str:
        content = text.inert(redact.redact(content))
        while host.size(content) > host.limit:
            content = content[: min(len(content) - 50, host.limit)] + "…"
        return content

    verdict.context = [safe("\n\n".join(verdict.context))] if verdict.context else []
    verdict.notices = [safe(notice) for notice in verdict.notices]
    verdict.refusal, verdict.question = safe(verdict.refusal), safe(verdict.question)
    return verdict
