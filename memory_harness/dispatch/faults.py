"""Logging a hook's faults, and telling the user of each one once."""

from __future__ import annotations

import re
import time
import traceback
from typing import Any

from memory_harness import messages
from memory_harness.errors import Fault
from memory_harness.events import MAX_PAYLOAD, Event
from memory_harness.messages import fault_messages
from memory_harness.project.locations import find_root
from memory_harness.project.project import Project
from memory_harness.session import log, trail
from memory_harness.system import files, platform
from memory_harness.text import display, redact

_MAX_LOG_BYTES = 200_000
_MOST_AT_ONCE = 5


def _record(entry: str) -> None:
    try:
        earlier = (files.read(platform.data(trail.FAULT_LOG)) or b"")[-_MAX_LOG_BYTES:]
        safe = display.printable(redact.redact(entry))[-4000:]
        line = f"{display.timestamp(time.time())} {safe}\n"
        files.replace(platform.data(trail.FAULT_LOG), earlier + line.encode(), mode=0o600)
    except (OSError, Fault):
        pass  # There is nowhere left to say so.


def keep_traceback(error: Exception) -> str:
    """Log a fault of our own. Returns where the user can read about it."""
    _record("".join(traceback.format_exception(error)))
    place = platform.data(trail.FAULT_LOG)
    if isinstance(error, ImportError):  # `doctor` would fail alike.
        return (
            f"{error.name or 'A library'} cannot be imported, as when Python has been upgraded. "
            "Reinstall Memory Harness: run install.sh again, or reinstall it with pipx or uv and "
            f"run `memory-harness install`. The details are in {place}."
        )
    return f"The details are in {place}; `memory-harness doctor` checks the set-up."


def described(what: str, error: BaseException) -> str:
    if isinstance(error, Fault):
        return str(error) if what == "a hook" else f"{what} was skipped: {error}"
    if not isinstance(error, Exception):
        return fault_messages.out_of_time(what)
    cause = error if isinstance(error, OSError) else type(error).__name__
    return f"{what} failed ({cause}) and was skipped. {keep_traceback(error)}"


def unreadable_payload(kind: str, payload: bytes) -> tuple[dict[str, Any], str]:
    """The session's id, if the payload's start still shows it, and what was wrong."""
    too_large = len(payload) > MAX_PAYLOAD
    cause = f"over the limit of {MAX_PAYLOAD >> 20} MB" if too_large else "not a JSON object"
    problem = f"the input of the {kind} hook was {cause}, so that event was skipped."
    found = re.search(rb'"session_id":\s*"([\w-]{1,80})"', payload[:2000])
    if not found:
        _record(problem)
        return {}, problem
    return {"session_id": found[1].decode()}, problem


def to_tell(event: Event, problems: list[str]) -> list[str]:
    """Those of the problems that this session's user has not heard of and can be shown now."""
    session = event.session
    told = []
    for problem in dict.fromkeys(problems):
        if not event.host.shows_notices(event):
            if trail.first_telling(session, f"logged {problem}"):
                _record(problem)
            continue
        # Counts vary from one sighting of a fault to the next.
        first = trail.first_telling(session, "".join(c for c in problem if not c.isdigit()))
        # With no way to remember a telling, only the start of a session is rare enough.
        if first or (first is None and event.kind == "session-start"):
            _record(problem)
            _log_event(session, event, problem)
            told.append(f"{messages.TAG} {problem}")
    return told[:_MOST_AT_ONCE]


def _log_event(session: str, event: Event, problem: str) -> None:
    root = trail.project_of(session)
    try:
        if root and find_root(root) == root:
            log.append(Project(root).store, session, event.kind, 0, "fault", problem)
    except Exception:
        pass  # The state may be the very thing that is broken, and the fault log has it.
