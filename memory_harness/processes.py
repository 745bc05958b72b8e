"""What psutil knows about other processes."""

from __future__ import annotations

import contextlib
import os
import signal
import time

import psutil


def has_run_since(pid: int, moment: float) -> bool:
    """Whether the process is alive and is the one that had this number at `moment`."""
    try:
        process = psutil.Process(pid)
        # Start times are reckoned from the boot time, which is only good to a second or two.
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= moment + 2
    except psutil.Error:
        return False


class Family:
    """A process that leads a session, and all that it starts, even what breaks away from it."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.members = {psutil.Process(pid)}
        self._noticed = 0.0

    def notice(self, *, now: bool = False) -> None:
        """Note descendants while they can still be traced: an orphan has no link to its parent."""
        if now or time.monotonic() > self._noticed + 0.25:
            self._noticed = time.monotonic()
            self.members = {member for member in self.members if member.is_running()}
            roots = set(self.members)
            while roots:
                with contextlib.suppress(psutil.Error):
                    descendants = set(roots.pop().children(recursive=True))
                    self.members |= descendants
                    roots -= descendants

    def end(self) -> None:
        self.notice(now=True)
        with contextlib.suppress(OSError):
            os.killpg(self.pid, signal.SIGKILL)
        for member in self.members:
            with contextlib.suppress(psutil.Error):
                member.kill()  # psutil checks that the number still means the same process.
