"""The state of a project at a glance."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from memory_harness.bundle.facts import left_stale, uncovered_paths
from memory_harness.checkpoints import goal_origin
from memory_harness.checkpoints.places import keeping
from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.gates.stop import judge
from memory_harness.memory.progress.place import Place
from memory_harness.memory.progress.summary import Progress
from memory_harness.project.project import Project
from memory_harness.rules import listing
from memory_harness.session import lookup
from memory_harness.session.conversation import Conversation
from memory_harness.session.session import Session
from memory_harness.stopping.assessment import assess
from memory_harness.text import display
from memory_harness.verification.runs import CheckRun
from memory_harness.verification.summary import Verification
from memory_harness.work.tracker import peek

_BAR_WIDTH = 20
_MOST_RULES = 3


class Gauge(BaseModel):
    tokens: int
    estimated: bool
    window: int
    window_source: str
    threshold: int


class Sealed(BaseModel):
    id: str
    time: str
    age: str


class LiveSession(BaseModel):
    id: str
    host: str
    tokens: int


class OpenPlace(BaseModel):
    goal: str
    next: str
    sessions: list[str]  # The live ones that hold it.


class StopGate(BaseModel):
    passes: bool
    reason: str


class ListedRule(BaseModel):
    id: str
    text: str
    why: str
    date: str
    source: str
    triggers: dict[str, list[str]]
    then: str
    hits: int


class Status(BaseModel):
    version: int = 1
    project: str
    progress_file: str
    goal: str
    next: str
    finished: bool
    goal_label: str
    places: list[OpenPlace]
    blockers: str
    branch: str
    dirty: list[str]
    stale: list[str]
    checkpoint: Sealed | None
    verification: Verification | None
    gauge: Gauge | None
    sessions: list[LiveSession]
    stop: StopGate
    rules: list[ListedRule]
    problems: list[str]


class Row(NamedTuple):
    label: str
    value: str
    colour: str | None = None


def gather(project: Project, also_stale: Sequence[str] = ()) -> Status:
    """Of the calling agent's session, or else the latest live one, or else the latest."""
    recent = lookup.recent(project.store)
    caller = lookup.calling(project.store)
    live = [other for other in recent if _is_live(other, caller)]
    session = caller or next(iter(live + recent), None)
    work = peek(project, session)
    facts = assess(project, session, work)
    verdict = judge(facts)
    reason = verdict.reason
    if verdict.kind == "release":
        why = "this run has a turn cap" if facts.capped else "its refusals are used up"
        reason += f", but {why}"
    progress = Progress(project)
    latest = LatestCheckpoint(project.store)
    unsettled = left_stale(project.store, session, latest, progress)
    run = CheckRun.latest(project.store)
    board = keeping.current(project, progress, caller)
    own = board.place_of(caller.id if caller else "")
    is_in_front = own == board.layout.front
    return Status(
        project=project.root,
        progress_file=progress.name,
        goal=progress.goal if is_in_front else own.goal,
        next=progress.next if is_in_front else own.next,
        finished=progress.finished and not own.goal,
        goal_label=goal_origin.label(project, progress, own.goal, work.tree),
        places=[
            OpenPlace(goal=place.goal, next=place.next, sessions=board.live_holders(place))
            for place in sorted(board.places(), key=lambda place: place != own)
        ],
        blockers=progress.blockers,
        branch=work.tree.branch,
        dirty=sorted(work.tree.dirty),
        stale=uncovered_paths(project.store, work, unsettled) or list(also_stale),
        checkpoint=_sealed(latest) if latest.id else None,
        verification=Verification(**run.summary(project, work.tree)) if run else None,
        gauge=_gauge(session.conversation) if session and session.conversation.window else None,
        sessions=[
            LiveSession(id=other.id, host=other.host, tokens=other.conversation.cycle.tokens)
            for other in live
        ],
        stop=StopGate(passes=verdict.kind != "refuse", reason=reason),
        rules=[ListedRule(**rule) for rule in listing.as_data(project)],
        problems=list(filter(None, (progress.problem, work.git_failed, *facts.problems))),
    )


def _is_live(session: Session, caller: Session | None) -> bool:
    """A sandbox may hide the host's process, but the session that is calling must be alive."""
    is_calling = caller is not None and session.id == caller.id and not session.ended
    return is_calling or session.is_live()


def _sealed(latest: LatestCheckpoint) -> Sealed:
    return Sealed(id=latest.id, time=display.timestamp(latest.time), age=display.age(latest.time))


