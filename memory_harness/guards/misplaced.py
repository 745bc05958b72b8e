"""An edit of the main memory files, where a branch or the private memory has its own."""

from __future__ import annotations

from memory_harness.events import Finding
from memory_harness.messages import guard_messages
from memory_harness.project.locations import BRANCH_FILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


def after_edits(project: Project, _session: Session, edits: list[str]) -> list[Finding]:
    locations = project.locations
    if not (locations.private or locations.branch().folder):
        return []
    pairs = ((locations.shared(role), locations.of(role)) for role in BRANCH_FILES)
    return [
        Finding("misplaced", main.name, guard_messages.wrong_file(main.name, own.name))
        for main, own in pairs
        if main.is_among(edits)
    ]
