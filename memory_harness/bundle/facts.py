"""The bundle's measured facts: what the harness knows without taking anyone's word for it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from memory_harness.bundle.fit import Section
from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.errors import Fault
from memory_harness.memory import amendments, footprint, mentions
from memory_harness.memory.progress.summary import Progress, entry_covers
from memory_harness.messages import bundle_messages
from memory_harness.project import inventory
from memory_harness.project.project import Project
from memory_harness.session import lookup
from memory_harness.session.session import Session
from memory_harness.state.store import Store
from memory_harness.system import files
from memory_harness.text import display, redact
from memory_harness.verification.runs import CheckRun
from memory_harness.work import litter
from memory_harness.work.tree import Tree
from memory_harness.work.work import Work

BULLET = "- "
_ANY_AGE = "ago"  # Sessions store digests of facts that are worded with this.
_BLOCKS_CHECKED = 40  # Of each claim, for the paths that they name.


class Fact(NamedTuple):
    text: str
    without_age: str = ""  # If the text tells an age: a wording that stays the same as time passes.
    is_verification: bool = False

    @property
    def line(self) -> str:
        return BULLET + self.text

    def digest(self) -> str:
        """It does not change as the fact grows older."""
        return files.digest(redact.redact(BULLET + (self.without_age or self.text)))


def _dated(moment: float, word: Callable[[str], str]) -> Fact:
    """`word` makes the fact's sentence, given its age."""
    return Fact(word(display.age(moment)), without_age=word(_ANY_AGE))


def about_project(
    project: Project,
    session: Session | None,
    work: Work,
    progress: Progress,
    latest: LatestCheckpoint,
    memory: list[Section],
) -> list[Fact]:
    facts = [Fact(text) for text in _about_tree(project, session, work, progress)]
    facts.append(_about_checkpoint(project, work, latest))
    if run := CheckRun.latest(project.store):
        facts.append(about_verification(project, run, work.tree))
    else:
        facts.append(Fact(bundle_messages.NO_VERIFICATION))
    if project.config.guards.paths and (missing := _missing_paths(project, memory)):
        facts.append(Fact(bundle_messages.missing_paths(missing)))
    if inventory.archived_decisions(project.locations):
        facts.append(Fact(bundle_messages.ARCHIVED_DECISIONS))
    return facts


def about_session(project: Project, work: Work) -> list[Fact]:
    touched = project.locations.work_among(reversed(work.touched))
    return [Fact(bundle_messages.touched(touched))] if touched else []


def about_missing_handoff(session: Session) -> Fact:
    died = session.ended in ("", "died") and not session.may_have_been_left
    return _dated(session.seen, lambda age: bundle_messages.no_handoff(age, died=died))


def about_verification(project: Project, run: CheckRun, tree: Tree) -> Fact:
    changed = run.code_changed(project, tree)

    def word(age: str) -> str:
        return bundle_messages.last_verification(
            age, run.command, run.exit_code, run.log, timed_out=run.timed_out, code_changed=changed
        )

    return _dated(run.epoch, word)._replace(is_verification=True)


def left_stale(
    store: Store, own: Session | None, latest: LatestCheckpoint, progress: Progress
) -> Session | None:
    """The last other session to end with work that PROGRESS.md, as it stands, does not cover."""
    for other in lookup.recent(store):
        if own and own.id == other.id:
            continue
        is_sealed_since = int(other.seen) < latest.time
        if not other.coverage.stale or is_sealed_since:
            continue
        seen = other.coverage.progress_digest
        if amendments.is_same_account(store, seen, progress.digest) and not other.is_attended():
            return other
    return None


def uncovered_paths(store: Store, work: Work, unsettled: Session | None) -> list[str]:
    """This session's stale files, or else those of the session that `left_stale` found."""
    if unsettled and not work.stale:
        return Work.load(store, unsettled.id).stale
    return work.stale


def real_work(project: Project, work: Work, paths: list[str]) -> list[str]:
    """The paths less the harness's own files, and less what tools leave behind."""
    untracked = work.tree.untracked
    left_by_tests = set(work.litter)
    real = []
    for path in project.locations.work_among(paths):
        is_litter = path in untracked and litter.root(path, left_by_tests=path in left_by_tests)
        if not is_litter and not footprint.is_all_ours(project, work.tree.head, path):
            real.append(path)
    return real


def _about_tree(
    project: Project, session: Session | None, work: Work, progress: Progress
) -> list[str]:
    if work.git_failed:
        return [bundle_messages.GIT_UNREADABLE]
    if project.repository is None:
        return [bundle_messages.NO_REPOSITORY]
    tree = work.tree
    place = bundle_messages.branch_and_commit(tree.branch, tree.head)
    if not tree.dirty:
        return [place, bundle_messages.TREE_IS_CLEAN]
    dirty = real_work(project, work, sorted(tree.dirty))
    if not dirty:
        return [place, bundle_messages.NO_WORK_UNCOMMITTED]

    lines = [place, bundle_messages.uncommitted(dirty)]
    excuses = progress.uncommitted[:200]
    excused = [path for path in dirty[:500] if any(entry_covers(entry, path) for entry in excuses)]
    if excused:
        lines.append(bundle_messages.left_on_purpose(excused))
    return lines + _about_commit_ban(project, session, work, dirty)


def _about_commit_ban(
    project: Project, own: Session | None, work: Work, dirty: list[str]
) -> list[str]:
    """The files that the last session under a commit ban left, and that nobody changed since."""
    recent = lookup.recent(project.store)
    for session in [own, *recent] if own else recent:
        if reason := session.conversation.commit_ban:
            theirs = work if session is own else Work.load(project.store, session.id)
            left = [path for path in dirty if theirs.touched.get(path) == work.tree.dirty[path]]
            if left:
                return [bundle_messages.left_on_purpose(left, reason)]
    return []


def _about_checkpoint(project: Project, work: Work, latest: LatestCheckpoint) -> Fact:
    if not latest.id:
        return Fact(bundle_messages.NO_CHECKPOINT)
    changed = _changed_since(project, work, latest)
    return _dated(latest.time, lambda age: bundle_messages.last_checkpoint(age, changed))


def _changed_since(project: Project, work: Work, latest: LatestCheckpoint) -> list[str] | None:
    """None if that is not known."""
    repository = project.repository
    if repository is None or work.git_failed or not latest.tree.time:
        return None
    try:
        changes = sorted(work.tree.changes_since(latest.tree, repository))
    except Fault:
        return None
    return real_work(project, work, changes)


def _missing_paths(project: Project, memory: list[Section]) -> list[str]:
    """A decision may well speak of a file that is gone, so decisions are not looked at."""
    decisions = inventory.decisions_name(project.locations)
    texts = []
    for section in memory:
        if section.path != decisions:
            for _, blocks in section.claims:
                texts += [block[-1][1] for block in blocks[:_BLOCKS_CHECKED]]
    return mentions.missing(project, "\n".join(texts))
