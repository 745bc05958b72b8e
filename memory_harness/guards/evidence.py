"""Whether a run of the tests supports what the agent says, or what the project requires."""

from __future__ import annotations

import os

from memory_harness import messages, places
from memory_harness.guards import PROSE, claims
from memory_harness.state.runs import Run
from memory_harness.verification import approval

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.scene import Scene

_START_SECONDS = 100


def concerns(scene: Scene) -> list[str]:
    session = scene.session
    code = [path for path in scene.turn_work if not path.lower().endswith(PROSE)]
    if not (scene.config.guards.claims and code):
        return []
    # Whether content changed is settled by now. Only its order against the run is in question.
    changed_after = session.acted_since_test and any(
        _modified(f"{scene.project.root}/{path}") > session.tested_at for path in code
    )
    if session.tested_at and not (session.tests_failed or changed_after):
        return []
    if not claims.says_tests_pass(scene.event.message) or _green_run(scene):
        return []
    if not scene.speaks_first("claim", f"in turn {session.turns}"):
        return []
    return [messages.unsupported_claim(session.tests_failed and not changed_after)]


def _modified(path: str) -> float:
    return os.lstat(path).st_mtime if os.path.lexists(path) else 0.0


def _green_run(scene: Scene) -> Run | None:
    run = Run.latest(scene.project.store)
    if run is None or run.exit_code:
        return None
    changed = run.code_changed(scene.project, scene.work.tree)
    if changed is None:
        changed = any(_modified(f"{scene.project.root}/{p}") > run.epoch for p in scene.turn_work)
    return None if changed else run


def _trusted_command(scene: Scene) -> str:
    command = scene.config.verify.command
    if approval.is_trusted(scene.project.root, command):
        return command
    scene.faults.append(messages.UNTRUSTED)
    return ""


def lacks_green_run(scene: Scene) -> bool:
    """`verify -- true` is a green run too, so it has to be the project's own command."""
    from memory_harness.redact import redact

    command, run = _trusted_command(scene), _green_run(scene)
    return bool(command) and not (run and run.command == redact(command))


def verify_at_start(scene: Scene) -> None:
    if command := _trusted_command(scene):
        places.reach_libraries()
        from memory_harness.verification import runner

        project, seconds = scene.project, min(scene.config.verify.timeout, _START_SECONDS)
        run, log = runner.verify(project, command, project.root, seconds, lambda _: None)
        run.save(project.store, log)
        scene.log("verified", f"exit {run.exit_code}")
