"""Running a check and keeping the evidence."""

from __future__ import annotations

import contextlib
import os
import select
import shlex
import signal
import subprocess
import time
from collections.abc import Callable

from memory_harness import files, processes, redact, text
from memory_harness.errors import Fault
from memory_harness.project import Project
from memory_harness.state.runs import Run
from memory_harness.state.tree import Tree
from memory_harness.store import FOLDER as STATE

TIMED_OUT, INTERRUPTED, NOT_FOUND = 124, 130, 127
_LOG_BYTES = 1024 * 1024


def _look(project: Project, earlier: Tree | None = None) -> Tree:
    with contextlib.suppress(Fault):
        if project.repository:
            return Tree.look(project.repository, earlier)
    return Tree()


def verify(
    project: Project,
    command: str | list[str],
    folder: str,
    seconds: int,
    show: Callable[[bytes], object],
) -> tuple[Run, str]:
    """Run a shell command or an argument list. Returns the record, not yet saved, and the log."""
    run, kept = Run(), bytearray()
    run.tree, run.epoch = _look(project), time.time()
    run.command = redact.redact(command if isinstance(command, str) else shlex.join(command))

    def receive(chunk: bytes) -> None:
        show(chunk)
        kept.extend(chunk)
        if len(kept) > 2 * _LOG_BYTES:  # Cut at a line, so that no secret is left half masked.
            del kept[: kept.find(b"\n", len(kept) - _LOG_BYTES) + 1 or len(kept)]

    started = time.monotonic()
    code = _execute(command, folder, started + seconds, receive)
    run.seconds = round(time.monotonic() - started, 3)
    run.timed_out, run.exit_code = code is None, TIMED_OUT if code is None else code

    # Reports and caches that the check itself leaves behind are not a change of code.
    after = _look(project, run.tree)
    if project.repository and (new := after.dirty.keys() - run.tree.dirty.keys()):
        tracked = set(project.repository.tracked())
        run.tree.dirty |= {path: after.dirty[path] for path in new - tracked}
    run.fingerprint = files.digest(f"{run.tree.head} {sorted(run.tree.dirty.items())}")
    run.id, run.time = str(time.time_ns() // 1000), text.timestamp(run.epoch)
    run.log = f"{STATE}/runs/{run.id}.log"
    return run, redact.redact(kept.decode("utf-8", "replace"))


def _execute(
    command: str | list[str], folder: str, deadline: float, receive: Callable[[bytes], None]
) -> int | None:
    try:
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        receive(f"{command[0]} cannot be run: {error.strerror}. Check its name.\n".encode())
        return NOT_FOUND
    family = processes.Family(process.pid)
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
    return code if code is None or code >= 0 else 128 - code


def _follow(
    process: subprocess.Popen[bytes],
    family: processes.Family,
    deadline: float,
    receive: Callable[[bytes], None],
) -> int | None:
    assert process.stdout
    with process.stdout as output:
        watched, exited_at = [output], 0.0
        while time.monotonic() < deadline:
            family.notice()
            ready = select.select(watched, [], [], 0.05 if watched else 0.005)[0]
            if ready and (chunk := os.read(output.fileno(), 1 << 16)):
                receive(chunk)
            elif ready:
                watched = []
            # A server that the check left running may hold the pipe open for ever.
            if process.poll() is not None:
                exited_at = exited_at or time.monotonic()
                if not (ready and watched) or time.monotonic() > exited_at + 2:
                    break
    return process.poll()
