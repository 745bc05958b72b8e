"""The bundle's measured facts: what the harness knows without taking anyone's word for it."""

from __future__ import annotations

from memory_harness import hosts, places, text
from memory_harness.errors import Fault
from memory_harness.memory import mentions
from memory_harness.memory.progress import entry_covers
from memory_harness.state import session as sessions
from memory_harness.state.runs import Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.memory.fit import Section
    from memory_harness.memory.progress import Progress
    from memory_harness.scene import Scene
    from memory_harness.state.checkpoints import Latest
    from memory_harness.state.session import Session


def of_project(
    scene: Scene, progress: Progress, latest: Latest, memory: list[Section]
) -> list[str]:
    facts = _tree_facts(scene, progress) + _checkpoint_facts(scene, latest)
    facts += _verification_facts(scene)
    if scene.config.guards.paths:
        facts += _path_facts(scene, memory)
    if scene.project.archived_decisions():
        facts.append("Older decisions are archived, and in force: `memory-harness recall WORDS`.")
    if scene.session.lacks_command:
        facts.append(f"Run `memory-harness` as ~/{places.DATA_UNDER_HOME}/bin/memory-harness.")
    return facts


def left_stale(scene: Scene, latest: Latest, progress: Progress) -> Session | None:
    """The last session to end with work that PROGRESS.md, as it stands, does not cover."""
    for other in sessions.recent(scene.project.store):
        unchanged = other.progress_digest == progress.digest and int(other.seen) >= latest.time
        if other.id != scene.session.id and other.stale and unchanged and not other.is_live():
            return other
    return None


def _tree_facts(scene: Scene, progress: Progress) -> list[str]:
    tree = scene.work.tree
    if scene.project.repository is None or scene.blind:
        return ["git could not be read." if scene.blind else "This is not a git repository."]
    place = f"Branch {text.path_name(tree.branch)}" if tree.branch else "Detached HEAD"
    facts = [f"{place}, {f'at {tree.head[:10]}' if tree.head else 'with no commits yet'}."]
    dirty = sorted(path for path in tree.dirty if not path.startswith(hosts.SETTINGS))
    facts.append(f"Uncommitted: {text.path_list(dirty)}." if dirty else "The tree is clean.")
    entries = progress.uncommitted[:200]
    if noted := [path for path in dirty[:500] if any(entry_covers(e, path) for e in entries)]:
        facts.append(f"Left uncommitted on purpose: {text.path_list(noted)}.")
    return facts


def _checkpoint_facts(scene: Scene, latest: Latest) -> list[str]:
    project, repository = scene.project, scene.project.repository
    if not latest.id:
        return ["No checkpoint has been sealed in this checkout."]
    fact = f"Last checkpoint: {text.age(latest.time)}."
    if repository is None or scene.blind or not latest.tree.time:
        return [fact]
    try:
        changes = sorted(scene.work.tree.changes_since(latest.tree, repository))
    except Fault:
        return [fact]
    return [f"{fact} Changed since: {text.path_list(project.work_among(changes)) or 'nothing'}."]


def _verification_facts(scene: Scene) -> list[str]:
    run = Run.latest(scene.project.store)
    if run is None:
        return ["No verification has been recorded."]
    return [f"Last verification: {run.describe(scene.project, scene.work.tree)}"]


def _path_facts(scene: Scene, memory: list[Section]) -> list[str]:
    """A decision may well speak of a file that is gone, so those are not looked at."""
    current = (section for section in memory if section.path != scene.project.decisions)
    claims = (lines for section in current for _, lines in section.claims)
    said = "\n".join(line for lines in claims for _, line in lines[:40])
    gone = text.path_list(mentions.missing(scene.project, said), 6)
    return [f"Named in the memory, but gone or not made yet: {gone}."] if gone else []


def of_session(scene: Scene) -> list[str]:
    session, facts = scene.session, []
    if touched := scene.project.work_among(list(reversed(scene.work.touched))):
        facts.append(f"Files this session touched, latest first: {text.path_list(touched, 20)}.")
    if scene.config.bundle.requests and session.first_request and not scene.event.subagent:
        facts.append(f"The user's first request: {session.first_request}")
        if session.latest_request != session.first_request:
            facts.append(f"The user's latest request: {session.latest_request}")
    return facts
