"""What is said about checkpoints and compaction."""

from __future__ import annotations

from memory_harness.messages import STATE_OPTIONS, TAG
from memory_harness.text.display import path_list

SUMMARY_GUIDANCE = (
    "In the summary, keep every constraint and every option that was rejected, with its reason. "
    "Keep open questions open: do not turn them into decisions."
)


def _checkpoint_steps(progress: str, command: str) -> str:
    return (
        f"Update {progress} with the state, constraints, dead ends, open questions and next step: "
        f"`{command} checkpoint {STATE_OPTIONS} --constraint TEXT`, or edit it. "
        "Record any new decision with `decide`. Then carry on with the task."
    )


def checkpoint_request(percent: int, estimated: bool, progress: str, command: str) -> str:
    return (
        f"{TAG} context is {'estimated ' * estimated}at {percent}%, a good time for a checkpoint. "
        f"There is room to keep working. {_checkpoint_steps(progress, command)}"
    )


def late_request(progress: str, command: str) -> str:
    return f"{TAG} compaction is near, and {progress} lacks your latest work. " + _checkpoint_steps(
        progress, command
    )


def deferral_reason(progress: str, command: str) -> str:
    return (
        f"{TAG} compaction is being held back for a step or two, because {progress} lacks your "
        f"latest work. {_checkpoint_steps(progress, command)}"
    )


def edit_paused(progress: str, command: str) -> str:
    return (
        f"{TAG} edits are paused until the checkpoint is written. Update {progress}, with any "
        f"constraints and dead ends: `{command} checkpoint {STATE_OPTIONS}`. Then repeat this edit."
    )


def pause_released(progress: str) -> str:
    return f"{TAG} the agent did not update {progress}. Edits are allowed again; snapshot saved."


def compact_blocked(progress: str, paths: list[str]) -> str:
    return (
        f"{TAG} {progress} does not cover the work on {path_list(paths)}. Ask the agent to update "
        "it, then compact. To compact without a checkpoint, repeat the command now."
    )


def compacted_stale(progress: str) -> str:
    return (
        f"{TAG} compacted before {progress} was updated. "
        "A snapshot was saved, and the agent is told which files changed."
    )


def rewritten_elsewhere(progress: str) -> str:
    return (
        f"{TAG} another session has rewritten {progress}. Both versions are kept "
        "(`memory-harness restore`). Read it again before you next update it, and keep its points."
    )
