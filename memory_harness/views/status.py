"""The state of a project at a glance."""

from __future__ import annotations

from pydantic import BaseModel

from memory_harness import text
from memory_harness.lifecycle import by_command, stop
from memory_harness.lifecycle.facts import left_stale
from memory_harness.memory.progress import Progress
from memory_harness.project import Project
from memory_harness.state import session as sessions
from memory_harness.state.checkpoints import Latest
from memory_harness.state.formats import Verification
from memory_harness.state.runs import Run
from memory_harness.state.work import Work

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


def gather(project: Project) -> Status:
    """Of the calling agent's session, or else the latest live one, or else the latest."""
    recent = sessions.recent(project.store)
    live = [session for session in recent if session.is_live()]
    session = by_command.calling_session(project) or next(iter(live + recent), None)
    scene = by_command.scene_for(project, session)
    facts = stop.gather(scene)
    verdict, reason = stop.judge(facts)
    progress, latest = Progress(project), Latest(project.store)
    left = left_stale(scene, latest, progress)
    run = Run.latest(project.store)
    sealed = Sealed(id=latest.id, time=text.timestamp(latest.time), age=text.age(latest.time))
    return Status(
        project=project.root,
        goal=progress.goal,
        next=progress.next,
        blockers=progress.blockers,
        branch=scene.work.tree.branch,
        dirty=sorted(scene.work.tree.dirty),
        stale=scene.work.stale or (Work.load(project.store, left.id).stale if left else []),
        checkpoint=sealed if latest.id else None,
        verification=Verification(**run.summary(project, scene.work.tree)) if run else None,
        gauge=_gauge(session) if session and session.window else None,
        sessions=[LiveSession(id=s.id, host=s.host, tokens=s.cycle.tokens) for s in live],
        stop=StopGate(
            passes=verdict != "refuse",
            reason=f"{reason}, but its refusals are used up" if verdict == "release" else reason,
        ),
        problems=[problem for problem in (progress.problem, *scene.faults) if problem],
    )


def _gauge(session: sessions.Session) -> Gauge:
    return Gauge(
        tokens=session.cycle.tokens,
        estimated=session.cycle.estimated,
        window=session.window,
        window_source=session.window_source,
        threshold=session.threshold,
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
        sealed += f"; stale: {text.path_list(state.stale, 5)}"
    over = state.gauge and state.gauge.tokens >= state.gauge.threshold
    live = ", ".join(f"{session.host} {session.id[:8]}" for session in state.sessions)
    gate = f"would {'pass' if state.stop.passes else 'be refused'}: {state.stop.reason}"
    return [
        ("Goal", state.goal or "not written down", None),
        ("Next step", state.next or "not written down", None),
        *([("Blockers", state.blockers, None)] if state.blockers else []),
        (
            "Context",
            _bar(state.gauge) if state.gauge else "no session yet",
            "yellow" if over else None,
        ),
        ("Checkpoint", sealed, "yellow" if state.stale else None),
        ("Dirty", text.path_list(state.dirty, 8) or "nothing", None),
        _verified(state.verification),
        ("Sessions", live or "none live", None),
        ("Stop", gate, "green" if state.stop.passes else "red"),
        *(("Problem", problem, "red") for problem in state.problems),
    ]
