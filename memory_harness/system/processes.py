"""Questions about processes that are already running.

Hooks start without installed libraries, so psutil is imported only by a function that needs it.
"""

from __future__ import annotations

import os
import time

from memory_harness.system import package


def arguments_of(pid: int) -> list[str]:
    """A process's command line; empty if it cannot be seen."""
    if os.path.isdir("/proc/self"):  # Far quicker than importing psutil.
        try:
            with open(f"/proc/{pid}/cmdline", "rb") as file:
                return os.fsdecode(file.read()).split("\0")
        except OSError:
            return []
    package.reach_libraries()
    import psutil

    try:
        return psutil.Process(pid).cmdline()
    except psutil.Error:
        return []


def ancestors() -> list[int]:
    import psutil

    return [process.pid for process in psutil.Process().parents()]


def line_began(client: int) -> float:
    """When the client started the shell that this process runs in."""
    import psutil

    shell = psutil.Process()
    for parent in shell.parents():
        if parent.pid == client:
            break
        shell = parent
    if not psutil.LINUX:
        return shell.create_time()
    # On Linux, psutil reckons from a boot time that is only good to a second.
    age = time.clock_gettime(time.CLOCK_BOOTTIME) - (shell.create_time() - psutil.boot_time())
    return time.time() - age


def has_run_since(pid: int, moment: float) -> bool:
    """Whether the process is alive and is the one that had this number at `moment`."""
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    # The number may have gone to another process. Only now is psutil worth its import.
    package.reach_libraries()
    import psutil

    try:
        process = psutil.Process(pid)
        # Start times are reckoned from the boot time, which is only good to a second or two.
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= moment + 2
    except psutil.Error:
        return False


def is_running_in(program: str, folder: str) -> bool:
    import psutil

    for process in psutil.process_iter(["name", "cwd"]):
        if process.info["name"] == program and f"{process.info['cwd']}/".startswith(f"{folder}/"):
            return True
    return False
