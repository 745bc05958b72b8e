"""What `install` writes outside the memory, which must not be taken for unfinished work."""

from __future__ import annotations

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.project.project import Project

BEGIN = "<!-- memory-harness:begin -->"
END = "<!-- memory-harness:end -->"
ATTRIBUTES = ".gitattributes"
DRIVER = "memory-harness"


def is_all_ours(project: Project, head: str, path: str) -> bool:
    """Whether the path differs from the commit only in what `install` put there."""
    if path.startswith(hosts.SKILLS):
        return True
    is_shared_with_user = path == ATTRIBUTES or path.startswith(hosts.INSTRUCTIONS)
    if not is_shared_with_user or project.repository is None:
        return False
    try:
        now = project.locations.named(path).read_bytes() or b""
        committed = project.repository.show(head, path) if head else None
    except Fault:
        return False
    before = committed or b""
    return now != before and _users_part(now) == _users_part(before)


def _users_part(data: bytes) -> list[bytes]:
    start, _, rest = data.partition(BEGIN.encode())
    lines = (start + rest.partition(END.encode())[2]).splitlines()
    ours = (b".md merge=union", b'.md" merge=union', f" merge={DRIVER}".encode())
    return [line for line in lines if line.strip() and not line.endswith(ours)]
