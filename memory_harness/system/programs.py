"""Finding and starting other programs."""

from __future__ import annotations

import os
import time

from memory_harness.system.platform import is_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    import subprocess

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
    import select  # Only once a program is run, which a quiet step never does.

    ready: list[int] = select.select(pipes, [], [], seconds)[0] if seconds > 0 else []
    return ready


def run(
    command: list[str], environment: dict[str, str], seconds: float, most: int
) -> tuple[int, bytes, bytes]:
    """`subprocess.run` without its import, which costs as much as starting Python.

    Raises TimeoutError after `seconds`, and OverflowError past `most` bytes of output.
    """
    (out, out_end) = os.pipe()
    (err, err_end) = os.pipe()
    actions: list[tuple[int | str, ...]] = [
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_DUP2, out_end, 1),
        (os.POSIX_SPAWN_DUP2, err_end, 2),
    ]
    received = {out: bytearray(), err: bytearray()}
    try:
        try:
            pid = os.posix_spawn(
                command[0], command, environment, file_actions=actions, setpgroup=0
            )
        finally:
            os.close(out_end)
            os.close(err_end)
        try:
            _drain(received, time.monotonic() + seconds, most)
        except BaseException:
            end_group(pid)
            raise
        finally:
            _, status = os.waitpid(pid, 0)
    finally:
        os.close(out)
        os.close(err)
    return os.waitstatus_to_exitcode(status), bytes(received[out]), bytes(received[err])


def _drain(received: dict[int, bytearray], deadline: float, most: int) -> None:
    pending = list(received)
    while pending:
        if not (ready := readable(pending, deadline - time.monotonic())):
            raise TimeoutError
        for pipe in ready:
            chunk = os.read(pipe, 1 << 16)
            received[pipe] += chunk
            if not chunk:
                pending.remove(pipe)
            if len(received[pipe]) > most:
                raise OverflowError


def start_apart(command: str | list[str], folder: str) -> subprocess.Popen[bytes]:
    """A shell line or an argument list, in a group of its own and with its output in one pipe."""
    import subprocess  # Only once a check is run.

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
    """With pipes to and from it. A client that kills this process's group does not kill it.

    At a terminal it stays in the group, to hear Ctrl-C and to be able to ask for a passphrase.
    """
    import subprocess  # Only once a commit is made.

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
    try:
        os.killpg(pid, 9)
    except OSError:
        pass  # It has ended by itself.
