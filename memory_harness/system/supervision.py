"""Running a command to its end or its deadline, and ending all that it started."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable

import psutil

from memory_harness.system import programs

INTERRUPTED = 130
NOT_FOUND = 127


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
        programs.end_group(self.pid)
        for member in self.members:
            with contextlib.suppress(psutil.Error):
                member.kill()  # psutil checks that the number still means the same process.


def execute(
    command: str | list[str], folder: str, deadline: float, receive: Callable[[bytes], None]
) -> int | None:
    """Run the command, passing its output to `receive`. The result is None at the deadline."""
    try:
        process = programs.start_apart(command, folder)
    except OSError as error:
        receive(f"{command[0]} cannot be run: {error.strerror}. Check its name.\n".encode())
        return NOT_FOUND
    family = Family(process.pid)
    # The check has a session of its own, so a signal to us would not reach it.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        code = _follow(process, family, deadline, receive)
    except KeyboardInterrupt:
        code = INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, previous)
        if process.poll() is None:
            family.end()
            process.wait()
    if code is not None and code < 0:
        return 128 - code  # A signal ended it. This is how a shell reports that.
    return code


def _follow(
    process: subprocess.Popen[bytes],
    family: Family,
    deadline: float,
    receive: Callable[[bytes], None],
) -> int | None:
    assert process.stdout
    with process.stdout as output:
        watched = [output.fileno()]
        exited_at = 0.0
        while time.monotonic() < deadline:
            family.notice()
            ready = programs.readable(watched, 0.05 if watched else 0.005)
            if ready and (chunk := os.read(output.fileno(), 1 << 16)):
                receive(chunk)
            elif ready:
                watched = []
            # A server that the check left running may hold the pipe open for ever.
            if process.poll() is not None:
                exited_at = exited_at or time.monotonic()
                has_more_output = bool(ready and watched)
                if not has_more_output or time.monotonic() > exited_at + 2:
                    break
    return process.poll()
