"""Answering an event once when a plugin and the host's settings both fire a hook for it.

Only the host knows which settings it has loaded, and that can change in mid-session. But twins
get the same payload at the same moment. So the first leaves a mark and answers, and the second
takes the mark away and stays silent. Whatever goes wrong with a mark, the hook answers.
"""

from __future__ import annotations

import os
import time

from memory_harness.errors import Fault
from memory_harness.events import Event
from memory_harness.system import files, platform
from memory_harness.text import fastjson

# An older mark is from a hook that had no twin. Dropping it also keeps the file small.
_MOST_SECONDS_APART = 10
_LOCK_SECONDS = 1.0


def is_second(event: Event) -> bool:
    """Whether this hook's twin has taken the event."""
    # A session that is resumed gets the same payloads again, but from another process.
    firing = files.digest(f"{event.kind} {event.pid} ".encode() + event.payload)
    own = f"{firing} {event.route}"
    twins = f"{firing} {'settings' if event.route == 'plugin' else 'plugin'}"
    try:
        lock = platform.Lock(platform.data("twins.json"), _LOCK_SECONDS)
        with lock:
            now = int(time.time())
            marks = _recent_marks(lock.descriptor, now)
            is_taken = marks.pop(twins, None) is not None
            if not is_taken:
                marks[own] = now
            # In place, because the lock is on this very file.
            stored = fastjson.dumps(marks).encode()
            os.write(lock.descriptor, stored)
            os.ftruncate(lock.descriptor, len(stored))
    except (OSError, Fault):
        return False
    return is_taken


def _recent_marks(descriptor: int, now: int) -> dict[str, int]:
    stored = platform.read_at(descriptor, 0, os.fstat(descriptor).st_size)
    return {
        mark: moment
        for mark, moment in (fastjson.load_object(stored) or {}).items()
        if abs(now - fastjson.count(moment)) <= _MOST_SECONDS_APART
    }
