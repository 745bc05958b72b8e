"""The generated files under state/.

A clone can bring a `state/` of its own, so nothing in it is followed as a link or trusted as code.
"""

from __future__ import annotations

import os
import time

from memory_harness.errors import Fault
from memory_harness.project.locations import STATE, state_folder
from memory_harness.system import files, package, platform
from memory_harness.text import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar

    from memory_harness.project.file import File
    from memory_harness.state.kinds import Kind
    from memory_harness.system.git import Repository

    T = TypeVar("T")

VERSION = 1
MAX_BYTES = 256 * 1024 * 1024  # Far over what the most files that a tree may have would take.


def encoded(value: dict[str, Any]) -> bytes:
    return fastjson.dumps({"version": VERSION, **value}).encode() + b"\n"


class _Writing:
    """One wording for one cause, whichever file met it, so that it is told once."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, OSError):
            raise Fault(
                f"{STATE} cannot be written ({error.strerror or error}). Free some space or "
                "correct its permissions."
            ) from None


class Store:
    """Whatever goes wrong in writing is a Fault that names state/ as its cause."""

    def __init__(self, root: str) -> None:
        self._folder = state_folder(root)
        self._refusal = ""
        self._ignored = False
        self._checked: set[str] = set()
        self._loaded: dict[str, tuple[str, Any]] = {}

    def refuse_if_committed(self, repository: Repository) -> None:
        """Writing to tracked state would change what git sees. A clone's cache never matches."""

        def ask_git() -> None:
            try:
                tracked = repository.tracked(STATE)
            except Fault:
                return  # The first use of git that matters reports it.
            if any(os.path.lexists(f"{repository.root}/{name}") for name in tracked):
                self._refusal = f"{STATE} is committed. Run `git rm -r {STATE}` and commit that."

        self.cached("untracked", [repository.index], ask_git)

    def path(self, name: str) -> str:
        if self._refusal:
            raise Fault(self._refusal)
        path = f"{self._folder}/{name}"
        folder = os.path.dirname(path)
        if folder not in self._checked:
            if os.path.realpath(folder) != folder:
                raise Fault(f"{folder} is or lies behind a symlink. Make it a real folder.")
            self._checked.add(folder)
        return path

    def writable(self, name: str) -> str:
        """The path of a file about to be written, in a folder that git is sure to ignore."""
        ignore = self.path(".gitignore")
        path = self.path(name)
        with _Writing():
            if not self._ignored and self.read_bytes(".gitignore") != b"*\n":
                # Written in place: git would list a temporary file until this one exists.
                os.makedirs(self._folder, exist_ok=True)
                with open(platform.open_regular(ignore, "write", follow=False), "wb") as file:
                    file.write(b"*\n")
                    file.truncate()
            self._ignored = True
            if not os.path.isdir(os.path.dirname(path)):
                os.makedirs(os.path.dirname(path), exist_ok=True)
        return path

    def names(self, folder: str) -> list[str]:
        try:
            return [n for n in files.names(self.path(f"{folder}/")) if not n.startswith(".")]
        except Fault:
            return []

    def next_moment(self, folder: str) -> int:
        """Microseconds to name a file by, so that it sorts last even if the clock was set back."""
        moments = (name.partition("-")[0].partition(".")[0] for name in self.names(folder))
        latest = max((int(moment) for moment in moments if moment.isdecimal()), default=0)
        return max(time.time_ns() // 1000, latest + 1)

    def everything(self) -> list[str]:
        """The name of every file, at any depth."""
        top = os.path.dirname(self.path("any"))
        return [f"{at}/{name}"[len(top) + 1 :] for at, _, names in os.walk(top) for name in names]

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
        with _Writing():
            files.replace(self.writable(name), data, mode=mode, durable=durable)

    def write(self, name: str, value: dict[str, Any]) -> None:
        self.write_bytes(name, encoded(value))

    def append(self, name: str, line: str, *, mode: int = 0o644) -> int:
        """Returns the size that the file had."""
        with _Writing():
            return files.append_line(self.writable(name), line.encode(), mode=mode)

    def rename(self, name: str, new_name: str) -> None:
        with _Writing():
            os.replace(self.path(name), self.path(new_name))

    def remove(self, name: str) -> None:
        files.remove(self.path(name))

    def trim(self, kind: Kind, folder: str) -> None:
        """Remove the oldest of the folder's files of that kind, if there are too many."""
        for name in kind.excess([f"{folder}/{name}" for name in self.names(folder)]):
            self.remove(name)

    def modified(self, name: str) -> float:
        """0 if there is no such file."""
        try:
            return os.lstat(f"{self._folder}/{name}").st_mtime
        except OSError:
            return 0.0

    def lock(self, name: str, seconds: float = platform.LOCK_SECONDS) -> platform.Lock:
        with _Writing():
            return platform.Lock(self.writable(f"{name}.lock"), seconds)

    def once(self, name: str, load: Callable[[], T]) -> T:
        """What `load` made of the file earlier in this run, if that has not changed."""
        stamp = self.stamp(name)
        if name not in self._loaded or self._loaded[name][0] != stamp:
            self._loaded[name] = stamp, load()
        known: T = self._loaded[name][1]
        return known

    def drop_caches(self) -> None:
        for name in self.names("cache"):
            self.remove(f"cache/{name}")

    def cached(self, name: str, sources: Sequence[File | str], compute: Callable[[], T]) -> T:
        """`compute()`, which must give JSON, run again only once a source file has changed."""
        # The package's own stamp makes an upgrade a change.
        watched = (*sources, f"{package.FOLDER}/__init__.py")
        key = [
            f"{file} {files.stamp(file)}"
            if isinstance(file, str)
            else f"{file.name} {file.stamp()}"
            for file in watched
        ]
        stored = self.read(f"cache/{name}.json")
        if stored.get("key") == key and "value" in stored:
            known: T = stored["value"]
            return known
        value = compute()
        try:
            self.write(f"cache/{name}.json", {"key": key, "value": value})
        except Fault:
            pass  # Saving the session reports unwritable state; a cache only makes it slower.
        return value
