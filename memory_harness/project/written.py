"""What our commands and the agents have made of the memory files.

A content that can be reached from the last commit's by these steps holds nothing typed by hand.
"""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.state import kinds
from memory_harness.system import files

NAME = "written.log"
ANY = "any"  # A step from here vouches for its content, whatever came before.
_MAX_BYTES = kinds.WRITTEN.most_bytes
_LAYOUT = b" \t\r\n*_+-|\\"


def substance(data: bytes) -> str:
    """A digest that a Markdown formatter leaves as it is."""
    return files.digest(data.translate(None, _LAYOUT))


def record(state: str, path: str, before: bytes | None, after: bytes) -> None:
    """With nothing `before`, this vouches for an agent's edit."""
    if before is None:
        steps = [(ANY, substance(after))]
    else:
        steps = [(digest(before), digest(after)) for digest in (substance, files.text_digest)]
    lines = "\n".join(f"{files.digest(path)} {old} {new}" for old, new in steps)
    log = f"{state}/{NAME}"
    try:
        if files.append_line(log, lines.encode()) > _MAX_BYTES:
            files.replace(log, (files.read(log, follow=False) or b"")[-_MAX_BYTES // 2 :])
    except (OSError, Fault):
        pass  # The file then counts as edited by hand, which only keeps it out of our commits.


class Steps:
    def __init__(self, log: bytes) -> None:
        rows = (line.split(" ") for line in log.decode("ascii", "replace").split("\n"))
        self._rows = [row for row in rows if len(row) == 3]

    def lead(self, path: str, starts: list[str], end: str) -> bool:
        key = files.digest(path)
        reached = set(starts)
        for name, old, new in self._rows:
            if name == key and old in reached:
                reached.add(new)
        return end in reached

    def end_in(self, path: str, end: str) -> bool:
        key = files.digest(path)
        return any(name == key and new == end for name, _, new in self._rows)
