"""The calls to the operating system that every step makes: folders, opens, locks, the alarm."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum`.
import os
import stat
import time

from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Not XDG_DATA_HOME: a client launched from the desktop lacks what a shell profile exports, and
# would look for the hooks in another place than the one `install` filled.
DATA_UNDER_HOME = ".local/share/memory-harness"
LOCK_SECONDS = 5.0
_CASE_SENSITIVE: set[str] = set()  # The folders that have been found to be so.

_MODES = {
    "read": os.O_RDONLY,
    "write": os.O_RDWR | os.O_CREAT,
    "append": os.O_RDWR | os.O_CREAT | os.O_APPEND,
    "create": os.O_WRONLY | os.O_CREAT | os.O_EXCL,
}


def expand(path: str) -> str:
    """The path with the user's home folder in place of a leading `~`."""
    return os.path.expanduser(path)


def home() -> str:
    return expand("~")


def data(name: str) -> str:
    return os.path.join(home(), DATA_UNDER_HOME, name)


def user_config(name: str) -> str:
    base = os.environ.get("XDG_CONFIG_HOME", "")
    return os.path.join(
        base if os.path.isabs(base) else expand("~/.config"), "memory-harness", name
    )


def ignores_case(path: str) -> bool:
    """Whether the file system also finds this file with the case of its name swapped."""
    folder, _, name = path.rpartition("/")
    if folder in _CASE_SENSITIVE or name == name.swapcase():
        return False
    found = os.access(f"{folder}/{name.swapcase()}", os.F_OK)
    if not found and os.access(path, os.F_OK):
        _CASE_SENSITIVE.add(folder)
    return found


def real_path(path: str) -> str:
    """The path without links, and with each name spelled as it is on disk."""
    spelled = ""
    for name in os.path.realpath(path).split("/")[1:]:
        if ignores_case(f"{spelled}/{name}"):
            try:
                there = os.listdir(spelled or "/")
            except OSError:
                there = []
            if name not in there and os.path.lexists(f"{spelled}/{name}"):
                alike = (other for other in there if other.lower() == name.lower())
                name = next(alike, name)
        spelled += f"/{name}"
    return spelled


def upwards(folder: str) -> list[str]:
    """The folder's real path, and then each of its parents."""
    chain = [real_path(folder)]
    while (parent := os.path.dirname(chain[-1])) != chain[-1]:
        chain.append(parent)
    return chain


def is_writable(path: str) -> bool:
    return os.access(path, os.W_OK)


def is_readable(path: str) -> bool:
    return os.access(path, os.R_OK)


def is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def open_regular(
    path: str, mode: str = "read", *, follow: bool = True, permissions: int = 0o644
) -> int:
    """A descriptor for a regular file. A pipe or a device in its place would hang a hook."""
    flags = _MODES[mode] | os.O_NONBLOCK
    if not follow:
        flags |= os.O_NOFOLLOW
    descriptor = os.open(path, flags, permissions)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(f"{path} is not a regular file")
    return descriptor


def is_placeholder(path: str) -> bool:
    """Whether it is what a sandbox mounts over a name to bar it: a device, or the mount point."""
    try:
        info = os.lstat(path)
    except OSError:
        return True  # The command that it was there for has just ended.
    is_read_only = not info.st_mode & 0o222
    is_mount_point = stat.S_ISREG(info.st_mode) and info.st_size == 0 and is_read_only
    return is_mount_point or stat.S_ISCHR(info.st_mode)


def read_at(descriptor: int, start: int, end: int) -> bytes:
    return os.pread(descriptor, end - start, start)


class Lock:
    """Excludes other processes, from when it is made to the end of its `with`.

    The kernel lifts it when the process that took it dies.
    """

    def __init__(self, path: str, seconds: float = LOCK_SECONDS) -> None:
        self.descriptor = open_regular(path, "write", follow=False)
        deadline = time.monotonic() + seconds
        while True:
            try:
                os.lockf(self.descriptor, os.F_TLOCK, 0)
                return
            except (BlockingIOError, PermissionError):
                if time.monotonic() > deadline:
                    os.close(self.descriptor)
                    raise Fault(f"Another process holds {path}. Try again.") from None
                time.sleep(0.005)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.lift()

    def lift(self) -> None:
        os.close(self.descriptor)


def alarm(seconds: float, ring: Callable[..., None]) -> None:
    """Interrupt whatever runs by then, in place of any earlier alarm. 0 sets none."""
    _signal.signal(_signal.SIGALRM, ring)
    _signal.setitimer(_signal.ITIMER_REAL, seconds)
