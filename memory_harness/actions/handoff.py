"""Ending a turn with one call: a checkpoint, and then a commit of what is the agent's."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory_harness.actions import branching, checkpoint, committing, handoff_words, rules
from memory_harness.bundle.facts import real_work
from memory_harness.checkpoints import by_command, cut_off, sealing, uncommitted
from memory_harness.checkpoints.rewrite import Changes
from memory_harness.enforcing import handing_off
from memory_harness.errors import Fault
from memory_harness.gates import stop as gate
from memory_harness.guards import frozen_changes
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import commit_messages, handoff_messages
from memory_harness.project.project import Project
from memory_harness.session import log, lookup
from memory_harness.session.session import Session
from memory_harness.stopping.assessment import assess
from memory_harness.system.git import Repository
from memory_harness.work import barred, choice, tracker, unreported
from memory_harness.work.choice import Choice
from memory_harness.work.claims import AGENT, KEPT_BACK, is_within
from memory_harness.work.tracker import Tracker
from memory_harness.work.work import Work


class Request(NamedTuple):
    changes: Changes
    rules: Sequence[str]
    paths: list[str]
    message: str
    branch: str | None


def hand_off(project: Project, request: Request, folder: str) -> Iterator[str]:
    """Yields what to say. The request's paths lead from `folder`. A Fault means no commit."""
    given = request.paths
    message = request.message
    caller = lookup.calling(project.store)
    repository = project.repository
    if repository and not (caller or given):
        raise Fault(handoff_messages.NO_SESSION)
    named = [
        name for path in given for name in _paths_named_by(project, os.path.join(folder, path))
    ]
    try:
        if request.branch is not None:
            # This comes first, since each branch may have memory files of its own.
            yield from branching.cut(project, caller, request.branch)
            project = Project(project.root)
    finally:
        with committing.between_commits(project):
            yield from rules.with_checkpoint(project, request.rules)
            yield from checkpoint.write_and_seal(project, request.changes).remarks
    if repository is None:
        yield handoff_messages.NO_REPOSITORY
        return
    if repository.mid_operation():
        raise Fault(handoff_messages.MID_OPERATION)
    if obstacle := uncommitted.obstacle(project, caller):
        handing_off.count_denials(project, caller, None)
        yield handoff_messages.commit_not_allowed(obstacle)
        return
    command = caller.command if caller else "memory-harness"
    place = handoff_words.Place(project.root, folder, command)
    with committing.turn_to_commit(project, repository):
        if caller:
            yield from _for_session(project, repository, caller, named, message, place)
        else:
            yield from _for_a_person(project, repository, named, message, place)


def _paths_named_by(project: Project, path: str) -> list[str]:
    """What an argument names, from the project. A link also names the file that it leads to."""
    folder, last = os.path.split(path)
    if last == choice.ALL_IN_IT:
        return [os.path.join(_in_project(project, folder), last)]
    name = _in_project(project, path)
    target = project.locations.relative(path) if os.path.isfile(path) else None
    return [name, target] if target and target != name else [name]


def _in_project(project: Project, path: str) -> str:
    folder, name = os.path.split(os.path.normpath(path))
    if os.path.realpath(path) == project.root:
        return ""
    inside = os.path.relpath(os.path.join(os.path.realpath(folder), name), project.root)
    if inside.partition("/")[0] == "..":
        raise Fault(handoff_messages.outside_the_project(path))
    if os.path.islink(path):
        return inside
    if os.path.lexists(path):
        return project.locations.relative(path) or inside
    # If this repeats a handoff that removed the file, the commit before the last still has it.
    repository = project.repository
    if repository and any(repository.blobs(commit, [inside]) for commit in ("HEAD", "HEAD^")):
        return inside
    caller = lookup.calling(project.store)
    if caller and inside in Work.load(project.store, caller.id).touched:
        return inside
    raise Fault(handoff_messages.no_such_path(inside))


