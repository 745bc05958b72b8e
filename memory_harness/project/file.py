"""One of the user's files, read and written without ever leaving the project."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.system import files
from memory_harness.text import decoding, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


MAX_BYTES = 8 * 1024 * 1024
MAX_LINES = 100_000


class File:
    """A file's name as it is shown, its real path, and its path in the tree if it has one."""

    def __init__(self, name: str, path: str, in_tree: str | None, *, allowed: bool) -> None:
        self.name = name
        self.path = path
        self.in_tree = in_tree
        self.allowed = allowed  # False: a link leads to where a repository may not send us.

    def confined(self) -> str:
        """The real path, for reading or writing."""
        if not self.allowed:
            raise Fault(f"{self.name} links to a place outside the project. Make it a real file.")
        return self.path

    def is_among(self, paths: Iterable[str]) -> bool:
        """Of real paths, each absolute or relative to the project."""
        return any(path in (self.in_tree, self.path) for path in paths)

    def digest(self) -> str:
        """Of its bytes; empty if there is no file."""
        try:
            data = files.read(self.confined())
        except (OSError, Fault):
            return "unreadable"
        return "" if data is None else files.digest(data)

    def stamp(self) -> str:
        return files.stamp(self.path)

    def read_bytes(self) -> bytes | None:
        try:
            return files.read(self.confined(), most=MAX_BYTES)
        except OSError as error:
            raise Fault(f"{self.name} cannot be read ({error}). Make it a readable file.") from None

    def read(self, *, masked: bool = True) -> str:
        """The file's text, by default without its secrets; empty if there is no file."""
        content = decoding.decode(self.read_bytes() or b"", self.name)
        if content.count("\n") > MAX_LINES:
            raise Fault(
                f"{self.name} is over the limit of {MAX_LINES:,} lines. Split or shorten it."
            )
        return redact.redact(content) if masked else content

    def write(self, content: str) -> None:
        """For commands only: hooks never write the user's files."""
        path = self.confined()
        files.rewrite(path, decoding.encode_like(files.read(path) or b"", content))

    def amend(self, content: str) -> None:
        """Write a change in one place of a file that has been read, and leave every other byte."""
        path = self.confined()
        files.rewrite(path, decoding.amended(files.read(path) or b"", content))


class Inheriting(File):
    """One that has not been written yet, and until then reads as another."""

    def __init__(self, own: File, source: File) -> None:
        super().__init__(own.name, own.path, own.in_tree, allowed=own.allowed)
        self._own, self.source = own, source

    def stamp(self) -> str:
        return self._own.stamp() or self.source.stamp()

    def read_bytes(self) -> bytes | None:
        return (self._own if self._own.stamp() else self.source).read_bytes()
