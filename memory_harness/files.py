"""Reading, replacing and locking files so that a crash leaves each one whole."""

from __future__ import annotations

import os
import stat
import time
from _blake2 import blake2b

from memory_harness.errors import Fault

MAX_BYTES = 16 * 1024 * 1024
LOCK_SECONDS = 5.0


def digest(data: str | bytes) -> str:
    raw = data.encode("utf-8", "replace") if isinstance(data, str) else data
    return blake2b(raw, digest_size=8).hexdigest()


def stamp(path: str) -> str:
    """Changes whenever the file does; empty if there is none.

    A clone cannot choose an inode or a ctime, so a planted cache never matches a stamp.
    """
    try:
        info = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{info.st_size}-{info.st_mtime_ns}-{info.st_ctime_ns}-{info.st_ino}"


def names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def open_regular(path: str, flags: int = os.O_RDONLY) -> int:
    """A descriptor for a regular file. A pipe or a device in its place would hang a hook."""
    descriptor = os.open(path, flags | os.O_NONBLOCK, 0o644)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(f"{path} is not a regular file")
    return descriptor


def read(path: str, flags: int = 0, most: int = MAX_BYTES) -> bytes | None:
    """The file's bytes, or None if there is no such file."""
    try:
        descriptor = open_regular(path, os.O_RDONLY | flags)
    except (FileNotFoundError, NotADirectoryError):
        return None
    with open(descriptor, "rb", buffering=0) as file:
        if os.fstat(descriptor).st_size > most:
            raise Fault(f"{path} is over the limit of {most >> 20} MB. Split or shorten it.")
        return file.read()


def replace(path: str, data: bytes, *, mode: int | None = None, durable: bool = False) -> None:
    """Put `data` at `path` in one step. A symlink there is replaced, not followed."""
    folder, name = os.path.split(path)
    os.makedirs(folder, exist_ok=True)
    temporary = f"{folder}/.{name[:100]}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "xb") as file:
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise


def rewrite(path: str, data: bytes) -> None:
    """Replace one of the user's files, keeping its mode and any symlink to it."""
    target = os.path.realpath(path)
    mode = stat.S_IMODE(os.stat(target).st_mode) if os.path.exists(target) else None
    replace(target, data, mode=mode, durable=True)


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass


def newest_first(folder: str) -> list[tuple[float, str]]:
    """The modification time and name of each entry in the folder."""
    found = []
    for name in names(folder):
        try:
            found.append((os.lstat(f"{folder}/{name}").st_mtime, name))
        except OSError:
            continue  # Another process pruned it meanwhile.
    return sorted(found, reverse=True)


class Lock:
    """Excludes other processes. The kernel lifts it when its holder dies."""

    def __init__(self, path: str, seconds: float = LOCK_SECONDS) -> None:
        self.path = path
        self.seconds = seconds

    def __enter__(self) -> None:
        self.descriptor = open_regular(self.path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW)
        deadline = time.monotonic() + self.seconds
        while True:
            try:
                return os.lockf(self.descriptor, os.F_TLOCK, 0)
            except (BlockingIOError, PermissionError):
                if time.monotonic() > deadline:
                    os.close(self.descriptor)
                    raise Fault(f"Another process holds {self.path}. Try again.") from None
                time.sleep(0.005)

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)
