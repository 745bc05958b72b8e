"""Which project an event belongs to, as the agent moves between folders and worktrees."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.project.locations import find_root
from memory_harness.project.project import Project
from memory_harness.session import gauge, trail
from memory_harness.session.session import Session
from memory_harness.state.store import Store
from memory_harness.work.tracker import Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event


def project_of(event: Event, problems: list[str]) -> str | None:
    """The nearest project, or else the one that the session was last in."""
    if event.cwd:
        if root := find_root(event.cwd):
            return root
        problems += _worktree_without_memory(event.cwd)
    for place in (trail.project_of(event.session), event.launch_folder):
        if place and (root := find_root(place)):
            return root
    return None


def _worktree_without_memory(cwd: str) -> list[str]:
    from memory_harness.messages import fault_messages
    from memory_harness.system import git, git_files

    top = git_files.checkout_top(cwd)
    if top and os.path.isfile(f"{top}/.git"):
        shared = git.Repository(top, top).common_folder()
        if shared.endswith("/.git") and find_root(os.path.dirname(shared)):
            return [fault_messages.worktree_without_memory(top)]
    return []


def session_in(
    project: Project, event: Event, problems: list[str], *, saves: bool
) -> tuple[Tracker, bool]:
    """The session's state in this project, and whether it is new here."""
    tracker = Tracker(project, Session(event.session), saves=saves)
    is_new = not tracker.load()
    came_from = trail.project_of(event.session)
    if is_new and came_from == project.root and event.source not in ("startup", "clear"):
        from memory_harness.messages import fault_messages

        problems.append(fault_messages.STATE_LOST)
    if is_new and not came_from and event.kind == "prompt":
        from memory_harness.system import programs

        with tracker.changing() as session:  # The hooks, or the memory, came in mid-session.
            session.conversation.owe_bundle("startup")
            # Only a start can put the command on the agent's PATH.
            session.command_found(on_path=bool(programs.find_program("memory-harness")))
    if came_from != project.root and not event.subagent:
        trail.set_project(event.session, project.root)
        if came_from and (there := Session.load(Store(came_from), event.session)):
            with tracker.changing() as session:
                session.came_from(there)
                gauge.refresh_window(project, event.host, session.conversation)
            _leave(came_from, project, event.session)
    return tracker, is_new


def _leave(root: str, project: Project, session_id: str) -> None:
    """The work stays behind, for that checkout's next bundle or for the session's return."""
    from memory_harness.checkpoints import cut_off
    from memory_harness.journal import gathering

    try:
        left = Project(root)
        gathering.follow(left, project, session_id)
        cut_off.close_absent(left, session_id, "moved")
    except Fault:
        pass  # The next session there works it out instead.
