"""The guards' part in a step. Each is imported only once a cheap test says it may have a case."""

from __future__ import annotations

import time

from memory_harness import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call
    from memory_harness.scene import Scene

_TEST_CUES = (
    "test",
    "check",
    "spec",
    "verify",
    "tox",
    "nox",
    "jest",
    "mocha",
    "unit",
    "prove",
    " t",
)
_DEPENDENCY_CUES = ("install", " add ", " i ", " get ", " require ")
_READERS = (
    "cat ",
    "ls",
    "grep ",
    "rg ",
    "head ",
    "find ",
    "wc ",
    "git status",
    "git diff",
    "git log",
)
_REMEMBERED_CALLS = 10


def after_step(scene: Scene, edits: list[str]) -> None:
    switches = scene.config.guards
    for call in scene.event.calls:
        _note_tests(scene, call)
        if switches.loops and not scene.event.subagent:
            _note_repeats(scene, call)
        if switches.paths and call.failed and (call.kind == "read" or call.removed):
            from memory_harness.guards import missing

            missing.offer_nearest(scene, call)
        installs = any(cue in call.command for cue in _DEPENDENCY_CUES)
        if switches.reversal and (installs or (call.added and not call.failed)):
            from memory_harness.guards import reversal

            reversal.check(scene, call)
    if edits and len(scene.project.work_among(edits)) < len(edits):
        from memory_harness.guards import boundaries, secrets

        boundaries.accept_approved(scene, edits)
        secrets.flag(scene, edits)
    if edits and switches.undo and scene.session.compactions:
        from memory_harness.guards import undo

        undo.check(scene, edits)


def _note_tests(scene: Scene, call: Call) -> None:
    session, own = scene.session, scene.config.verify.command
    if call.kind == "shell" and (
        any(c in call.command for c in _TEST_CUES) or (own and own in call.command)
    ):
        from memory_harness.guards import runners

        if runners.is_one(call.command, own):
            session.tests_failed = runners.failed(call)
            session.tested_at, session.acted_since_test = time.time(), False
            return
    if call.kind == "edit" and not call.failed and session.tested_at > session.seen:
        session.tested_at = session.seen  # It followed the run within this very step.
    only_git = call.command.startswith("git ") and call.command.count("&&") < call.command.count(
        "git "
    )
    session.acted_since_test |= call.kind in ("edit", "shell", "external") and not only_git


def _note_repeats(scene: Scene, call: Call) -> None:
    session, signature = scene.session, files.digest(call.request + call.result)
    acts = call.kind in ("shell", "external") and not (
        call.command.startswith(_READERS) and ">" not in call.command
    )
    changed = (call.kind == "edit" and not call.failed) or (
        acts and signature not in session.recent_calls
    )
    if changed or call.kind == "wait" or "sleep" in call.command:
        session.recent_calls = []
    session.recent_calls = [*session.recent_calls[1 - _REMEMBERED_CALLS :], signature]
    if session.recent_calls.count(signature) == 3:
        from memory_harness.guards import loops

        loops.point_out(scene, call, signature)
