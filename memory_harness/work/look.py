"""A look at the tree: all the git that attribution needs. It takes no lock and saves nothing."""

from __future__ import annotations

import os
import time

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.project import written
from memory_harness.project.project import Project
from memory_harness.session import lookup
from memory_harness.session import session as sessions
from memory_harness.session.turn import Turn
from memory_harness.system import files, platform
from memory_harness.system.git import ABSENT, Repository
from memory_harness.work import attribution, ignored, marks
from memory_harness.work.claims import CERTAIN, DOUBTFUL, KEPT_BACK, MIXED
from memory_harness.work.facts import Facts
from memory_harness.work.interval import Interval
from memory_harness.work.note import TICK, UNENDED, Note
from memory_harness.work.tree import FOLDER, Tree
from memory_harness.work.work import Work

_SKEW = 2.0  # Some file systems keep times that are only this exact.
_MOST_MEMORY_FILES = 40


class Look:
    """Brings a session's work up to date with the tree and the notes."""

    def __init__(self, project: Project, session_id: str, turn: Turn, work: Work) -> None:
        self._project = project
        self._session_id = session_id
        self._turn = turn
        self._work = work
        # Before git is asked, so that a save which comes meanwhile is found by the next look.
        self._marks = marks.renewed(project.root, turn.watched)

    def take(self, notes: list[Note]) -> None:
        """Raises a Fault if git fails, and the work is then as it was."""
        project = self._project
        work = self._work
        repository = project.repository
        assert repository
        notes = [*work.running_notes(), *notes, self._since_last_step()]
        now = Tree().look(repository, project.store, work.tree)
        if platform.ignores_case(f"{repository.top}/.git"):
            spellings = {path.lower(): path for path in now.dirty}
            for note in notes:
                note.respell(spellings)
        before = work.tree
        if not before.time:
            # At a first look in mid-turn, only what the file tools changed is taken to be new.
            edits = {path for note in notes for path in note.edited}
            before = now.with_dirty({p: blob for p, blob in now.dirty.items() if p not in edits})
        interval = Interval(repository, before, now)
        once_ignored = ignored.updated(project, interval, work.once_ignored, work.ignore_rules)
        once_ignored += ignored.carried_over(once_ignored, now, notes)
        facts = self._facts(interval, notes)
        facts.once_ignored = ignored.among(once_ignored, now, facts.changes)
        self._ask_about_memory(repository, now, notes, facts)
        verdicts = attribution.attribute(facts, notes)
        work.ignored_seen(once_ignored, ignored.uncommitted_rules(project, now))
        work.take(before, now, facts, verdicts, notes)

    def watched(self) -> dict[str, str]:
        """The marks by which steps are to watch the agent's files from here on."""
        work = self._work
        root = self._project.root
        earlier = self._turn.watched
        found: dict[str, str] = {}
        written_too = [path for path in work.claimed(DOUBTFUL) if path in earlier]
        for path in [*work.claimed(*CERTAIN), *written_too]:
            content = work.tree.dirty[path]
            is_file = content != ABSENT and not content.startswith(FOLDER)
            if is_file and len(found) < marks.MOST_WATCHED:
                found[path] = self._marks.get(path) or marks.mark_of(f"{root}/{path}")
        return found

    def _since_last_step(self) -> Note:
        turn = self._turn
        now = time.time()
        changed = marks.changed(turn.watched, self._marks)
        return Note(now, now, edited=turn.editing, changed=changed, provisional=turn.mid_step)

    def _facts(self, interval: Interval, notes: list[Note]) -> Facts:
        work = self._work
        before = interval.before
        now = interval.now
        facts = Facts()
        facts.before = before.dirty
        facts.now = now.dirty
        facts.claims = dict(work.claims)
        # A file that is already out of the index is not changed by coming to be ignored.
        still_out = now.kept_on_disk.intersection(before.unlisted)
        facts.changes = {
            path: content
            for path, content in interval.changes.items()
            if path not in still_out or content != ABSENT
        }
        facts.as_left = work.as_left
        lost = {path: "" for path in work.as_left if path in facts.changes}
        current = marks.renewed(self._project.root, lost) | self._marks
        facts.digests = {path: marks.digest_in(mark) for path, mark in current.items()}
        facts.calls_under_way = self._turn.has_calls_under_way
        reopened = {
            path: claim
            for path, claim in work.reopened_by(notes).items()
            if path not in interval.moved
        }
        facts.reopened = set(reopened)
        facts.claims |= reopened
        facts.changes |= {path: now.dirty[path] for path in reopened if path in now.dirty}
        facts.untracked = now.untracked
        facts.newly_untracked = now.kept_on_disk.difference(before.unlisted)
        facts.folders = {path for path, content in now.dirty.items() if content.startswith(FOLDER)}
        facts.stash_claims = work.stash_claims
        facts.earlier_work = work.uncommitted.keys() - set(work.turn_paths)
        facts.watched = set(self._turn.watched)
        self._ask_git(interval, notes, facts)

        paths = {*facts.changes, *facts.committed, *now.dirty}
        facts.settings = {path for path in paths if path.startswith(hosts.SETTINGS)}
        facts.memory = self._project.locations.memory_among(paths)
        facts.clock_agrees = self._clock_agrees()
        for path in (facts.changes.keys() - facts.moved.keys()) | facts.committed.keys():
            facts.times[path] = self._times(path, before.time, facts)
        for path in facts.changes.keys() & facts.moved.keys() & now.dirty.keys():
            facts.times[path] = self._times(path, before.time, facts)
        self._ask_other_sessions(before, notes, facts)
        return facts

    def _ask_git(self, interval: Interval, notes: list[Note], facts: Facts) -> None:
        facts.moved = {path: after for path, (_, after) in interval.moved.items()}
        facts.committed_here = set(interval.committed)
        if any(note.reach or note.edited for note in notes):
            facts.committed = interval.committed_work()
            facts.brought = interval.brought([name for note in notes for name in note.revisions])
        sources = [source for note in notes for source in (note.moves | note.copies).values()]
        facts.sources = interval.blobs_before([s for s in sources if not s.startswith(("..", "/"))])
        changed = {path for note in notes for path in note.changed}
        interval.read_stashes(facts, changed, may_have_applied=any(n.unstashes for n in notes))

    def _ask_about_memory(
        self, repository: Repository, now: Tree, notes: list[Note], facts: Facts
    ) -> None:
        work = self._work
        facts.was_machine_written = set(work.machine_written)
        dirty = facts.memory & now.dirty.keys()
        again = dirty  # Those to be examined, which after the first look is those that changed.
        if work.tree.time:
            again = dirty & {*facts.changes, *facts.moved}
        facts.machine_written = (facts.was_machine_written & dirty) - again
        if not again:
            return
        steps = written.Steps(self._project.store.read_bytes(written.NAME) or b"")
        for path in sorted(again)[:_MOST_MEMORY_FILES]:
            if now.dirty[path] == ABSENT or (content := content_of(self._project, path)) is None:
                continue
            committed = b""
            if path not in now.new:
                committed = repository.checked_out(now.head, path) or b""
            full = f"{self._project.root}/{path}"
            substance = written.substance(content)
            if steps.lead(full, [written.ANY, written.substance(committed)], substance):
                facts.machine_written.add(path)
            elif steps.end_in(full, substance):
                facts.last_by_command.add(path)
            left = [note.changed[path] for note in notes if path in note.changed]
            if left and steps.lead(full, left[:1], files.text_digest(content)):
                facts.rewritten.add(path)

    def _ask_other_sessions(self, before: Tree, notes: list[Note], facts: Facts) -> None:
        store = self._project.store
        if facts.changes:
            for other in lookup.recent(store, before.time - _SKEW):
                if other.id != self._session_id:
                    theirs = other.turn.watched.items()
                    lately = {path for path, mark in theirs if marks.time_in(mark) > before.time}
                    facts.rivals |= lately.difference(other.turn.doubtful)
                    facts.rivals |= set(other.turn.editing)
        unclaimed = before.dirty.keys() - facts.claims.keys()
        # It takes reading every session's work, so it waits until the answer matters.
        if unclaimed and (self._turn.mid_step or not unclaimed.isdisjoint(facts.changes)):
            facts.claims |= self._left_by_others({path: before.dirty[path] for path in unclaimed})

    def _left_by_others(self, contents: dict[str, str]) -> dict[str, str]:
        """Claims on the files that are just as another session left them for good.

        What was doubtful there is not taken on: this session was never warned of it.
        """
        left: set[str] = set()
        mixed: set[str] = set()
        for other in lookup.recent(self._project.store):
            if other.id == self._session_id:
                continue
            theirs = Work.load(self._project.store, other.id)
            same = [p for p in theirs.claims if theirs.tree.dirty.get(p) == contents.get(p, "")]
            # One deletion looks like any other, so a file that came and went since would too.
            same = [p for p in same if contents[p] != ABSENT or self._is_untouched_since(p, theirs)]
            same = sorted(set(same) - ignored.covered(theirs.once_ignored, same))
            if not same:
                continue
            # A session that is still live may yet commit what it has not kept back.
            left_for_good = (KEPT_BACK,) if other.is_live() else CERTAIN
            left.update(path for path in same if theirs.claims[path] in left_for_good)
            mixed.update(p for p in same if theirs.claims[p] == MIXED and p in theirs.exact)
        return dict.fromkeys(left - mixed, KEPT_BACK)

    def _is_untouched_since(self, path: str, theirs: Work) -> bool:
        folder = os.path.dirname(f"{self._project.root}/{path}")
        same_head = theirs.tree.head == self._work.tree.head
        return same_head or files.changed_at(folder) < theirs.tree.time

    def _times(self, path: str, since: float, facts: Facts) -> tuple[float, float]:
        """The earliest and the latest time at which the path can have changed.

        A file that is gone, or was moved with its folder, changed no later than a folder above it.
        """
        full = f"{self._project.root}/{path}"
        if not facts.clock_agrees or path in facts.folders:
            return 0.0, UNENDED
        moment = files.changed_at(full)
        is_reopened = path in facts.reopened and moment != 0
        if (moment > since - TICK or is_reopened) and not os.path.isdir(full):
            return moment, moment
        for place in platform.upwards(full):
            moment = files.changed_at(place)
            if moment > since - TICK:
                return 0.0, moment
        return 0.0, UNENDED

    def _clock_agrees(self) -> bool:
        """A network or FAT drive keeps times by another clock, or in whole seconds."""
        store = self._project.store
        name = sessions.session_file(self._session_id)
        if not isinstance(seen := store.read(name).get("seen"), float):
            return False
        saved = files.changed_at(store.path(name))
        has_fractions = saved % 1 > 0
        return has_fractions and seen - TICK < saved < time.time() + TICK


def content_of(project: Project, path: str) -> bytes | None:
    try:
        return files.read(f"{project.root}/{path}", follow=False)
    except (OSError, Fault):
        return None
