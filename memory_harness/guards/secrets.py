"""A secret in a memory file, or in a commit that the agent made, caught before it travels."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.events import Finding
from memory_harness.messages import guard_messages
from memory_harness.text import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.guards import Ending
    from memory_harness.project.file import File
    from memory_harness.project.project import Project
    from memory_harness.session.notes import Coverage
    from memory_harness.session.session import Session
    from memory_harness.work.work import Work

_MOST_COMMITTED = 50
_MAX_BYTES = 1024 * 1024


def after_edits(project: Project, _session: Session, edits: list[str]) -> list[Finding]:
    return among(project, edits)


def after_commit(project: Project, work: Work) -> list[Finding]:
    from memory_harness.guards import barred

    repository = project.repository
    findings = []
    if repository is None or work.git_failed:
        return []
    memory = project.locations.memory_among(work.just_committed)
    paths = sorted(work.just_committed, key=lambda path: path not in memory)
    for path in paths[:_MOST_COMMITTED]:
        content = barred.as_text((repository.show("HEAD", path) or b"")[:_MAX_BYTES])
        if found := redact.secret_lines(content, path):
            earlier = barred.lines_in(project, work.head_before, path)
            lines = content.split("\n")
            if added := [at for at in found if lines[at - 1].strip() not in earlier]:
                words = guard_messages.secret_committed(path, added)
                findings.append(Finding("secret", f"{added} of {path}", words, notice=words))
    return findings


def after_checkpoint(project: Project, _coverage: Coverage) -> list[Finding]:
    return _in(project.locations.progress())


def at_stop(project: Project, _session: Session, work: Work, _ending: Ending) -> list[Finding]:
    return among(project, work.dirty)


def among(project: Project, paths: list[str]) -> list[Finding]:
    memory = sorted(project.locations.memory_among(paths))
    return [finding for path in memory for finding in _in(project.locations.named(path))]


def _in(file: File) -> list[Finding]:
    try:
        lines = redact.secret_lines(file.read(masked=False))
    except Fault:
        return []
    words = guard_messages.secret(file.name, lines)
    return [Finding("secret", f"{len(lines)} in {file.name}", words, notice=words)] if lines else []
