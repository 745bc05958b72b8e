"""Answering an event once when a plugin and the host's settings both fire a hook for it.

Only the host knows which settings it has loaded, and that can change in mid-session. But twins
get the same payload. So each hook adds a line to one file, and the second of a pair stays silent.
"""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.system import files, platform


def is_second(session_id: str, firing: bytes) -> bool:
    """Whether this hook's twin has taken the event. `firing` is what the two have in common."""
    key = files.digest(firing).encode()
    route = b"plugin" if os.environ.get("MEMORY_HARNESS_BY_PLUGIN") else b"settings"
    own = b"%s %s %d" % (key, route, os.getpid())
    path = platform.data(f"sessions/{session_id}.firings")
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        files.append_line(path, own, mode=0o600)
        lines = files.read(path) or b""
    except (OSError, Fault):
        return False  # Twice is better than never.
    # Appends have one order, so the twins agree on who came first without a lock.
    earlier = lines.rpartition(own + b"\n")[0].split(key + b" ")[1:]
    return completes_pair([line.partition(b" ")[0] for line in earlier], route)


def completes_pair(earlier: list[bytes], route: bytes) -> bool:
    """A payload can come again, as when a stop is refused twice, and each time is an event."""
    unpaired = b""
    for other in earlier:
        unpaired = other if unpaired in (b"", other) else b""
    return unpaired not in (b"", route)
