"""The generated files under state/, and the journals, which have a folder of the same kind.

A clone can bring a `state/` of its own, so nothing in it is followed as a link or trusted as code.
"""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.system import files, package, platform
from memory_harness.text import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Protocol, TypeVar

    T = TypeVar("T")

    class Source(Protocol):
        name: str

        def stamp(self) -> str: ...


FOLDER = ".agent-memory/state"
VERSION = 1
MAX_BYTES = 256 * 1024 * 1024  # Far more than the record of the largest tree would take.
# The files that every step appends to. `kinds` has all the other bounds.
JOURNAL_BYTES = 1024 * 1024
FILE_STATES_BYTES = 1024 * 1024
NOTES_BYTES = 1024 * 1024
LOG_BYTES = 2 * 1024 * 1024


def encoded(value: dict[str, Any]) -> bytes:
    return fastjson.dumps({"version": VERSION, **value}).encode() + b"\n"


class Store:
    """Whatever goes wrong in writing is a Fault that names the folder as its cause."""

    def __init__(self, root: str, folder: str = FOLDER) -> None:
        self._shown_as = folder
        self._folder = os.path.join(root, folder)
        self._refusal = ""
        self._real_folders: set[str] = set()
        self._is_hidden = False
        self._loaded: dict[str, tuple[str, Any]] = {}

    def _unwritable(self, error: OSError) -> Fault:
        """The wording does not name the file, so that the user is told of one cause only once."""
        return Fault(
            f"{self._shown_as} cannot be written ({error.strerror or error}). Free some space or "
            "correct its permissions."
        )

    def refuse_all(self, reason: str) -> None:
        """From now on nothing is read, and every write fails for this reason."""
        self._refusal = reason

    def path(self, name: str) -> str:
        if self._refusal:
            raise Fault(self._refusal)
        path = f"{self._folder}/{name}"
        folder = path.rpartition("/")[0]
        if not self._is_real(folder):
            if not self._is_real(self._folder):
                folder = self._folder  # One cause gets one wording, so that it is told once.
            raise Fault(f"{folder} is or lies behind a symlink. Make it a real folder.")
        return path

    def _is_real(self, folder: str) -> bool:
        if folder in self._real_folders:
            return True
        if folder == self._folder:
            is_real = os.path.realpath(folder) == folder
        else:
            parent, _, name = folder.rpartition("/")
            is_plain = name not in ("", ".", "..") and not os.path.islink(folder)
            is_real = is_plain and self._is_real(parent)
        if is_real:
            self._real_folders.add(folder)
        return is_real

    def writable(self, name: str) -> str:
        """The path of a file about to be written, in a folder that git is sure to ignore."""
        path = self.path(name)
        folder = path.rpartition("/")[0]
        try:
            if not self._is_hidden and self.read_bytes(".gitignore") != b"*\n":
                self._hide_from_git()
            if not os.path.isdir(folder):
                os.makedirs(folder, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error) from None
        self._is_hidden = True
        return path

    def _hide_from_git(self) -> None:
        # Written in place, because git would list a temporary file until this one exists.
        os.makedirs(self._folder, exist_ok=True)
        descriptor = platform.open_regular(self.path(".gitignore"), "write", follow=False)
        with open(descriptor, "wb") as file:
            file.write(b"*\n")
            file.truncate()

    def names(self, folder: str) -> list[str]:
        """The names in a folder under state/, or in state/ itself if `folder` is empty."""
        try:
            path = self.path(f"{folder}/" if folder else "")
            return [name for name in files.names(path) if name[0] != "."]
        except Fault:
            return []

    def stamp(self, name: str) -> str:
        return files.stamp(f"{self._folder}/{name}")

    def read_bytes(self, name: str) -> bytes | None:
        try:
            return files.read(self.path(name), follow=False, most=MAX_BYTES)
        except (OSError, Fault):
            return None

    def read(self, name: str) -> dict[str, Any]:
        """The stored object; empty if it is missing, damaged or of another version."""
        value = fastjson.load_object(self.read_bytes(name) or b"")
        return value if value and value.get("version") == VERSION else {}

    def write_bytes(
        self, name: str, data: bytes, *, mode: int | None = None, durable: bool = False
    ) -> None:
        try:
            files.replace(self.writable(name), data, mode=mode, durable=durable)
        except OSError as error:
            raise self._unwritable(error) from None

    def write(self, name: str, value: dict[str, Any]) -> None:
        self.write_bytes(name, encoded(value))

    def append(self, name: str, line: str, *, mode: int = 0o644) -> int:
        """Returns the size that the file had."""
        try:
            return files.append_line(self.writable(name), line.encode(), mode=mode)
        except OSError as error:
            raise self._unwritable(error) from None

    def rename(self, name: str, new_name: str) -> None:
        try:
            os.replace(self.path(name), self.path(new_name))
        except OSError as error:
            raise self._unwritable(error) from None

    def remove(self, name: str) -> None:
        files.remove(self.path(name))

    def lock(self, name: str, seconds: float = platform.LOCK_SECONDS) -> platform.Lock:
        try:
            return platform.Lock(self.writable(f"{name}.lock"), seconds)
        except OSError as error:
            raise self._unwritable(error) from None

    def once(self, name: str, load: Callable[[], T]) -> T:
        """What `load` made of the file earlier in this run, if the file has not changed since."""
        stamp = self.stamp(name)
        if name not in self._loaded or self._loaded[name][0] != stamp:
            self._loaded[name] = stamp, load()
        known: T = self._loaded[name][1]
        return known

    def drop_caches(self) -> None:
        for name in self.names("cache"):
            self.remove(f"cache/{name}")

    def cached(self, name: str, sources: Sequence[Source | str], compute: Callable[[], T]) -> T:
        """`compute()`, which must give JSON, run again only once a source file has changed."""
        # The package counts as a source too, so that an upgrade renews every cache.
        key = [_key_of(source) for source in (*sources, f"{package.FOLDER}/__init__.py")]
        stored = self.read(f"cache/{name}.json")
        if stored.get("key") == key and "value" in stored:
            known: T = stored["value"]
            return known
        value = compute()
        try:
            self.write(f"cache/{name}.json", {"key": key, "value": value})
        except Fault:
            pass  # Saving the session reports unwritable state. A lost cache only costs time.
        return value


def _key_of(source: Source | str) -> str:
    if isinstance(source, str):
        return f"{source} {files.stamp(source)}"
    return f"{source.name} {source.stamp()}"
