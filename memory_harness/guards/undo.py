"""A file edited back to a state that the agent left behind before the last compaction."""

from __future__ import annotations

import os

from memory_harness import files
from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.scene import Scene

_MAX_BYTES = 1024 * 1024
_ASKED_FOR = (
    "revert",
    "undo",
    "restore",
    "roll back",
    "rollback",
    "回退",
    "回滚",
    "撤销",
    "还原",
    "恢复",
)


def _state(scene: Scene, path: str) -> str:
    full = f"{scene.project.root}/{path}"
    small = os.path.isfile(full) and 0 < os.path.getsize(full) <= _MAX_BYTES
    return files.digest(os.fsencode(path) + (files.read(full) or b"")) if small else ""


def note_states(scene: Scene, paths: list[str]) -> None:
    """Before an edit, note the state that is about to be left, and in which cycle."""
    if not scene.config.guards.undo:
        return
    try:
        for state in filter(None, (_state(scene, path) for path in paths)):
            history = scene.project.store.writable(f"sessions/{scene.session.id}.states")
            flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW
            with open(files.open_regular(history, flags), "ab", buffering=0) as file:
                if file.tell() > _MAX_BYTES:
                    file.truncate(0)
                file.write(f"{state} {scene.session.compactions}\n".encode())
    except (OSError, Fault):
        pass  # Saving the session reports unwritable state.


def check(scene: Scene, edits: list[str]) -> None:
    """A state that was also seen in this cycle is an experiment taken back, which is fine."""
    session = scene.session
    if any(word in session.latest_request.lower() for word in _ASKED_FOR):
        return
    history = scene.project.store.read_bytes(f"sessions/{session.id}.states") or b""
    for path in scene.project.work_among(edits):
        state = _state(scene, path)
        forgotten = f"{state} {session.compactions}\n".encode() not in history
        if state and state.encode() in history and forgotten and scene.speaks_first("undo", path):
            from memory_harness import messages

            scene.verdict.context.append(messages.undone(path, scene.project.progress))
