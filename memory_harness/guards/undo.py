"""A file edited back to a state that the agent left behind before the last compaction."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.events import Finding
from memory_harness.state.store import FILE_STATES_BYTES
from memory_harness.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session

_MAX_BYTES = 1024 * 1024
_ASKS_TO_REVERT = "revert,undo,restore,roll back,rollback,回退,回滚,撤销,还原,恢复".split(",")


def note_prompt(_project: Project, session: Session, prompt: str) -> None:
    words = prompt[:20_000].lower()
    session.guard_notes.prompted(to_revert=any(word in words for word in _ASKS_TO_REVERT))


def note_call(project: Project, session: Session, paths: list[str]) -> None:
    """Note the state that each file is about to leave, and in which cycle."""
    log = _log_of(session)
    cycle = session.conversation.compactions
    try:
        for path in paths:
            if state := _state(project, path):
                size = project.store.append(log, f"{state} {cycle}")
                if size > FILE_STATES_BYTES:
                    project.store.remove(log)
    except Fault:
        pass  # Saving the session reports unwritable state.


def after_edits(project: Project, session: Session, edits: list[str]) -> list[Finding]:
    """A state that was also seen in this cycle is an experiment taken back, which is fine."""
    cycle = session.conversation.compactions
    if not cycle or session.guard_notes.asked_to_revert:
        return []
    left = project.store.read_bytes(_log_of(session)) or b""
    findings = []
    for path in project.locations.work_among(edits):
        state = _state(project, path)
        if state and state.encode() in left and f"{state} {cycle}\n".encode() not in left:
            from memory_harness.messages import guard_messages

            words = guard_messages.undone(path, project.locations.progress().name)
            findings.append(Finding("undo", path, words))
    return findings


def _log_of(session: Session) -> str:
    return f"sessions/{session.id}.states"


def _state(project: Project, path: str) -> str:
    """A digest of the file's name and content, unless it is missing, empty or large."""
    full = f"{project.root}/{path}"
    try:
        if not (os.path.isfile(full) and 0 < os.path.getsize(full) <= _MAX_BYTES):
            return ""
        return files.digest(os.fsencode(path) + (files.read(full) or b""))
    except OSError:
        return ""
