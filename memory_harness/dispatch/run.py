"""Taking one event through its module, under the session's lock."""

from __future__ import annotations

from memory_harness import messages
from memory_harness.dispatch import locate
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.project.project import Project
from memory_harness.project.store import Store
from memory_harness.session import log
from memory_harness.session import session as sessions
from memory_harness.session.session import Session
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
    try:
        return _decide_in(Project(root), event, problems)
    except Exception:
        Store(root).drop_caches()  # If a damaged one was the cause, the next hook is rid of it.
        raise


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
        with sessions.lock(project.store, event.session):
            reply, tracker = _run(project, event)
            tracker.save()
            return reply
    except Fault as fault:
        problems.append(messages.gates_open(fault))
    if reply is None:
        reply = _run(project, event)[0] if event.kind in _NEED_NO_STATE else Reply()
    reply.keep_uncounted(context=event.kind == "session-start")
    return reply


def _run(project: Project, event: Event) -> tuple[Reply, Tracker]:
    session, is_new = locate.session_in(project, event)
    tracker = Tracker(project, session)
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
    try:
        log.append_rows(project.store, session, event.kind, reply.rows)
    except Fault as fault:
        reply.fault(messages.gates_open(fault))
    return reply, tracker
