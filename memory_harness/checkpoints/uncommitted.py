"""What a session need not commit: all, or the paths under `## Uncommitted`."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.memory.progress import Progress, entry_covers, uncommitted_entries
from memory_harness.text import decoding, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.file import File
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.work import Work


def declared(project: Project, work: Work, progress: Progress, head: str) -> list[str]:
    """The section's entries, less those that the file merely inherited from a commit."""
    entries = progress.uncommitted
    if set(entries) <= set(work.declared):
        return entries
    inherited = _entries_at(project, progress.file, head)
    return [entry for entry in entries if entry in work.declared or entry not in inherited]


def _entries_at(project: Project, file: File, head: str) -> list[str]:
    if not (head and project.repository and file.in_tree):
        return []
    try:
        content = decoding.decode(project.repository.show(head, file.in_tree) or b"", file.name)
    except Fault:
        return []
    return uncommitted_entries(redact.redact(content))


def excused(project: Project, work: Work) -> list[str]:
    """The session's dirty paths that are named there and, if any is, its dirty memory files."""
    dirty = work.dirty
    entries = declared(project, work, Progress(project), work.tree.head) if dirty else []
    named = {path for path in dirty if any(entry_covers(entry, path) for entry in entries)}
    others = set(project.locations.work_among(dirty))
    return [path for path in dirty if path in named or path not in others] if named else []


def expects_commits(project: Project, session: Session | None) -> bool:
    """Whether the agent is to commit its work, as against only checkpointing it."""
    gate = project.config.stop
    held = session and session.conversation.no_commit and gate.dirty != "strict"
    return bool(project.repository and gate.dirty != "off" and gate.max_refusals and not held)
