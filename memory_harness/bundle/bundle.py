"""The bundle: the memory files and measured facts, fitted to the host's limit."""

from __future__ import annotations

from memory_harness import hosts
from memory_harness.bundle import earlier, elsewhere, facts, fit, resumed
from memory_harness.bundle.earlier import Earlier
from memory_harness.bundle.fit import ESSENTIAL, Section
from memory_harness.bundle.sections import Reader
from memory_harness.checkpoints import uncommitted
from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.journal import current
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import bundle_messages
from memory_harness.recall import offer
from memory_harness.text import display, redact
from memory_harness.work.tracker import Tracker, peek
from memory_harness.work.work import Work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memory_harness.events import Event, Host, Reply
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session

MOST = 10_000  # Even where a host takes more: every token here is paid for at every step.
_SHARED_WITH_JOURNAL = 6_500  # The most that the journal takes of one hook's limit.
_MARGIN = 250  # `fit` can only estimate the marks that it puts at gaps.


class Bundle:
    def __init__(
        self, content: str, sections: list[Section], problems: list[str], *, found_stale: bool
    ) -> None:
        self.text = content
        self.sections = sections
        self.problems = problems
        self.found_stale = found_stale  # An earlier session left PROGRESS.md behind.
        self.parts = resumed.digests(sections)


def give(project: Project, event: Event, tracker: Tracker, occasion: str, reply: Reply) -> None:
    """Open the reply with the bundle, and add the journal unless that has a hook of its own."""
    work = tracker.look()
    session = tracker.session
    host = event.host
    compacted = occasion == "compact"
    told = Earlier()
    wanted = "compact" if event.bundle_lost else occasion
    is_put_off = compacted and session.conversation.journal.waits
    if not is_put_off and (event.dialect or not host.has_journal_hook(project.root)):
        found = current.of(project.store, session)
        room = max(host.limit - MOST, _SHARED_WITH_JOURNAL) - _MARGIN
        told = earlier.journal_text(project, event, found, wanted, room)
    lost = facts.of_session(project, work) if compacted else []
    built = build(project, host, session, work, lost, host.limit - host.size(told.text))
    reply.fault(*built.problems)
    held = session.conversation.given
    text = built.text if wanted != "resume" else resumed.changes(built.text, built.sections, held)
    if text:
        reply.open_with(text)
    earlier.give(project, session.id, told, occasion, reply)
    if not event.subagent:
        offer.note_shown(project.store, session.id, text, afresh=compacted)
        reply.log("compacted" if compacted else "bundle", occasion)
        branch = project.locations.branch().folder
        with tracker.changing() as session:
            session.bundle_given(built.parts, branch, found_stale=built.found_stale)


def build(
    project: Project,
    host: Host,
    session: Session | None,
    work: Work,
    lost: Sequence[str] = (),
    room: int = MOST,
    opening: Sequence[str] = (),
) -> Bundle:
    """`lost` are the facts that a compaction has just taken from the model."""
    reader = Reader(project)
    progress = Progress(project)
    latest = LatestCheckpoint(project.store)
    unsettled = facts.left_stale(project.store, session, latest, progress)
    behind = work.stale or (Work.load(project.store, unsettled.id).stale if unsettled else [])
    opening = opening or _opening(project, session, work, progress.name)
    label = bundle_messages.out_of_date(behind) if behind else ""
    memory = [*reader.standing(), reader.requirements(), reader.progress(progress, label)]
    memory += [reader.tasks(), reader.decisions(), *reader.learned()]
    freeze = reader.freeze()

    # The last lines are the first to be cut.
    lines = [*lost, *(f"Tell the user: {problem}" for problem in reader.problems[:5])]
    if not progress.digest and not progress.problem:
        lines.append(f"{progress.name} says nothing yet. {label}".strip())
    if unsettled:
        how = "died" if unsettled.ended in ("", "died") else "ended"
        lines.append(
            f"The previous session {how} without a handoff, {display.age(unsettled.seen)}."
        )
    lines += facts.of_project(project, session, work, progress, latest, memory)
    lines += elsewhere.facts(project, session, work, progress)
    measured = _own(resumed.FACTS, [f"- {line}" for line in lines])
    sections = [_own("", opening), *memory, measured, freeze]
    content = fit.fit(sections, min(room, MOST) - _MARGIN, host.size)
    return Bundle(content, sections, reader.problems, found_stale=bool(unsettled and behind))


def _own(title: str, lines: Sequence[str]) -> Section:
    return Section(title).claim(ESSENTIAL, list(enumerate(map(redact.redact, lines))))


def preview(
    project: Project, host: str = "", session: Session | None = None, opening: Sequence[str] = ()
) -> Bundle:
    """The bundle as it would be given now. Nothing is recorded."""
    work = peek(project, session)
    built = build(project, hosts.load(host or hosts.NAMES[0]), session, work, opening=opening)
    built.problems += [work.git_failed] * bool(work.git_failed)
    return built


def _opening(project: Project, session: Session | None, work: Work, progress: str) -> list[str]:
    command = session.command if session else "memory-harness"
    if session and session.capped:
        return bundle_messages.bundle_opening(progress, command, "")
    if not uncommitted.gate_wants_commits(project):
        return bundle_messages.bundle_opening(progress, command, "checkpoint")
    if reason := uncommitted.why_not_asked(project, session, work):
        may_be_asked = not uncommitted.obstacle(project, session)
        return bundle_messages.bundle_opening(
            progress, command, "checkpoint", reason, may_be_asked=may_be_asked
        )
    return bundle_messages.bundle_opening(progress, command, "handoff")
