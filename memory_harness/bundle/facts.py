"""The bundle's measured facts: what the harness knows without taking anyone's word for it."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.memory import footprint, mentions
from memory_harness.memory.progress.summary import entry_covers
from memory_harness.session import session as sessions
from memory_harness.text import display
from memory_harness.verification.runs import CheckRun
from memory_harness.work import litter
from memory_harness.work.work import Work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.bundle.fit import Section
    from memory_harness.checkpoints.records import LatestCheckpoint
    from memory_harness.memory.progress.summary import Progress
    from memory_harness.project.project import Project
    from memory_harness.project.store import Store
    from memory_harness.session.session import Session


def of_project(
    project: Project,
    session: Session | None,
    work: Work,
    progress: Progress,
    latest: LatestCheckpoint,
    memory: list[Section],
) -> list[str]:
    facts = _tree_facts(project, session, work, progress) + _checkpoint_facts(project, work, latest)
    if run := CheckRun.latest(project.store):
        facts.append(f"Last verification: {run.describe(project, work.tree)}")
    else:
        facts.append("No verification has been recorded.")
    if project.config.guards.paths:
        facts += _path_facts(project, memory)
    if project.locations.archived_decisions():
        facts.append("Older decisions are archived, and in force: `memory-harness recall WORDS`.")
    return facts


def left_stale(
    store: Store, own: Session | None, latest: LatestCheckpoint, progress: Progress
) -> Session | None:
    """The last other session to end with work that PROGRESS.md, as it stands, does not cover."""
    for other in sessions.recent(store):
        coverage = other.coverage
        unchanged = coverage.progress_digest == progress.digest and int(other.seen) >= latest.time
        if (
            not (own and own.id == other.id)
            and coverage.stale
            and unchanged
            and not other.is_live()
        ):
            return other
    return None


def _tree_facts(
    project: Project, session: Session | None, work: Work, progress: Progress
) -> list[str]:
    tree = work.tree
    if project.repository is None or work.git_failed:
        return ["git could not be read." if work.git_failed else "This is not a git repository."]
    place = f"Branch {display.path_name(tree.branch)}" if tree.branch else "Detached HEAD"
    facts = [f"{place}, {f'at {tree.head[:10]}' if tree.head else 'with no commits yet'}."]
    dirty = real_work(project, work, sorted(tree.dirty))
    clean = "No work is uncommitted." if tree.dirty else "The tree is clean."
    facts.append(f"Uncommitted: {display.path_list(dirty)}." if dirty else clean)
    entries = progress.uncommitted[:200]
    if noted := [path for path in dirty[:500] if any(entry_covers(e, path) for e in entries)]:
        facts.append(f"Left uncommitted on purpose: {display.path_list(noted)}.")
    return facts + (_held(project, session, work, dirty) if dirty else [])


def _held(project: Project, own: Session | None, work: Work, dirty: list[str]) -> list[str]:
    """What the last session that was told not to commit has left, and is still as it left it."""
    for session in [*filter(None, [own]), *sessions.recent(project.store)]:
        if reason := session.conversation.no_commit:
            theirs = work if session is own else Work.load(project.store, session.id)
            left = [path for path in dirty if theirs.touched.get(path) == work.tree.dirty[path]]
            if left:
                return [f"Left uncommitted on purpose ({reason}): {display.path_list(left)}."]
    return []


def real_work(project: Project, work: Work, paths: list[str]) -> list[str]:
    """Less the harness's own files, and what tools leave behind."""
    untracked = work.tree.untracked
    known = set(work.litter)
    return [
        path
        for path in project.locations.work_among(paths)
        if not (path in untracked and litter.root(path, left_by_tests=path in known))
        and not footprint.is_all_ours(project, work.tree.head, path)
    ]


def _checkpoint_facts(project: Project, work: Work, latest: LatestCheckpoint) -> list[str]:
    repository = project.repository
    if not latest.id:
        return ["No checkpoint has been sealed in this checkout."]
    fact = f"Last checkpoint: {display.age(latest.time)}."
    if repository is None or work.git_failed or not latest.tree.time:
        return [fact]
    try:
        changes = sorted(work.tree.changes_since(latest.tree, repository))
    except Fault:
        return [fact]
    changed = display.path_list(real_work(project, work, changes))
    return [f"{fact} Changed since: {changed or 'nothing'}."]


def _path_facts(project: Project, memory: list[Section]) -> list[str]:
    """A decision may well speak of a file that is gone, so those are not looked at."""
    decisions = project.locations.decisions_name()
    current = (section for section in memory if section.path != decisions)
    claims = (blocks for section in current for _, blocks in section.claims)
    said = "\n".join(block[-1][1] for blocks in claims for block in blocks[:40])
    gone = display.path_list(mentions.missing(project, said), 6)
    return [f"Named in the memory, but gone or not made yet: {gone}."] if gone else []


def of_session(project: Project, work: Work) -> list[str]:
    touched = display.path_list(project.locations.work_among(reversed(work.touched)), 20)
    return [f"Files this session touched, latest first: {touched}."] if touched else []
