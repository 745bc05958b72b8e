"""A file edited back to a state that the agent left behind before the last compaction."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.events import Finding
from memory_harness.messages import guard_messages
from memory_harness.state import kinds
from memory_harness.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session

_MAX_BYTES = 1024 * 1024


_ASKED_FOR = (
    "revert",
    "undo",
    "restore",
    "roll back",
    "rollback",
    *"回退 回滚 撤销 还原 恢复".split(),
)


def is_asked_for(prompt: str) -> bool:
    return any(word in prompt[:20_000].lower() for word in _ASKED_FOR)


def _state(project: Project, path: str) -> str:
    full = f"{project.root}/{path}"
    try:
        small = os.path.isfile(full) and 0 < os.path.getsize(full) <= _MAX_BYTES
        return files.digest(os.fsencode(path) + (files.read(full) or b"")) if small else ""
    except OSError:
        return ""


def before_edit(project: Project, session: Session, paths: list[str]) -> None:
    """Note the state that is about to be left, and in which cycle."""
    history = f"sessions/{session.id}.states"
    cycle = session.conversation.compactions
    states = (_state(project, path) for path in paths if project.config.guards.undo)
    try:
        for state in filter(None, states):
            if project.store.append(history, f"{state} {cycle}") > kinds.FILE_STATES.most_bytes:
                project.store.remove(history)
    except Fault:
        pass  # Saving the session reports unwritable state.


def after_edits(project: Project, session: Session, edits: list[str]) -> list[Finding]:
    """A state that was also seen in this cycle is an experiment taken back, which is fine."""
    cycle = session.conversation.compactions
    if not cycle or session.guard_notes.asked_to_revert:
        return []
    history = project.store.read_bytes(f"sessions/{session.id}.states") or b""
    states = {path: _state(project, path) for path in project.locations.work_among(edits)}
    return [
        Finding("undo", path, guard_messages.undone(path, project.locations.progress().name))
        for path, state in states.items()
        if state and state.encode() in history and f"{state} {cycle}\n".encode() not in history
    ]
