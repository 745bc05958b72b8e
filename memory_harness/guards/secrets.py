"""A secret in a memory file, or in a commit that the agent made, caught before it travels."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.events import Finding
from memory_harness.guards.ending import Ending
from memory_harness.messages import guard_messages
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.session.notes import Coverage
from memory_harness.session.session import Session
from memory_harness.text import redact
from memory_harness.work import barred
from memory_harness.work.work import Work

_MOST_COMMITTED = 50
_MAX_BYTES = 1024 * 1024


def after_memory_edits(project: Project, edits: list[str]) -> list[Finding]:
    return _in_memory_files(project, edits)


def after_commit(project: Project, work: Work) -> list[Finding]:
    repository = project.repository
    if repository is None or work.git_failed:
        return []
    memory = project.locations.memory_among(work.just_committed)
    memory_first = sorted(work.just_committed, key=lambda path: path not in memory)
    findings = []
    for path in memory_first[:_MOST_COMMITTED]:
        content = barred.as_text((repository.show("HEAD", path) or b"")[:_MAX_BYTES])
        numbers = redact.secret_lines(content, path)
        if not numbers:
            continue
        earlier = barred.lines_in(project, work.head_before, path)
        lines = content.split("\n")
        if added := [number for number in numbers if lines[number - 1].strip() not in earlier]:
            words = guard_messages.secret_committed(path, added)
            findings.append(Finding("secret", f"{added} of {path}", words, notice=words))
    return findings


def after_checkpoint(project: Project, _coverage: Coverage) -> list[Finding]:
    return _in_file(project.locations.progress())


def at_stop(project: Project, _session: Session, work: Work, _ending: Ending) -> list[Finding]:
    return _in_memory_files(project, work.dirty)


def _in_memory_files(project: Project, paths: list[str]) -> list[Finding]:
    findings = []
    for path in sorted(project.locations.memory_among(paths)):
        findings += _in_file(project.locations.named(path))
    return findings


def _in_file(file: File) -> list[Finding]:
    try:
        lines = redact.secret_lines(file.read(masked=False))
    except Fault:
        return []
    if not lines:
        return []
    words = guard_messages.secret(file.name, lines)
    return [Finding("secret", f"{len(lines)} in {file.name}", words, notice=words)]
