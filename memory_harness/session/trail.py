"""What is kept about a session outside its project: where that is, and what the user was told.

Both are needed exactly when the project's own state cannot be reached.
"""

from __future__ import annotations

import os

from memory_harness.system import files, platform

FAULT_LOG = "faults.log"


def projects_of(session_id: str) -> list[str]:
    """Each project that the session has worked in, the present one last."""
    try:
        stored = files.read(platform.data(f"sessions/{session_id}"))
    except OSError:
        return []
    return os.fsdecode(stored).split("\0") if stored else []


def project_of(session_id: str) -> str:
    roots = projects_of(session_id)
    return roots[-1] if roots else ""


def set_project(session_id: str, root: str) -> None:
    earlier = [other for other in projects_of(session_id) if other != root]
    stored = os.fsencode("\0".join([*earlier, root]))
    try:
        files.replace(platform.data(f"sessions/{session_id}"), stored)
    except OSError:
        pass  # The host's launch folder serves instead.


def first_telling(session_id: str, topic: str) -> bool | None:
    """Whether this session has yet to hear of the topic; None if that cannot be remembered."""
    mark = platform.data(f"sessions/{session_id}.{files.digest(topic)}")
    if os.path.exists(mark):
        return False
    try:
        os.makedirs(os.path.dirname(mark), exist_ok=True)
        os.close(platform.open_regular(mark, "create", permissions=0o600))
    except OSError:
        if os.path.exists(mark):
            return False  # Another hook was first.
        return None
    return True
