"""Before an edit: frozen paths, and the pause for a session that will not checkpoint."""

from __future__ import annotations

from memory_harness.guards import boundaries, undo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.config_schema import Checkpoint
    from memory_harness.scene import Scene
    from memory_harness.state.session import Cycle

# Steps are counted by another hook. This bounds the pause even if that one never runs.
MOST_DENIALS = 20


def pause_is_due(cycle: Cycle, config: Checkpoint) -> bool:
    """Whether edits are paused, provided that the session is stale."""
    return (
        cycle.awaiting_checkpoint
        and cycle.ignored_steps >= config.grace_steps
        and cycle.paused_steps < config.pause_steps
        and cycle.denials < MOST_DENIALS
    )


def handle(scene: Scene) -> None:
    paths = [
        p for call in scene.event.calls if call.kind == "edit" for p in scene.inside(call.paths)
    ]
    if boundaries.refuse_frozen(scene) or _pauses(scene, paths):
        return
    boundaries.ask_if_protected(scene, paths)
    undo.note_states(scene, paths)
    # If Esc cuts this step off, no other hook will hear of the edit.
    scene.session.editing = list(dict.fromkeys(scene.session.editing + paths))


def _pauses(scene: Scene, paths: list[str]) -> bool:
    event, session, project, cycle = scene.event, scene.session, scene.project, scene.session.cycle
    if event.subagent or event.planning or not pause_is_due(cycle, scene.config.checkpoint):
        return False
    from memory_harness import messages
    from memory_harness.lifecycle import sealing

    # One patch, or one step, may hold both the checkpoint and the edit that follows it.
    progress = project.relative(project.progress)
    if progress in paths or not project.work_among(paths):
        return False
    if progress in session.editing and sealing.notice_rewrite(scene, edited=True, commands=None):
        return False
    if not scene.work.stale:
        cycle.ignored_steps = 0  # Its commands only read, so its grace starts here.
        return False
    cycle.denials += 1
    cycle.denied_this_step = True
    scene.verdict.refusal = messages.edit_paused(project.progress)
    scene.log("deny", f"edit pause: {paths[0]}")
    if not scene.host.reports_every_call:
        count_paused_step(scene)
    return True


def count_paused_step(scene: Scene) -> None:
    cycle = scene.session.cycle
    cycle.denied_this_step = False
    cycle.paused_steps += 1
    if cycle.awaiting_checkpoint and cycle.paused_steps == scene.config.checkpoint.pause_steps:
        from memory_harness import messages

        scene.snapshot("edit pause released")
        scene.verdict.notices.append(messages.pause_released(scene.project.progress))
        scene.log("release", "edit pause")
