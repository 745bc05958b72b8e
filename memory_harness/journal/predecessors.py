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
from memory_harness.project.project import Project
from memory_harness.session import lookup, trail
from memory_harness.work.work import Work

_LOOKED_AT = 30
_LEFT_OPEN_SECONDS = 3600  # After so long a silence, a terminal was left open and not worked in.


class Predecessor:
    def __init__(self, project: Project, session_id: str, *, is_cleared: bool) -> None:
        self._project = project
        self.id = session_id
        self._session = lookup.anywhere(project, session_id)
        self._stored = entries.read(project, session_id)
        self.is_cleared = is_cleared  # Not every host says that it has ended.
        self.is_live = not is_cleared and self._session is not None and self._session.is_live()
        self.is_taken_up = False  # A session that is still at work has heard from it.

    @property
    def has_spoken(self) -> bool:
        return any(not entry.origin and entry.kind != "given" for entry in self._stored)

    def is_at_work_beside(self, start: Event) -> bool:
        session = self._session
        if not (self.is_live and session):
            return False
        if start.host.leaves_sessions_open and session.pid == start.pid and not session.turn.open:
            return False
        return time.time() - session.seen < _LEFT_OPEN_SECONDS

    @cached_property
    def branch(self) -> str:
        """Where its agent last worked. The checkout may have been switched before it ended."""
        if self._session is None:
            turns = [entry for entry in self._stored if entry.has_a_branch]
            return turns[-1].branch if turns else ""
        if branch := self._session.conversation.journal.branch:
            return branch
        return Work.load(lookup.store_of(self._project, self.id), self.id).tree.branch

    def was_on(self, branch: str) -> bool:
        if branch == self.branch:
            return True
        return bool(branch) and any(e.branch == branch and not e.origin for e in self._stored)

    @property
    def heard_from(self) -> set[str]:
        return {entry.origin for entry in self._stored if entry.origin}

    @cached_property
    def story(self) -> Story:
        if self._session:
            return Story(current.for_session(self._project, self._session))
        return Story(_seen_to_arrive(self._stored))


def _seen_to_arrive(journal: list[Entry]) -> list[Entry]:
    """With no transcript to ask, a prompt that nothing followed may have been blocked."""
    end = len(journal)
    while end and journal[end - 1].is_own_request:
        end -= 1
    return journal[:end]


def of_new_session(project: Project, event: Event, branch: str) -> list[Predecessor]:
    """The one before it comes first, and the older ones follow."""
    found = list(itertools.islice(_newest_first(project, event), _LOOKED_AT))
    ended = [one for one in found if not one.is_at_work_beside(event)]
    if not ended:
        return []
    at_work_here = [one for one in found if one not in ended and one.branch == branch]
    for one in ended:
        one.is_taken_up = any(one.id in other.heard_from for other in at_work_here)

    cleared = [one for one in ended if one.is_cleared]
    on_branch = [one for one in ended if one.was_on(branch)] or ended
    last = (cleared or on_branch)[0]
    chosen = [last]
    passed_on = last.heard_from  # What a session was told goes on to the next, from any branch.
    for one in ended[ended.index(last) + 1 :]:
        if one in on_branch or one.id in passed_on:
            chosen.append(one)
            passed_on |= one.heard_from
    return chosen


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
            if one.has_spoken:
                yield one
