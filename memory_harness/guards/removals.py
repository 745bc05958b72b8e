"""A top-level definition that this session removed and that tracked files still use."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.events import Finding
from memory_harness.messages import guard_messages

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
_MOST_SAID = 10  # A refusal names no more, and the next stop looks again.
_MOST_USERS = 5


def at_stop(project: Project, session: Session, work: Work, _ending: Ending) -> list[Finding]:
    repository = project.repository
    changed = work.turn_work(project.locations)
    if repository is None or work.git_failed:
        return []
    # A file that was dirty before may have lost the definition at the user's hand.
    by_commit: dict[str, list[str]] = {}
    for path in changed:
        if path.endswith(SOURCES) and (commit := work.commit_before(path)):
            by_commit.setdefault(commit, []).append(path)
    suspects = {
        path: commit
        for commit, paths in by_commit.items()
        if any(map(_may_define, repository.removed_lines(commit, paths)))
        for path in paths
    }
    findings = _still_used(project, repository, suspects, changed) if suspects else ()
    unsaid = (f for f in findings if not session.guard_notes.has_said(f.guard, f.about))
    return [finding for _, finding in zip(range(_MOST_SAID), unsaid, strict=False)]


def _may_define(line: str) -> bool:
    return line.startswith(_OPENERS) or (line[:1].isupper() and "=" in line)


def _still_used(
    project: Project, repository: Repository, suspects: dict[str, str], changed: list[str]
) -> Iterator[Finding]:
    from functools import cache
    from itertools import islice

    from memory_harness.guards.readers import definitions

    @cache
    def source(path: str) -> bytes | None:
        """None if it cannot be read, which is not the same as its being empty or gone."""
        try:
            return project.locations.named(path).read_bytes() or b""
        except Fault:
            return None

    # Whatever takes a name from a module names that module, so one search finds every user.
    modules = sorted(set(map(definitions.module, suspects)))
    importers: dict[str, dict[str, set[str]]] = {module: {} for module in modules}
    for holder in repository.holding(modules, SOURCES):
        for module, taken in definitions.imports(holder, source(holder) or b"").items():
            importers.get(module, {})[holder] = taken
    namesakes: dict[str, list[str]] = {}
    for path in changed:
        namesakes.setdefault(definitions.module(path), []).append(path)

    for path, commit in suspects.items():
        module = definitions.module(path)
        now = source(path)
        if now is None or not (now or importers[module]):
            continue
        lost = definitions.lost(path, repository.show(commit, path) or b"", now)
        holders = {
            name: {p for p, taken in importers[module].items() if name in taken}
            | ({path} if name.encode() in now else set())
            for name in lost
        }
        lost = [name for name in lost if holders[name]]
        tracked = repository.holding(lost, SOURCES) if lost else []
        # The module may only have moved to another folder.
        twins = {*namesakes[module], *(p for p in tracked if definitions.module(p) == module)}
        moved = {
            n for twin in twins - {path} for n in definitions.defined(twin, source(twin) or b"")
        }
        for name in (name for name in lost if name not in moved):
            using = (
                p
                for p in sorted(holders[name])
                if definitions.uses(p, source(p) or b"", name, path)
            )
            if users := list(islice(using, _MOST_USERS)):
                yield Finding(
                    "removal", f"{name} from {path}", guard_messages.still_used(name, path, users)
                )
