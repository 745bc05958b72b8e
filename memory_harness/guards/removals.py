"""A top-level definition that this session removed and that tracked files still use."""

from __future__ import annotations

from memory_harness import messages
from memory_harness.errors import Fault
from memory_harness.events import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memory_harness.guards import Ending
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.system.git import Repository
    from memory_harness.work.work import Work

SOURCES = (".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts")
_OPENERS = (
    "def ",
    "async ",
    "class ",
    "function",
    "export ",
    "const ",
    "interface ",
    "type ",
    "enum ",
)
_MOST_FILES = 30
_MOST_NAMES = 10


def at_stop(project: Project, _session: Session, work: Work, _ending: Ending) -> list[Finding]:
    repository, changed = project.repository, work.turn_work(project.locations)
    if repository is None or work.git_failed:
        return []
    # A file that was dirty before may have lost the definition at the user's hand.
    by_commit: dict[str, list[str]] = {}
    for path in [p for p in changed if p.endswith(SOURCES)][:_MOST_FILES]:
        if commit := work.commit_before(path):
            by_commit.setdefault(commit, []).append(path)
    try:
        return [
            finding
            for commit, paths in by_commit.items()
            if any(map(_may_define, repository.removed_lines(commit, paths)))
            for path in paths
            for finding in _still_used(project, repository, commit, path, changed)
        ]
    except Fault:
        return []


def _may_define(line: str) -> bool:
    return line.startswith(_OPENERS) or (line[:1].isupper() and "=" in line)


def _source(project: Project, path: str) -> bytes | None:
    """None if it cannot be read, which is not the same as its being empty or gone."""
    try:
        return project.locations.named(path).read_bytes() or b""
    except Fault:
        return None


def _still_used(
    project: Project, repository: Repository, commit: str, path: str, changed: list[str]
) -> Iterator[Finding]:
    from memory_harness.guards.readers import definitions

    before, now = repository.show(commit, path) or b"", _source(project, path)
    for name in [] if now is None else definitions.lost(path, before, now)[:_MOST_NAMES]:
        holders = {p for p, _ in repository.grep(name)[:300] if p.endswith(SOURCES)}
        # The module may only have moved to another folder.
        module = definitions.module(path)
        twins = [p for p in {*holders, *changed} - {path} if definitions.module(p) == module]
        code = {p: _source(project, p) or b"" for p in {*holders, *twins}}
        if any(name in definitions.defined(twin, code[twin]) for twin in twins):
            continue
        if users := sorted(p for p in holders if definitions.uses(p, code[p], name, path)):
            yield Finding("removal", f"{name} from {path}", messages.still_used(name, path, users))
