"""What our commands and the agents have made of the memory files.

The log has a row for each write: the file, and digests of its content before and after. If these
steps lead from the committed content to the present one, then nothing in it was typed by hand.
"""

import contextlib

from memory_harness.errors import Fault
from memory_harness.state import kinds
from memory_harness.system import files

NAME = "written.log"
ANY = "any"  # In place of the digest before: the new content counts, whatever it replaced.
_MAX_BYTES = kinds.WRITTEN.most_bytes
_LAYOUT = b" \t\r\n*_+-|\\"


def substance(data: bytes) -> str:
    """A digest that a Markdown formatter leaves as it is."""
    return files.digest(data.translate(None, _LAYOUT))


def record(state: str, path: str, before: bytes | None, after: bytes) -> None:
    """`before` is None for an edit of the agent's, whose earlier content is not known."""
    if before is None:
        steps = [(ANY, substance(after))]
    else:
        steps = [(digest(before), digest(after)) for digest in (substance, files.text_digest)]
    lines = "\n".join(f"{files.digest(path)} {old} {new}" for old, new in steps)
    log = f"{state}/{NAME}"
    # Without its row the file counts as edited by hand, which only keeps it out of our commits.
    with contextlib.suppress(OSError, Fault):
        if files.append_line(log, lines.encode()) > _MAX_BYTES:
            rows = files.read(log, follow=False) or b""
            files.replace(log, rows[-_MAX_BYTES // 2 :])


class Steps:
    def __init__(self, log: bytes) -> None:
        rows = (line.split(" ") for line in log.decode("ascii", "replace").split("\n"))
        self._rows = [row for row in rows if len(row) == 3]

    def lead(self, path: str, starts: list[str], end: str) -> bool:
        """Whether the steps lead from any of the digests `starts` to the digest `end`."""
        key = files.digest(path)
        reached = set(starts)
        for name, old, new in self._rows:
            if name == key and old in reached:
                reached.add(new)
        return end in reached

    def end_in(self, path: str, end: str) -> bool:
        key = files.digest(path)
        return any(name == key and new == end for name, _, new in self._rows)
