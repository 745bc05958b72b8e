"""What psutil knows about other processes."""

from __future__ import annotations

import psutil


def has_run_since(pid: int, moment: float) -> bool:
    """Whether the process is alive and is the one that had this number at `moment`."""
    try:
        process = psutil.Process(pid)
        # Start times are reckoned from the boot time, which is only good to a second or two.
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= moment + 2
    except psutil.Error:
        return False