def _gauge(conversation: Conversation) -> Gauge:
    return Gauge(
        tokens=conversation.cycle.tokens,
        estimated=conversation.cycle.estimated,
        window=conversation.window,
        window_source=conversation.window_source,
        threshold=conversation.threshold,
    )


def rows(state: Status) -> list[Row]:
    shown = [Row("File", state.progress_file), *_place_rows(state)]
    if state.blockers:
        shown.append(Row("Blockers", state.blockers))
    live = ", ".join(f"{session.host} {session.id[:8]}" for session in state.sessions)
    shown += [
        _context_row(state.gauge),
        _checkpoint_row(state),
        Row("Dirty", display.path_list(state.dirty, 8) or "nothing"),
        _verification_row(state.verification),
        Row("Sessions", live or "none live"),
        _stop_row(state.stop),
        *_rule_rows(state.rules),
    ]
    return shown + [Row("Problem", problem, "red") for problem in state.problems]


def _place_rows(state: Status) -> list[Row]:
    if state.finished:
        shown = [
            Row("Goal", "none; the last one is finished"),
            Row("Next step", state.next or "none"),
        ]
    else:
        shown = [
            Row("Goal", state.goal or "not written down"),
            Row("Next step", state.next or "not written down"),
        ]
    if state.goal_label:
        shown.insert(1, Row("", f"It {state.goal_label}.", "yellow"))
    own = Place.of(state.goal, state.next)
    has_own = any(own) and bool(state.places)
    others = state.places[1:] if has_own else state.places
    if has_own and others:
        shown.append(Row("Held by", _holders(state, state.places[0])))
    for place in others:
        shown += [
            Row("Other goal", place.goal or "not written down"),
            Row("Next step", place.next or "not written down"),
            Row("Held by", _holders(state, place)),
        ]
    return shown


def _holders(state: Status, place: OpenPlace) -> str:
    hosts = {session.id: session.host for session in state.sessions}
    names = (f"{hosts.get(one, 'session')} {one[:8]}" for one in place.sessions)
    return ", ".join(names) or "no live session"


def _context_row(gauge: Gauge | None) -> Row:
    if gauge is None:
        return Row("Context", "no session yet")
    cells = [
        "#" if n * gauge.window < gauge.tokens * _BAR_WIDTH else "." for n in range(_BAR_WIDTH)
    ]
    cells.insert(gauge.threshold * _BAR_WIDTH // gauge.window, "|")
    used = f"{gauge.tokens * 100 // gauge.window}%"
    if gauge.estimated:
        used = f"about {used}"
    value = f"[{''.join(cells)}] {used} of {gauge.window:,}; threshold {gauge.threshold:,}"
    return Row("Context", value, "yellow" if gauge.tokens >= gauge.threshold else None)


def _checkpoint_row(state: Status) -> Row:
    age = state.checkpoint.age if state.checkpoint else "none yet"
    if state.stale:
        return Row("Checkpoint", f"{age}; stale: {display.path_list(state.stale, 5)}", "yellow")
    return Row("Checkpoint", age)


def _verification_row(run: Verification | None) -> Row:
    if run is None:
        return Row("Verified", "never")
    since = "; code has changed since" if run.code_changed else ""
    if run.exit_code:
        result = f"failed (exit {run.exit_code})"
        colour = "red"
    else:
        result = "passed"
        colour = "yellow" if run.code_changed else "green"
    return Row("Verified", f"`{run.command}` {result} at {run.time}{since}", colour)


def busiest_first(rules: list[ListedRule]) -> list[ListedRule]:
    return sorted(rules, key=lambda rule: (-rule.hits, not rule.triggers))


def _rule_rows(rules: list[ListedRule]) -> list[Row]:
    """Only a rule with a trigger can speak, so the others are just counted."""
    if not rules:
        return [Row("Rules", "none")]
    enforced = [rule for rule in busiest_first(rules) if rule.triggers]
    counts = f"{len(rules):,} in force, {len(enforced):,} with a trigger"
    shown = [Row("Rules", f"{counts}; `memory-harness rule list` has them all")]
    for rule in enforced[:_MOST_RULES]:
        spoken = {0: "has not spoken", 1: "spoke once"}.get(rule.hits, f"spoke {rule.hits:,} times")
        shown.append(Row("Rule", f"{rule.id} {spoken}: {display.clip(rule.text, 80)}"))
    return shown


def _stop_row(stop: StopGate) -> Row:
    if stop.passes:
        return Row("Stop", f"would pass: {stop.reason}", "green")
    return Row("Stop", f"would be refused: {stop.reason}", "red")
