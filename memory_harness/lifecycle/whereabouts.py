"""Which project an event belongs to, as the agent moves between folders and worktrees."""

from __future__ import annotations

import os

from memory_harness import project as projects
from memory_harness.errors import Fault
from memory_harness.state import trail
from memory_harness.state.session import Session
from memory_harness.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Host
    from memory_harness.project import Project


def locate(event: Event, faults: list[str]) -> str | None:
    """The nearest project, or else the one that the session was last in."""
    if root := event.cwd and projects.find_root(event.cwd):
        return root
    top = projects.checkout_top(event.cwd) if event.cwd else None
    if top and os.path.isfile(f"{top}/.git"):
        from memory_harness import messages
        from memory_harness.git import Repository

        shared = Repository(top, top).common_folder
        if shared.endswith("/.git") and projects.find_root(os.path.dirname(shared)):
            faults.append(messages.worktree_without_memory(top))
    earlier = (trail.project_of(event.session), event.launch_folder)
    return next((root for place in earlier if place and (root := projects.find_root(place))), None)


def session_in(project: Project, host: Host, event: Event) -> tuple[Session, bool]:
    """The session's state in this project, and whether it is new here.

    Work belongs to a checkout, but the context belongs to the conversation and travels with it.
    """
    known = Session.load(project.store, event.session)
    session = known or Session(event.session)
    came_from = trail.project_of(event.session)
    if came_from != project.root and not event.subagent:
        trail.set_project(event.session, project.root)
        if came_from and (there := Session.load(Store(came_from), event.session)):
            for field in _TRAVELLING:
                setattr(session, field, getattr(there, field))
            _leave(came_from, host, event)
    return session, known is None


def _leave(root: str, host: Host, event: Event) -> None:
    """The work stays behind, for that checkout's next bundle or for the session's return."""
    from memory_harness.lifecycle import interrupt

    try:
        interrupt.close_for(projects.Project(root), host, event.session, "moved")
    except (OSError, Fault):
        pass  # The next session there works it out instead.


_TRAVELLING = (
    "cycle",
    "compactions",
    "owed_bundle",
    "refusals",
    "model",
    "model_window",
    "transcript",
    "transcript_position",
    "compacted_calls",
    "first_request",
    "latest_request",
)
