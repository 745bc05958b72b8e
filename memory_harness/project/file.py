"""One of the user's files, read and written without ever leaving the project."""

from __future__ import annotations

import os
import sys

from memory_harness.errors import Fault
from memory_harness.project import written
from memory_harness.system import files
from memory_harness.text import decoding, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


MAX_BYTES = 8 * 1024 * 1024
MAX_LINES = 100_000


class File:
    """A file's name as it is shown, its real path, and its path in the tree if it has one."""

    def __init__(self, name: str, path: str, in_tree: str | None, *, allowed: bool) -> None:
        self.name = name
        self.path = path
        self.in_tree = in_tree
        self.allowed = allowed  # False: a link leads to where a repository may not send us.
        self.scratch = ""  # Where a temporary file is out of git's sight.
        self.record = ""  # Its number, if it is one of a folder of decision records.
        self.is_private: Callable[[], bool] = bool  # git ignores it, and a clone chose it.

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
            return f"unreadable {files.stamp(self.path)}"
        return "" if data is None else files.digest(data)

    def stamp(self) -> str:
        stamp = files.stamp(self.path)
        return f"{stamp} private" if stamp and self.is_private() else stamp

    def is_withheld(self) -> bool:
        return self.stamp().endswith("private")

    def read_bytes(self, most: int = MAX_BYTES) -> bytes | None:
        if self.is_withheld():
            raise Fault(
                f"{self.name} is not read: git ignores it, or could not say, and no setting or "
                "link may bring in such a file. If it holds nothing private, `git add -f` it."
            )
        try:
            return files.read(self.confined(), most=most)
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

    def read_whole(self) -> str:
        """Unmasked and of any size, for a command that makes the file smaller."""
        return decoding.decode(self.read_bytes(sys.maxsize) or b"", self.name)

    def write(self, content: str) -> None:
        """For commands only: hooks never write the user's files."""
        self.write_bytes(decoding.encode_like(self._as_it_is(), content))

    def amend(self, content: str) -> None:
        """Write a change in one place of a file that has been read, and leave every other byte."""
        self.write_bytes(decoding.amended(self._as_it_is(), content))

    def _as_it_is(self) -> bytes:
        return files.read(self.confined(), most=sys.maxsize) or b""

    def write_bytes(self, data: bytes) -> None:
        hidden = os.path.realpath(self.scratch) == self.scratch
        hidden = hidden and os.path.isfile(f"{self.scratch}/.gitignore")
        if hidden and self.in_tree:
            written.record(self.scratch, self.path, self._as_it_is(), data)
        files.rewrite(self.confined(), data, self.scratch if hidden else "")


class Inheriting(File):
    """One that has not been written yet, and until then reads as another."""

    def __init__(self, own: File, source: File) -> None:
        super().__init__(own.name, own.path, own.in_tree, allowed=own.allowed)
        self._own = own
        self.source = source
        self.scratch = own.scratch

    def stamp(self) -> str:
        return self._own.stamp() or self.source.stamp()

    def read_bytes(self, most: int = MAX_BYTES) -> bytes | None:
        return (self._own if self._own.stamp() else self.source).read_bytes(most)
