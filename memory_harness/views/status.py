"""The state of a project at a glance."""

from __future__ import annotations

from collections.abc import Sequence

from pydantic import BaseModel

from memory_harness.bundle.facts import left_stale
from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.gates.stop import judge
from memory_harness.memory.progress.summary import Progress
from memory_harness.project.project import Project
from memory_harness.session import session as sessions
from memory_harness.session.conversation import Conversation
from memory_harness.stopping.assessment import assess
from memory_harness.text import display
from memory_harness.verification.runs import CheckRun
from memory_harness.verification.summary import Verification
from memory_harness.work.tracker import peek
from memory_harness.work.work import Work

_BAR_WIDTH = 20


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


class StopGate(BaseModel):
    passes: bool
    reason: str


class Status(BaseModel):
    version: int = 1
    project: str
    progress_file: str
    goal: str
    next: str
    blockers: str
    branch: str
    dirty: list[str]
    stale: list[str]
    checkpoint: Sealed | None
    verification: Verification | None
    gauge: Gauge | None
    sessions: list[LiveSession]
    stop: StopGate
    problems: list[str]


def gather(project: Project, also_stale: Sequence[str] = ()) -> Status:
    """Of the calling agent's session, or else the latest live one, or else the latest."""
    recent = sessions.recent(project.store)
    caller = sessions.calling(project.store)  # A sandbox hides its process, but here it is.
    live = [s for s in recent if s.is_live() or (caller and s.id == caller.id and not s.ended)]
    session = caller or next(iter(live + recent), None)
    work = peek(project, session)
    facts = assess(project, session, work)
    verdict = judge(facts)
    progress = Progress(project)
    latest = LatestCheckpoint(project.store)
    left = left_stale(project.store, session, latest, progress)
    stale = work.stale or (Work.load(project.store, left.id).stale if left else [])
    run = CheckRun.latest(project.store)
    sealed = Sealed(id=latest.id, time=display.timestamp(latest.time), age=display.age(latest.time))
    why = "this run has a turn cap" if facts.capped else "its refusals are used up"
    used_up = f", but {why}" * (verdict.kind == "release")
    return Status(
        project=project.root,
        progress_file=progress.name,
        goal=progress.goal,
        next=progress.next,
        blockers=progress.blockers,
        branch=work.tree.branch,
        dirty=sorted(work.tree.dirty),
        stale=stale or list(also_stale),
        checkpoint=sealed if latest.id else None,
        verification=Verification(**run.summary(project, work.tree)) if run else None,
        gauge=_gauge(session.conversation) if session and session.conversation.window else None,
        sessions=[
            LiveSession(id=s.id, host=s.host, tokens=s.conversation.cycle.tokens) for s in live
        ],
        stop=StopGate(passes=verdict.kind != "refuse", reason=verdict.reason + used_up),
        problems=list(filter(None, (progress.problem, work.git_failed, *facts.problems))),
    )


def _gauge(conversation: Conversation) -> Gauge:
    return Gauge(
        tokens=conversation.cycle.tokens,
        estimated=conversation.cycle.estimated,
        window=conversation.window,
        window_source=conversation.window_source,
        threshold=conversation.threshold,
    )


def _bar(gauge: Gauge) -> str:
    cells = [
        "#" if n * gauge.window < gauge.tokens * _BAR_WIDTH else "." for n in range(_BAR_WIDTH)
    ]
    cells.insert(gauge.threshold * _BAR_WIDTH // gauge.window, "|")
    return (
        f"[{''.join(cells)}] {'about ' * gauge.estimated}{gauge.tokens * 100 // gauge.window}% "
        f"of {gauge.window:,}; threshold {gauge.threshold:,}"
    )


def _verified(run: Verification | None) -> tuple[str, str, str | None]:
    if run is None:
        return "Verified", "never", None
    result = f"failed (exit {run.exit_code})" if run.exit_code else "passed"
    since = "; code has changed since" if run.code_changed else ""
    colour = "red" if run.exit_code else "yellow" if run.code_changed else "green"
    return "Verified", f"`{run.command}` {result} at {run.time}{since}", colour


def rows(state: Status) -> list[tuple[str, str, str | None]]:
    """A label, its value, and a colour if it deserves one."""
    sealed = state.checkpoint.age if state.checkpoint else "none yet"
    if state.stale:
        sealed += f"; stale: {display.path_list(state.stale, 5)}"
    over = state.gauge and state.gauge.tokens >= state.gauge.threshold
    live = ", ".join(f"{session.host} {session.id[:8]}" for session in state.sessions)
    gate = f"would {'pass' if state.stop.passes else 'be refused'}: {state.stop.reason}"
    return [
        ("File", state.progress_file, None),
        ("Goal", state.goal or "not written down", None),
        ("Next step", state.next or "not written down", None),
        *([("Blockers", state.blockers, None)] if state.blockers else []),
        (
            "Context",
            _bar(state.gauge) if state.gauge else "no session yet",
            "yellow" if over else None,
        ),
        ("Checkpoint", sealed, "yellow" if state.stale else None),
        ("Dirty", display.path_list(state.dirty, 8) or "nothing", None),
        _verified(state.verification),
        ("Sessions", live or "none live", None),
        ("Stop", gate, "green" if state.stop.passes else "red"),
        *(("Problem", problem, "red") for problem in state.problems),
    ]
