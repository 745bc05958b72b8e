"""Finding and starting other programs."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import subprocess
import time

from memory_harness.system.platform import is_program

DESKTOP_PATH = "/usr/bin:/bin"
USUAL_FOLDERS = ("/usr/bin", "/usr/local/bin")
SHELL = ("/bin/sh", "-c")


def search_path() -> str:
    return os.environ.get("PATH", DESKTOP_PATH)


def find_program(name: str, also: tuple[str, ...] = ()) -> str | None:
    """Relative entries of PATH are passed over: they would run what came with the project."""
    folders = filter(os.path.isabs, (*search_path().split(os.pathsep), *also))
    return next(filter(is_program, (os.path.join(folder, name) for folder in folders)), None)


def readable(pipes: list[int], seconds: float) -> list[int]:
    """Those of the pipes that have something to read within the time."""
    if seconds <= 0:
        return []
    ready, _, _ = select.select(pipes, [], [], seconds)
    return ready


def run(
    command: list[str], environment: dict[str, str], seconds: float, most: int
) -> tuple[int, bytes, bytes]:
    """Run a program, and return its exit code, its output and its errors.

    Raises TimeoutError after `seconds`, and OverflowError past `most` bytes on either stream.
    `subprocess.run` has no limit on output, and would leave the program's children running.
    """
    if signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
        # This is inherited, and would make `subprocess` report 0 for every program.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,
    ) as process:
        try:
            assert process.stdout and process.stderr
            pipes = [process.stdout.fileno(), process.stderr.fileno()]
            output, errors = _read_to_the_end(pipes, time.monotonic() + seconds, most)
        except BaseException:  # This includes the alarm of a hook's deadline.
            end_group(process.pid)
            raise
    return process.returncode, output, errors


def _read_to_the_end(pipes: list[int], deadline: float, most: int) -> list[bytes]:
    received = {pipe: bytearray() for pipe in pipes}
    still_open = list(pipes)
    while still_open:
        ready = readable(still_open, deadline - time.monotonic())
        if not ready:
            raise TimeoutError
        for pipe in ready:
            chunk = os.read(pipe, 1 << 16)
            received[pipe] += chunk
            if not chunk:
                still_open.remove(pipe)
            if len(received[pipe]) > most:
                raise OverflowError
    return [bytes(received[pipe]) for pipe in pipes]


def start_apart(command: str | list[str], folder: str) -> subprocess.Popen[bytes]:
    """Start a shell line or an argument list in a group of its own, with one pipe for output."""
    return subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def start_to_outlast(
    command: list[str], folder: str, environment: dict[str, str], errors: int
) -> subprocess.Popen[bytes]:
    """Start a program, with pipes to and from it, that survives if a client kills our group.

    At a terminal it stays in the group, to hear Ctrl-C and to be able to ask for a passphrase.
    """
    return subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        start_new_session=not os.isatty(0),
    )


def discard_output(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def end_group(pid: int) -> None:
    with contextlib.suppress(OSError):  # It may have ended by itself.
        os.killpg(pid, signal.SIGKILL)
