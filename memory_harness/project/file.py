"""One of the user's files, read and written without ever leaving the project.

A quiet step only asks where a file is and whether it has changed, so what handles its text is
imported when the text is needed.
"""

from __future__ import annotations

import os
import sys

from memory_harness.errors import Fault
from memory_harness.system import files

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
        self.allowed = allowed  # False if a link leads out of the project.
        self.scratch = ""  # Where a temporary file is out of git's sight.
        self.record = ""  # Its number, if it is one of a folder of decision records.
        # Whether git ignores it although a setting or a link, which a clone can choose, led here.
        # None for a file in its usual place, about which git is never asked.
        self.check_ignored: Callable[[], bool] | None = None

    def confined(self) -> str:
        """The real path, for reading or writing."""
        if not self.allowed:
            raise Fault(f"{self.name} links to a place outside the project. Make it a real file.")
        return self.path

    def is_among(self, paths: Iterable[str]) -> bool:
        """The paths are real ones, each absolute or relative to the project."""
        return not {self.in_tree, self.path}.isdisjoint(paths)

    def digest(self) -> str:
        """The digest of its bytes; empty if there is no file."""
        try:
            data = files.read(self.confined())
        except (OSError, Fault):
            return f"unreadable {files.stamp(self.path)}"
        return "" if data is None else files.digest(data)

    def stamp(self) -> str:
        stamp = files.stamp(self.path)
        if stamp and self.check_ignored and self.check_ignored():
            return f"{stamp} private"
        return stamp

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
        from memory_harness.text import decoding, redact

        content = decoding.decode(self.read_bytes() or b"", self.name)
        if content.count("\n") > MAX_LINES:
            raise Fault(
                f"{self.name} is over the limit of {MAX_LINES:,} lines. Split or shorten it."
            )
        return redact.redact(content) if masked else content

    def read_whole(self) -> str:
        """Unmasked and of any size, for a command that makes the file smaller."""
        from memory_harness.text import decoding

        return decoding.decode(self.read_bytes(sys.maxsize) or b"", self.name)

    def write(self, content: str) -> None:
        """For commands only: hooks never write the user's files."""
        from memory_harness.text import decoding

        self.write_bytes(decoding.encode_like(self._as_it_is(), content))

    def amend(self, content: str) -> None:
        """Write a change in one place of a file that has been read, and leave every other byte."""
        from memory_harness.text import decoding

        self.write_bytes(decoding.amended(self._as_it_is(), content))

    def _as_it_is(self) -> bytes:
        return files.read(self.confined(), most=sys.maxsize) or b""

    def write_bytes(self, data: bytes) -> None:
        from memory_harness.project import written

        scratch = self.scratch
        if os.path.realpath(scratch) != scratch or not os.path.isfile(f"{scratch}/.gitignore"):
            scratch = ""  # state/ lies behind a link, or is not yet hidden from git.
        if scratch and self.in_tree:
            written.record(scratch, self.path, self._as_it_is(), data)
        files.rewrite(self.confined(), data, scratch)


class Inheriting(File):
    """A file that has not been written yet, and until then reads as another."""

    def __init__(self, own: File, source: File) -> None:
        super().__init__(own.name, own.path, own.in_tree, allowed=own.allowed)
        self._own = own
        self.source = source
        self.scratch = own.scratch

    def stamp(self) -> str:
        return self._own.stamp() or self.source.stamp()

    def read_bytes(self, most: int = MAX_BYTES) -> bytes | None:
        file = self._own if self._own.stamp() else self.source
        return file.read_bytes(most)
