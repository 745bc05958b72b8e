"""Reading and writing files so that a crash leaves each one whole."""

from __future__ import annotations

import os
import stat
from _blake2 import blake2b

from memory_harness.errors import Fault
from memory_harness.system import platform

OWNER_ONLY = 0o600
MAX_BYTES = 16 * 1024 * 1024


def digest(data: str | bytes) -> str:
    raw = data.encode("utf-8", "replace") if isinstance(data, str) else data
    return blake2b(raw, digest_size=8).hexdigest()


def text_digest(data: bytes) -> str:
    """A digest that is the same for either kind of line ending, as git may convert those."""
    return digest(data.replace(b"\r\n", b"\n"))


def stamp(path: str) -> str:
    """Changes whenever the file does; empty if there is none.

    A clone cannot choose an inode or a ctime, so a planted cache never matches a stamp.
    """
    try:
        info = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{info.st_size}-{info.st_mtime_ns}-{info.st_ctime_ns}-{info.st_ino}"


def changed_at(path: str) -> float:
    """When the file last changed in any way, or 0 if there is no such file."""
    try:
        return os.lstat(path).st_ctime
    except (OSError, ValueError):
        return 0.0


def names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def read(path: str, *, follow: bool = True, most: int = MAX_BYTES) -> bytes | None:
    """The file's bytes, or None if there is no such file."""
    try:
        descriptor = platform.open_regular(path, follow=follow)
    except (FileNotFoundError, NotADirectoryError):
        return None
    with open(descriptor, "rb", buffering=0) as file:
        if os.fstat(descriptor).st_size > most:
            raise Fault(f"{path} is over the limit of {most >> 20} MB. Split or shorten it.")
        return file.read()


def append_line(path: str, line: bytes, *, mode: int = 0o644) -> int:
    """Returns the size that the file had. A single write cannot interleave with another one."""
    descriptor = platform.open_regular(path, "append", follow=False, permissions=mode)
    try:
        size = os.fstat(descriptor).st_size
        # A full disk may have torn the last line, which must not take this one along.
        torn = size > 0 and platform.read_at(descriptor, size - 1, size) != b"\n"
        if torn:
            line = b"\n" + line
        os.write(descriptor, line + b"\n")
    finally:
        os.close(descriptor)
    return size


def replace(
    path: str, data: bytes, *, mode: int | None = None, durable: bool = False, scratch: str = ""
) -> None:
    """Put `data` at `path` in one step. A symlink there is replaced, not followed."""
    folder, name = os.path.split(path)
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    temporary = f"{scratch or folder}/.{name[:100]}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "xb") as file:
            if mode is not None:
                os.chmod(temporary, mode)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise


def rewrite(path: str, data: bytes, scratch: str = "") -> None:
    """Replace one of the user's files, keeping its mode and any symlink to it.

    A process that is killed leaves its temporary file in `scratch`, if that can be used.
    """
    target = os.path.realpath(path)
    mode = stat.S_IMODE(os.stat(target).st_mode) if os.path.exists(target) else None
    try:
        replace(target, data, mode=mode, durable=True, scratch=scratch)
    except OSError:
        if not scratch:
            raise
        replace(target, data, mode=mode, durable=True)


def keep_private(path: str) -> None:
    """Create the file if it is missing, and see that only its owner can read it."""
    os.close(platform.open_regular(path, "write", permissions=OWNER_ONLY))
    if stat.S_IMODE(os.stat(path).st_mode) != OWNER_ONLY:
        os.chmod(path, OWNER_ONLY)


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
