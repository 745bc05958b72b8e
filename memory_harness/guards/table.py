"""Which guard looks at which moment. A guard that is switched off is not even imported.

A guard's module has a function for each moment under which it is listed. The module is named for
the guard's switch in config.toml. If only a part of a guard runs at every step, that part has a
module of its own, whose name also begins with the switch.
"""

from __future__ import annotations

from memory_harness.system import deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event, Finding
    from memory_harness.guards.ending import Ending
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.session.turn import Turn
    from memory_harness.work.tracker import Tracker
    from memory_harness.work.work import Work

# The moments that begin with "note" run under the session's lock, and so may not run git.
_GUARDS = {
    "at_start": ("protected_changes",),
    "between_turns": ("protected_changes",),
    "watch_ignored": ("frozen_changes",),
    "note_prompt": ("loops", "undo"),
    "refuse_call": ("frozen",),
    "ask_about_call": ("protected",),
    "note_call": ("undo",),
    "note_step": ("claims_notes", "loops"),
    "note_edits": ("protected",),
    "after_imports": ("reversal",),
    "after_commit": ("secrets",),
    "after_failure": ("paths",),
    "after_memory_edits": ("secrets",),
    "after_edits": ("undo", "misplaced"),
    "after_checkpoint": ("drift", "secrets"),
    "with_request": ("drift",),
    "changed_paths": ("frozen_changes",),
    "at_stop": ("frozen_changes", "secrets", "removals", "claims"),
}
# This guard reads its own switch, because switching it off is one of the changes that it reports.
_RUNS_WHEN_OFF = "protected"
# These wait for the session's lock, which may take longer than a guard is given.
_LIMIT_THEMSELVES = ("protected_changes",)


def _run(moment: str, project: Project, *facts: object) -> list[Any]:
    results = []
    for module_name in _GUARDS[moment]:
        switch = module_name.partition("_")[0]
        if switch == _RUNS_WHEN_OFF or getattr(project.config.guards, switch):
            results += _run_one(switch, module_name, moment, (project, *facts))
    return results


def _run_one(switch: str, module_name: str, moment: str, facts: tuple[object, ...]) -> list[Any]:
    """A guard that fails or runs long costs only its own findings, and the user is told."""
    module = __import__(f"{__package__}.{module_name}", fromlist=[moment])

    def look() -> list[Any]:
        return list(getattr(module, moment)(*facts) or ())

    if module_name in _LIMIT_THEMSELVES:
        return look()
    return deadline.extra(f"the {switch} guard", look, [])


def said_once(tracker: Tracker, findings: list[Finding]) -> list[Finding]:
    """Those of the findings that the session has not heard yet. They now count as said."""
    if not findings:
        return []
    with tracker.changing() as session:
        new = session.guard_notes.unsaid(findings)
        session.guard_notes.spoke(new)
    return new


def at_start(project: Project, tracker: Tracker) -> None:
    _run("at_start", project, tracker)


def between_turns(project: Project, tracker: Tracker) -> list[Finding]:
    """At a prompt and at a stop: what the user should hear of."""
    return _run("between_turns", project, tracker)


def watch_ignored(project: Project, work: Work) -> dict[str, str]:
    """At a prompt: a digest of each file that git ignores and a guard has to watch."""
    return dict(_run("watch_ignored", project, work))


def note_prompt(project: Project, session: Session, prompt: str) -> None:
    _run("note_prompt", project, session, prompt)


def refuse_call(project: Project, event: Event) -> list[Finding]:
    """The reasons why the call may not be made."""
    return _run("refuse_call", project, event)


def ask_about_call(project: Project, paths: list[str]) -> list[Finding]:
    """The reasons why the user has to allow the call."""
    return _run("ask_about_call", project, paths)


def note_call(project: Project, session: Session, paths: list[str]) -> None:
    _run("note_call", project, session, paths)


def note_step(
    project: Project, session: Session, event: Event, readings: list[Reading], edits: list[str]
) -> list[Finding]:
    findings = _run("note_step", project, session, event, readings)
    if edits:
        _run("note_edits", project, session, event, edits)
    return findings


def after_step(
    project: Project, tracker: Tracker, event: Event, readings: list[Reading], edits: list[str]
) -> list[Finding]:
    session = tracker.session
    findings = []
    if any(reading.may_bring_library for reading in readings):
        findings += _run("after_imports", project, tracker, readings)
    if any(call.failed for call in event.calls):
        tracker.end_batch()
        findings += _run("after_failure", project, session, event)
    if edits:
        if project.locations.memory_among(edits):
            tracker.end_batch()
            findings += _run("after_memory_edits", project, edits)
        findings += _run("after_edits", project, session, edits)
    return findings


def after_commit(project: Project, tracker: Tracker) -> list[Finding]:
    """What is new about a commit that the agent made with git."""
    return said_once(tracker, _run("after_commit", project, tracker.look()))


def after_checkpoint(project: Project, tracker: Tracker) -> list[Finding]:
    """What is new about a checkpoint of the agent's, whichever hook or command sealed it."""
    if not tracker.session.coverage.unreviewed:
        return []
    findings = _run("after_checkpoint", project, tracker.session.coverage)
    with tracker.changing() as session:
        session.coverage.reviewed()
    return said_once(tracker, findings)


def with_request(project: Project, tracker: Tracker) -> list[str]:
    """What to tell the model before it is asked for a checkpoint."""
    return _run("with_request", project, tracker)


def changed_paths(project: Project, turn: Turn, work: Work) -> list[str]:
    """The paths that the turn has changed and has to put back."""
    return _run("changed_paths", project, turn, work)


def at_stop(project: Project, session: Session, work: Work, ending: Ending) -> list[Finding]:
    """What has not been said yet. This changes nothing."""
    return session.guard_notes.unsaid(_run("at_stop", project, session, work, ending))
