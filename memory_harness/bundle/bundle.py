"""The bundle: the memory files and measured facts, fitted to the host's limit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from memory_harness import hosts
from memory_harness.bundle import earlier, elsewhere, facts, fit, goals, resumed, sections
from memory_harness.bundle.earlier import JournalText
from memory_harness.bundle.facts import Fact
from memory_harness.bundle.fit import ESSENTIAL, Section
from memory_harness.bundle.sections import Memory
from memory_harness.checkpoints import uncommitted
from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.events import Event, Host, Reply
from memory_harness.journal import current, last_words
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import bundle_messages, goal_messages
from memory_harness.project.project import Project
from memory_harness.recall import shown
from memory_harness.session.session import Session
from memory_harness.text import redact
from memory_harness.work.tracker import Tracker, peek
from memory_harness.work.work import Work

MOST = 10_000  # Even where a host takes more: every token here is paid for at every step.
_SHARED_WITH_JOURNAL = 6_500  # The most that the journal takes of one hook's limit.
_MARGIN = 250  # `fit` can only estimate the marks that it puts at gaps.
_MOST_PROBLEMS = 5


class Bundle(NamedTuple):
    text: str
    sections: list[Section]  # All of them, in order. Each knows how much of it is shown.
    memory: Memory  # The sections that quote memory files.
    facts: list[Fact]  # Those that are shown.
    problems: list[str]
    found_stale: bool  # An earlier session left work that the progress file does not cover.


def give(project: Project, event: Event, tracker: Tracker, occasion: str, reply: Reply) -> None:
    """Open the reply with the bundle, and add the journal unless that has a hook of its own."""
    work = tracker.look()
    session = tracker.session
    host = event.host
    compacted = occasion == "compact"
    journal = _journal_beside(project, event, session, occasion)
    lost = facts.about_session(project, work) if compacted else []
    built = build(project, host, session, work, lost, host.limit - host.size(journal.text))
    reply.fault(*built.problems)

    text = built.text
    parts = resumed.Parts(built.sections, built.facts)
    marks = []
    if occasion in ("resume", "fork") and not event.bundle_lost:
        conversation = session.conversation
        held = event.bundle_held or conversation.given
        # A rule that came and went since the last bundle shows in no comparison with that.
        if conversation.rules.have_changed_since_told:
            held = {}
        text = parts.changes_since(held, built.text)
        if held:
            marks += conversation.given_in
    if text:
        marks.append(resumed.mark_of(text))
        reply.open_with_bundle(text, parts.digests)
    earlier.give(project, session.id, journal, occasion, reply)
    if not event.subagent:
        # A fork holds the parts that it is not given, too.
        known = text if shown.text(project.store, session.id) else built.text
        shown.note(project.store, session.id, known, afresh=compacted)
        reply.log("compacted" if compacted else "bundle", occasion)
        branch = project.locations.branch().folder
        with tracker.changing() as session:
            session.bundle_given(parts.digests, marks, branch, found_stale=built.found_stale)


def _journal_beside(project: Project, event: Event, session: Session, occasion: str) -> JournalText:
    """Empty if the journal comes later, or by a hook of its own."""
    host = event.host
    if occasion == "compact" and session.conversation.journal.delivery.waits:
        return JournalText()
    if not event.dialect and host.has_journal_hook:
        return JournalText()
    if event.bundle_lost:
        occasion = "compact"  # The conversation has lost its past, just as in a compaction.
    room = max(host.limit - MOST, _SHARED_WITH_JOURNAL) - _MARGIN
    if session.keeps_words(project.config) or occasion not in ("startup", "clear"):
        journal = current.for_session(project, session)
    else:
        journal = last_words.for_new_session(project, event)  # It has no journal to copy them to.
    return earlier.journal_text(project, event, journal, occasion, room)


def preview(
    project: Project, host: str = "", session: Session | None = None, *, for_tools: bool = False
) -> Bundle:
    """The bundle as it would be given now. Nothing is recorded."""
    work = peek(project, session)
    built = build(project, hosts.load(host or hosts.NAMES[0]), session, work, for_tools=for_tools)
    if work.git_failed:
        return built._replace(problems=[*built.problems, work.git_failed])
    return built


def build(
    project: Project,
    host: Host,
    session: Session | None,
    work: Work,
    lost: Sequence[Fact] = (),
    room: int = MOST,
    *,
    for_tools: bool = False,
) -> Bundle:
    """`lost` are the facts that a compaction has just taken from the model."""
    progress = Progress(project)
    latest = LatestCheckpoint(project.store)
    unsettled = facts.left_stale(project.store, session, latest, progress)
    uncovered = facts.uncovered_paths(project.store, work, unsettled)
    if for_tools:
        opening = list(bundle_messages.OPENING_FOR_TOOLS)
    else:
        command = session.command if session else "memory-harness"
        ending = _how_to_end_a_turn(project, session, work, progress.name, command)
        opening = bundle_messages.opening(command, ending)
    memory = sections.read_memory(project, progress, uncovered)
    places, remark = goals.about(project, session, work, progress, for_tools=for_tools)
    if remark:
        memory.progress.add_remark(redact.redact(remark))

    # The last facts are the first to be cut.
    measured = list(lost)
    for problem in memory.problems[:_MOST_PROBLEMS]:
        measured.append(Fact(bundle_messages.tell_the_user(problem)))
    if not progress.digest and not progress.problem:
        measured.append(Fact(bundle_messages.says_nothing_yet(progress.name, uncovered)))
    if unsettled:
        measured.append(facts.about_missing_handoff(unsettled))
    measured += facts.about_project(project, session, work, progress, latest, memory.before_facts)
    measured += map(Fact, elsewhere.doubts(project, session, work, progress))

    facts_section = _own_section(bundle_messages.FACTS_TITLE, [fact.line for fact in measured])
    in_order = [_own_section("", opening), *memory.before_facts, facts_section, memory.freeze]
    if places:
        whose = _own_section(goal_messages.PLACES_TITLE, places)
        in_order.insert(in_order.index(memory.progress), whose)
    return Bundle(
        text=fit.fit(in_order, min(room, MOST) - _MARGIN, host.size),
        sections=in_order,
        memory=memory,
        facts=_as_shown(measured, facts_section),
        problems=memory.problems,
        found_stale=bool(unsettled and uncovered),
    )


def _own_section(title: str, lines: Sequence[str]) -> Section:
    return Section(title).add_lines(ESSENTIAL, [redact.redact(line) for line in lines])


def _as_shown(measured: list[Fact], section: Section) -> list[Fact]:
    """The facts that found room. The last of them may have been cut short."""
    kept = measured[: len(section.kept)]
    if section.is_cut:
        beginning = section.kept[len(kept) - 1].removeprefix(f"\n{facts.BULLET}")
        kept[-1] = kept[-1]._replace(text=beginning, without_age="")
    return kept


def _how_to_end_a_turn(
    project: Project, session: Session | None, work: Work, progress: str, command: str
) -> str:
    if session and session.capped:
        return bundle_messages.END_WITH_NOTHING
    if not uncommitted.gate_wants_commits(project):
        return bundle_messages.end_with_checkpoint(progress, command)
    if reason := uncommitted.why_not_asked(project, session, work):
        may_be_asked = not uncommitted.obstacle(project, session)
        return bundle_messages.end_without_commit(
            progress, command, reason, may_be_asked=may_be_asked
        )
    return bundle_messages.end_with_handoff(progress, command)
