"""The generated files under .agent-memory/state/.

A clone can bring a `state/` of its own, so nothing in it is followed as a link or trusted as code.
"""

from __future__ import annotations

import os

from memory_harness import fastjson, files, places
from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

FOLDER = ".agent-memory/state"
VERSION = 1


class Store:
    def __init__(self, root: str) -> None:
        self.root = root
        self.refusal = ""
        self._ignored = False
        self._checked: set[str] = set()

    def path(self, name: str) -> str:
        if self.refusal:
            raise Fault(self.refusal)
        path = f"{self.root}/{FOLDER}/{name}"
        folder = os.path.dirname(path)
        if folder not in self._checked:
            if os.path.realpath(folder) != folder:
                raise Fault(f"{folder} is or lies behind a symlink. Make it a real folder.")
            self._checked.add(folder)
        return path

    def writable(self, name: str) -> str:
        """The path of a file about to be written, in a folder that git is sure to ignore."""
        ignore, path = self.path(".gitignore"), self.path(name)
        if not self._ignored and self.read_bytes(".gitignore") != b"*\n":
            # Written in place: git would list a temporary file until this one exists.
            os.makedirs(os.path.dirname(ignore), exist_ok=True)
            flags = os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW
            with open(files.open_regular(ignore, flags), "wb") as file:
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

    def read_bytes(self, name: str) -> bytes | None:
        try:
            return files.read(self.path(name), os.O_NOFOLLOW)
        except (OSError, Fault):
            return None

    def read(self, name: str) -> dict[str, Any]:
        """The stored object; empty if it is missing, damaged or of another version."""
        value = fastjson.load_object(self.read_bytes(name) or b"")
        return value if value and value.get("version") == VERSION else {}

    def write(self, name: str, value: dict[str, Any]) -> None:
        data = fastjson.dumps({"version": VERSION, **value}) + "\n"
        files.replace(self.writable(name), data.encode())

    def lock(self, name: str, seconds: float = files.LOCK_SECONDS) -> files.Lock:
        return files.Lock(self.writable(f"{name}.lock"), seconds)

    def drop_caches(self) -> None:
        for name in self.names("cache"):
            files.remove(self.path(f"cache/{name}"))

    def cached(self, name: str, sources: list[str], compute: Callable[[], T]) -> T:
        """`compute()`, which must give JSON, run again only once a source file has changed."""
        # The package's own stamp makes an upgrade a change.
        watched = (*sources, f"{places.PACKAGE}/__init__.py")
        key = [f"{path} {files.stamp(path)}" for path in watched]
        stored = self.read(f"cache/{name}.json")
        if stored.get("key") == key and "value" in stored:
            known: T = stored["value"]
            return known
        value = compute()
        try:
            self.write(f"cache/{name}.json", {"key": key, "value": value})
        except (OSError, Fault):
            pass  # Saving the session reports unwritable state; a cache only makes it slower.
        return value
