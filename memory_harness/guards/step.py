"""The guards' part in a step. Each is imported only once a cheap test says it may have a case."""

from __future__ import annotations

import time

from memory_harness import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call
    from memory_harness.scene import Scene

_TEST_CUES = "test check spec verify tox nox jest mocha unit prove mvn gradle ava e2e ci".split()
_DEPENDENCY_CUES = ("install", " add ", " i ", " get ", " require ")
_READERS = tuple("cat ,ls,grep ,rg ,head ,find ,wc ,git status,git diff,git log".split(","))
_REMEMBERED_CALLS = 10


def after_step(scene: Scene, edits: list[str]) -> None:
    switches = scene.config.guards
    for call in scene.event.calls:
        _note_tests(scene, call)
        if switches.loops:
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


def _may_change_files(call: Call) -> bool:
    if call.kind == "edit":
        return not call.failed
    only_reads = call.command.startswith(_READERS) and not set(call.command) & set(">;&")
    return call.kind in ("shell", "external") and not only_reads


def _note_tests(scene: Scene, call: Call) -> None:
    session, command, own = scene.session, call.command, scene.config.verify.command
    if any(cue in command for cue in (*_TEST_CUES, "npm t", own or "test")):
        from memory_harness.guards import runners

        if runners.is_one(command, own):
            session.tests_failed = runners.failed(call)
            session.tested_at, session.acted_since_test = time.time(), False
            return
    if not session.tested_at or not _may_change_files(call):
        return
    if call.kind == "edit":
        session.tested_at = min(session.tested_at, session.seen)  # It may share the run's step.
        session.acted_since_test |= bool(scene.project.work_among(scene.inside(call.paths)))
    else:
        # git renews the times of files whose content it only puts back.
        parts = command.replace(";", "&&").split("&&")
        session.acted_since_test |= not all(
            p.split()[:1] in (["git"], ["memory-harness"]) for p in parts
        )


def _note_repeats(scene: Scene, call: Call) -> None:
    session, signature = scene.session, files.digest(call.request + call.result)
    # A command that is itself being repeated is not the change that it is waiting for.
    changed = _may_change_files(call) and (
        call.kind == "edit" or signature not in session.recent_calls
    )
    if changed or call.kind == "wait" or "sleep" in call.command:
        session.recent_calls = []
    if scene.event.subagent:
        return
    session.recent_calls = [*session.recent_calls[1 - _REMEMBERED_CALLS :], signature]
    if session.recent_calls.count(signature) == 3:
        from memory_harness.guards import loops

        loops.point_out(scene, call, signature)
