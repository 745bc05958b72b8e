"""The earlier sessions that a new one hears from."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator
from functools import cached_property

from memory_harness.events import Event
from memory_harness.journal import current, entries
from memory_harness.journal.entry import Entry
from memory_harness.journal.story import Story
from memory_harness.project import branch_fate, branch_folders
from memory_harness.project.lineage import Lineage
from memory_harness.project.project import Project
from memory_harness.session import lookup, trail
from memory_harness.system import deadline
from memory_harness.work.tracker import peek
from memory_harness.work.work import Work

_LOOKED_AT = 30
_BRANCHES_ASKED_ABOUT = 3  # Each costs several runs of git.
_LEFT_OPEN_SECONDS = 3600  # After so long a silence, a terminal was left open and not worked in.


class Predecessor:
    def __init__(self, project: Project, session_id: str, *, is_cleared: bool) -> None:
        self._project = project
        self.id = session_id
        self._session = lookup.anywhere(project, session_id)
        self.stored = entries.read(project, session_id)
        self.is_cleared = is_cleared  # Not every host says that it has ended.
        self._is_live = not is_cleared and self._session is not None and self._session.is_attended()
        self.is_here = False  # It last worked on the new session's branch.
        self.is_taken_up = False  # A session that is still at work has heard from it.

    def is_at_work_beside(self, start: Event) -> bool:
        session = self._session
        if not (self._is_live and session):
            return False
        if start.host.leaves_sessions_open and session.pid == start.pid and not session.turn.open:
            return False
        return time.time() - session.seen < _LEFT_OPEN_SECONDS

    @property
    def hands_over(self) -> bool:
        """Whether what it left unfinished goes to the new session."""
        return self.is_here and not self._is_live

    @cached_property
    def branch(self) -> str:
        """Where its agent last worked. The checkout may have been switched before it ended."""
        if self._session is None:
            turns = [entry for entry in self.stored if entry.has_a_branch]
            return turns[-1].branch if turns else ""
        if branch := self._session.conversation.journal.branch:
            return branch
        return Work.load(lookup.store_of(self._project, self.id), self.id).tree.branch

    def was_ever_on(self, branch: str) -> bool:
        return bool(branch) and any(e.has_a_branch and e.branch == branch for e in self.stored)

    @property
    def heard_from(self) -> set[str]:
        return {entry.origin for entry in self.stored if entry.origin}

    @cached_property
    def story(self) -> Story:
        return Story(current.for_session_id(self._project, self.id))

    def as_origin(self, entry: Entry) -> Entry:
        """The entry as a later session's journal has it."""
        origin = entry.origin or entry.copied_from or self.id
        return entry.changed(origin=origin, branch=entry.branch or self.branch)


def of_new_session(project: Project, event: Event) -> list[Predecessor]:
    """The one before it comes first, and the others follow from the newest on."""
    found = list(itertools.islice(_newest_first(project, event), _LOOKED_AT))
    ended = [one for one in found if not one.is_at_work_beside(event)]
    if not ended:
        return []
    branch = _branch_now(project)
    _mark_those_here(project, found, branch)
    at_work_here = [one for one in found if one.is_here and one not in ended]
    for one in ended:
        one.is_taken_up = any(one.id in other.heard_from for other in at_work_here)

    own = [one for one in ended if one.is_here or one.was_ever_on(branch)]
    if own:
        since = ended[: ended.index(own[0])]
        own += deadline.extra("the search for merged branches", lambda: _merged(project, since), [])
    chosen = []
    passed_on: set[str] = set()  # What a session was told goes on to the next, from any branch.
    for one in sorted(ended, key=lambda one: not one.is_cleared):
        if one.is_cleared or not own or one in own or one.id in passed_on:
            chosen.append(one)
            passed_on |= one.heard_from
    return chosen


def _branch_now(project: Project) -> str:
    branch = project.checkout.branch_in_file() if project.checkout else ""
    return peek(project, None).tree.branch if branch is None else branch


def _mark_those_here(project: Project, found: list[Predecessor], branch: str) -> None:
    names = [branch]
    if branch and all(one.branch != branch for one in found):
        names += deadline.extra("the search for a rename", lambda: _former(project, branch), [])
    for one in found:
        # Detached checkouts have no name to tell them apart.
        is_same_place = bool(branch) or trail.project_of(one.id) == project.root
        one.is_here = one.branch in names and is_same_place


def _former(project: Project, branch: str) -> list[str]:
    repository = project.repository
    return Lineage(repository, repository.refs()).former_names(branch) if repository else []


def _merged(project: Project, sessions: list[Predecessor]) -> list[Predecessor]:
    """The default branch goes on from a branch that is merged or gone."""
    repository = project.repository
    names = list(dict.fromkeys(one.branch for one in sessions if one.branch))
    if not (repository and names):
        return []
    present = repository.branch()
    default = project.config.memory.default_branch
    if present != (default or branch_folders.default_branch(present, repository.refs())):
        return []
    asked = names[:_BRANCHES_ASKED_ABOUT]
    over = {name for name in asked if branch_fate.fate_of(repository, name, present)}
    return [one for one in sessions if one.branch in over]


def _cleared_id(project: Project, event: Event) -> str:
    if event.source != "clear":
        return ""
    others = [other for other in lookup.recent(project.store) if other.id != event.session]
    cleared = lookup.cleared_by(others, event.pid)
    return cleared.id if cleared else ""


def _newest_first(project: Project, event: Event) -> Iterator[Predecessor]:
    cleared_id = _cleared_id(project, event)
    for session_id in entries.session_ids(project):
        # Only a session that ran on this machine has a trail, so no planted journal is believed.
        if session_id != event.session and trail.project_of(session_id):
            one = Predecessor(project, session_id, is_cleared=session_id == cleared_id)
            if entries.has_its_own(one.stored):
                yield one
