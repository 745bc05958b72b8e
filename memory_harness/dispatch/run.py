"""Taking one event through its module: listen under the lock, look without it, decide."""

from __future__ import annotations

from memory_harness import preload
from memory_harness.dispatch import listen, locate
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.project.project import Project
from memory_harness.session import log
from memory_harness.session.session import Session
from memory_harness.state.store import Store
from memory_harness.system import deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from memory_harness.events import Event
    from memory_harness.work.tracker import Tracker


# These change no session, and so wait for no lock.
ONLY_LOOK = ("statusline", "journal", "subagent-start")
# These must be answered even while nothing can be saved.
_NEED_NO_STATE = ("session-start", "pre-tool", "pre-call")
# These mostly run no git, and then lock and save the session only once.
_FREQUENT = ("step", "pre-tool")
# These record that the host fired. No step does, as it has no time to spare.
_SIGHTED = ("session-start", "prompt", "stop")
_BETWEEN_TURNS = "work.look guards.protected_changes guards.frozen_changes session.sightings"
# What an event imports on its way nearly every time, and so may as well load with its module.
_ALSO_NEEDED = {
    "step": "calls.line_effects calls.test_cues guards.claims_notes guards.loops",
    "session-start": "session.sightings hosts.fingerprints",
    "pre-tool": "guards.frozen guards.protected",
    "prompt": f"{_BETWEEN_TURNS} guards.loops journal.listening session.window_size",
    "stop": f"{_BETWEEN_TURNS} guards.claims guards.removals guards.secrets",
}


def decide(event: Event, problems: list[str]) -> Reply:
    """What goes wrong on the way, outside the event itself, is added to `problems`."""
    root = locate.project_of(event, problems)
    if root is None or _is_taken_by_twin(event):
        return Reply()
    try:
        reply = _decide_in(Project(root), event, problems)
    except (Exception, deadline.OutOfTime) as error:
        _after_errors(root, event, [error])
        raise
    if errors := [error for _, error in deadline.missed if isinstance(error, Exception)]:
        _after_errors(root, event, errors)
    return reply


def _after_errors(root: str, event: Event, errors: Sequence[BaseException]) -> None:
    if any(isinstance(error, Exception) for error in errors):
        Store(root).drop_caches()  # A damaged cache may have been the cause.
    if not all(isinstance(error, Fault) for error in errors):  # A Fault names its own fix.
        from memory_harness.session import sightings

        sightings.note_failure(Project(root), event)


def _is_taken_by_twin(event: Event) -> bool:
    if not event.route:
        return False
    from memory_harness.session import twins

    return twins.is_second(event)


def _gates_open(fault: Fault) -> str:
    from memory_harness.messages import fault_messages

    return fault_messages.gates_open(fault)


def _module(kind: str) -> Any:
    name = f"lifecycle.{kind.replace('-', '_')}"
    preload.group(kind, name, *_ALSO_NEEDED.get(kind, "").split())
    return __import__(f"memory_harness.{name}", fromlist=["handle"])


def _decide_in(project: Project, event: Event, problems: list[str]) -> Reply:
    if event.kind in ONLY_LOOK:
        session = Session.load(project.store, event.session)
        reply: Reply = _module(event.kind).handle(event, project, session)
        return reply
    if event.kind == "pre-call" and not _module(event.kind).calls_that_meet_rules(event, project):
        return Reply()
    problems += [f"{wrong} The default is used until then." for wrong in project.config_problems]
    try:
        found: list[str] = []
        reply = _run(project, event, found, saves=True)
        # These count only after a save: state that cannot be written would be reported as lost.
        problems += found
        return reply
    except Fault as fault:
        problems.append(_gates_open(fault))
    reply = _run(project, event, [], saves=False) if event.kind in _NEED_NO_STATE else Reply()
    reply.keep_uncounted(context=event.kind == "session-start")
    return reply


def _run(project: Project, event: Event, problems: list[str], *, saves: bool) -> Reply:
    reply = Reply()
    tracker, is_new = locate.session_in(project, event, problems, saves=saves)
    if event.kind in _FREQUENT and not is_new:
        # The first of each of these calls may ask git, so it comes before the lock.
        progress = project.locations.progress()
        if event.kind == "step":
            progress.stamp()
        tracker.begin_batch()
    try:
        _handle(event, project, tracker, reply, is_new=is_new)
    finally:
        tracker.end_batch()
    try:
        log.append_rows(project.store, tracker.session, event.kind, reply.rows)
    except Fault as fault:
        reply.fault(_gates_open(fault))
    if saves and event.kind in _SIGHTED:
        from memory_harness.session import sightings

        sightings.note(project, event)
    return reply


def _handle(
    event: Event, project: Project, tracker: Tracker, reply: Reply, *, is_new: bool
) -> None:
    module = _module(event.kind)
    with tracker.changing() as session:
        compacted_unannounced = listen.take_in(project, session, event, reply)
    if is_new and event.kind != "session-start":
        _module("arrival").handle(event, project, tracker)
    module.handle(event, project, tracker, reply)
    if compacted_unannounced:
        from memory_harness.checkpoints import records

        work = tracker.look()
        records.snapshot_or_tell(project, tracker.session, work, records.NOTICED, reply)
    reply.fault(*tracker.faults)
    with tracker.changing() as session:
        session.handled(event)
        if event.host.shows_notices(event):
            reply.tell_user(*session.release_notices())
        else:
            for notice in reply.notices:
                session.postpone_notice(notice)
