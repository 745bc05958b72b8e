"""An edit of the main memory files, where a branch or the private memory has its own."""

from __future__ import annotations

from memory_harness.events import Finding
from memory_harness.project.locations import BRANCH_FILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


def after_edits(project: Project, _session: Session, edits: list[str]) -> list[Finding]:
    locations = project.locations
    if not (locations.private or locations.branch().folder):
        return []
    findings = []
    for role in BRANCH_FILES:
        main = locations.shared(role)
        if main.is_among(edits):
            from memory_harness.messages import guard_messages

            words = guard_messages.wrong_file(main.name, locations.file_for(role).name)
            findings.append(Finding("misplaced", main.name, words))
    return findings
