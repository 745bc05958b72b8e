"""Taking one event through its module, under the session's lock."""

from __future__ import annotations

from memory_harness import messages
from memory_harness.dispatch import locate
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.project.project import Project
from memory_harness.project.store import Store
from memory_harness.session import log
from memory_harness.session.session import Session
from memory_harness.system import deadline
from memory_harness.work.hold import Hold
from memory_harness.work.tracker import Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event


# These change no session, and so wait for no lock.
ONLY_LOOK = ("statusline", "journal", "subagent-start")
# These must be answered even while nothing can be saved.
_NEED_NO_STATE = ("session-start", "pre-tool")


def decide(event: Event, problems: list[str]) -> Reply:
    """What goes wrong on the way, outside the event itself, is added to `problems`."""
    root = locate.project_of(event, problems)
    if root is None:
        return Reply()
    failed = False
    try:
        reply = _decide_in(Project(root), event, problems)
        failed = any(isinstance(error, Exception) for _, error in deadline.missed)
        return reply
    except Exception:
        failed = True
        raise
    finally:
        if failed:  # If a damaged one was the cause, the next hook is rid of it.
            Store(root).drop_caches()


def _handle(name: str, *facts: object) -> Reply:
    module = __import__(f"memory_harness.lifecycle.{name.replace('-', '_')}", fromlist=["handle"])
    reply: Reply = module.handle(*facts)
    return reply


def _decide_in(project: Project, event: Event, problems: list[str]) -> Reply:
    if event.kind in ONLY_LOOK:
        return _handle(event.kind, event, project, Session.load(project.store, event.session))
    problems += [f"{wrong} The default is used until then." for wrong in project.config_problems]
    reply = None
    try:
        with Hold(project.store, event.session) as hold:
            found: list[str] = []
            reply = _run(project, event, hold, found)
            hold.save()
            problems += found  # With state that cannot be written, nothing has been lost.
            return reply
    except Fault as fault:
        problems.append(messages.gates_open(fault))
    if reply is None:
        reply = _run(project, event, None, []) if event.kind in _NEED_NO_STATE else Reply()
    reply.keep_uncounted(context=event.kind == "session-start")
    return reply


def _run(project: Project, event: Event, hold: Hold | None, problems: list[str]) -> Reply:
    session, is_new = locate.session_in(project, event, problems)
    tracker = Tracker(project, session)
    if hold:
        hold.keep(tracker)
    session.heard_from(event)
    if not event.subagent and event.kind != "pre-tool":
        after_step = session.last_event == "step"
        bookmark = session.conversation.bookmark(event.transcript, after_step=after_step)
        event.host.measure(event, bookmark)
    if is_new and event.kind != "session-start":
        _handle("arrival", event, project, session, tracker)
    reply = _handle(event.kind, event, project, session, tracker)
    session.handled(event)
    reply.fault(*tracker.faults)
    if event.host.shows_notices(event):
        reply.tell_user(*session.release_notices())
    else:
        for notice in reply.notices:
            session.hold(notice)
    try:
        log.append_rows(project.store, session, event.kind, reply.rows)
    except Fault as fault:
        reply.fault(messages.gates_open(fault))
    return reply