def _for_a_person(
    project: Project,
    repository: Repository,
    named: list[str],
    message: str,
    place: handoff_words.Place,
) -> Iterator[str]:
    """All that they name is theirs to commit, and so is the memory."""
    work = _unless_git_failed(tracker.peek(project, None))
    code = set(project.locations.work_among(work.tree.dirty))
    memory = project.locations.memory_among(work.tree.dirty)
    places = [name.removesuffix(choice.ALL_IN_IT).rstrip("/") for name in named]
    theirs = [
        path
        for path in work.tree.dirty
        if path in memory or any(is_within(path, name) for name in places)
    ]
    work.give(theirs)
    wanted = set(work.claimed(AGENT))
    chosen = Choice(work, code, named, wanted, barred.reasons(project, work, wanted))
    yield from handing_off.before_commit(project, None, work.tree.branch, chosen.paths)
    has_hooks = repository.has_commit_hooks()
    made = committing.commit(project, repository, work, chosen.paths, message, has_hooks=has_hooks)
    yield from _report(project, repository, work, chosen, made, place)


def _for_session(
    project: Project,
    repository: Repository,
    caller: Session,
    named: list[str],
    message: str,
    place: handoff_words.Place,
) -> Iterator[str]:
    cut_off.close_dead(project, caller.id)  # What they left can then be named.
    ours = by_command.tracker_in_command(project, caller)
    work = _unless_git_failed(ours.look())
    code = set(project.locations.work_among(work.tree.dirty))
    chosen = _choose(project, ours.session, work, code, named)
    if code.isdisjoint(chosen.paths) and real_work(project, work, sorted(code)):
        # The caller's message may describe work that this commit does not have.
        message = handoff_messages.NOTES_ALONE
    yield from handing_off.before_commit(project, caller, work.tree.branch, chosen.paths)
    was_covered = not work.stale
    has_hooks = repository.has_commit_hooks()
    with ours.changing_work() as (session, latest):
        latest.pass_over(chosen.settled)
        if has_hooks:
            session.turn.commit_began(time.time())
    try:
        made = committing.commit(
            project, repository, work, chosen.paths, message, has_hooks=has_hooks
        )
    finally:
        _after_commit(project, ours, was_covered=was_covered)
    with ours.changing_work() as (session, after):
        if not made:
            after.pass_over(chosen.paths)
        # Naming some files does not lift "do not commit" for the rest.
        if not any(after.claim(path) == KEPT_BACK for path in code.intersection(after.dirty)):
            session.conversation.ban_commits("")
    log.append_rows(project.store, ours.session, "command", [("handoff", f"{len(made)} files")])
    yield from _report(project, repository, work, chosen, made, place)
    facts = assess(project, ours.session, after)
    if gate.judge(facts).kind == "refuse":
        yield from handoff_words.still_to_do(project.locations.progress().name, facts, chosen)


def _unless_git_failed(work: Work) -> Work:
    if work.git_failed:
        raise Fault(handoff_messages.look_failed(work.git_failed))
    return work


def _choose(
    project: Project, session: Session, work: Work, code: set[str], named: list[str]
) -> Choice:
    wanted = choice.wanted(work, code, named, uncommitted.excused(project, work))
    reasons = barred.reasons(project, work, wanted)
    handing_off.count_denials(project, session, list(reasons))
    # The rest are checked too, so that we never offer a command that would then be refused.
    reasons |= barred.reasons(project, work, {*work.dirty, *named} - wanted, quick=True)
    changed = work.tree.dirty.keys() & frozen_changes.changed_paths(project, session.turn, work)
    reasons |= dict.fromkeys(changed, commit_messages.BARRED_FROZEN)
    return Choice(work, code, named, wanted, reasons)


def _after_commit(project: Project, ours: Tracker, *, was_covered: bool) -> None:
    with ours.changing() as session:
        unreported.note_commit(project, session)
    ours.look_again()
    if was_covered:  # What git's hooks have reformatted is no new work.
        sealing.mark_covered(project, ours, Progress(project))


def _report(
    project: Project,
    repository: Repository,
    work: Work,
    chosen: Choice,
    made: list[str],
    place: handoff_words.Place,
) -> Iterator[str]:
    others = real_work(project, work, chosen.others)
    left = handoff_words.left_out(chosen, others, work, place)
    if made:
        commit = "".join(repository.lines("rev-parse", "--short", "HEAD"))
        has_remote = bool(repository.lines("remote"))
        yield handoff_messages.committed(commit, made, work.tree.branch, has_remote=has_remote)
        yield from left
        return
    lines = [handoff_messages.nothing_committed(chosen.waiting_notes), *left]
    if chosen.needs_an_answer:
        raise Fault("\n".join(lines))
    yield from lines
