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
    event, session, project = scene.event, scene.session, scene.project
    paths = [p for call in event.calls if call.kind == "edit" for p in scene.inside(call.paths)]
    if boundaries.refuse_frozen(scene):
        return
    may_refuse = paths and not event.subagent and not event.planning
    if may_refuse and pause_is_due(session.cycle, scene.config.checkpoint):
        from memory_harness import messages
        from memory_harness.lifecycle import sealing

        # One step may hold both the checkpoint and the edit that follows it.
        progress = project.relative(project.progress)
        sealed = progress in session.editing and sealing.notice_rewrite(
            scene, edited=True, commands=None
        )
        if not sealed and progress not in paths and project.work_among(paths) and scene.work.stale:
            session.cycle.denials += 1
            session.cycle.denied_this_step = True
            scene.verdict.refusal = messages.edit_paused(project.progress)
            scene.log("deny", f"edit pause: {paths[0]}")
            if not scene.host.reports_every_call:
                count_paused_step(scene)
            return
        if project.work_among(paths) and not scene.work.stale:
            session.cycle.ignored_steps = 0  # Its commands only read, so its grace starts here.
    boundaries.ask_if_protected(scene, paths)
    undo.note_states(scene, paths)
    # If Esc cuts this step off, no other hook will hear of the edit.
    session.editing = list(dict.fromkeys(session.editing + paths))


def count_paused_step(scene: Scene) -> None:
    cycle = scene.session.cycle
    cycle.denied_this_step = False
    cycle.paused_steps += 1
    if cycle.awaiting_checkpoint and cycle.paused_steps == scene.config.checkpoint.pause_steps:
        from memory_harness import messages

        scene.snapshot("edit pause released")
        scene.verdict.notices.append(messages.pause_released(scene.project.progress))
        scene.log("release", "edit pause")
