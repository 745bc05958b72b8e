"""What is kept about a session outside its project: where that is, and what the user was told.

Both are needed exactly when the project's own state cannot be reached.
"""

from __future__ import annotations

import os
import time

from memory_harness.state import kinds
from memory_harness.system import files, platform

FAULT_LOG = "faults.log"


def project_of(session_id: str) -> str:
    try:
        return os.fsdecode(files.read(platform.data(f"sessions/{session_id}")) or b"")
    except OSError:
        return ""


def set_project(session_id: str, root: str) -> None:
    try:
        files.replace(platform.data(f"sessions/{session_id}"), os.fsencode(root))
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
        return False if os.path.exists(mark) else None
    return True


def prune() -> None:
    folder = platform.data("sessions")
    for moment, name in files.newest_first(folder):
        if moment < time.time() - kinds.SESSION_SECONDS:
            files.remove(f"{folder}/{name}")
