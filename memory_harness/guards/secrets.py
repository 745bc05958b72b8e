"""A secret in a memory file, caught before it is committed."""

from __future__ import annotations

from memory_harness import hosts, messages
from memory_harness.errors import Fault
from memory_harness.events import Finding
from memory_harness.text import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.guards import Ending
    from memory_harness.project.file import File
    from memory_harness.project.project import Project
    from memory_harness.session.notes import Coverage
    from memory_harness.session.session import Session
    from memory_harness.work.work import Work


def after_edits(project: Project, _session: Session, edits: list[str]) -> list[Finding]:
    return among(project, edits)


def after_checkpoint(project: Project, _coverage: Coverage) -> list[Finding]:
    return _in(project.locations.progress())


def at_stop(project: Project, _session: Session, work: Work, _ending: Ending) -> list[Finding]:
    return among(project, work.dirty)


def among(project: Project, paths: list[str]) -> list[Finding]:
    work = set(project.locations.work_among(paths))
    memory = [path for path in paths if path not in work and not path.startswith(hosts.SETTINGS)]
    return [finding for path in memory for finding in _in(project.locations.named(path))]


def _in(file: File) -> list[Finding]:
    try:
        lines = redact.secret_lines(file.read(masked=False))
    except Fault:
        return []
    words = messages.secret(file.name, lines)
    return [Finding("secret", f"{len(lines)} in {file.name}", words, notice=words)] if lines else []
