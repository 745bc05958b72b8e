"""What is said about checkpoints and compaction."""

from __future__ import annotations

from memory_harness.messages import STATE_OPTIONS, TAG
from memory_harness.text.display import clip, path_list

SUMMARY_GUIDANCE = (
    "In the summary, keep every constraint and every option that was rejected, with its reason. "
    "Keep open questions open: do not turn them into decisions."
)
_MOST_QUOTED = 600


def _checkpoint_steps(progress: str, command: str) -> str:
    return (
        f"Update {progress} with the state, constraints, dead ends, open questions and next step: "
        f"`{command} checkpoint {STATE_OPTIONS} --constraint TEXT`, or edit it. "
        "Record any new decision with `decide`. Then carry on with the task."
    )


def checkpoint_request(percent: int, estimated: bool, progress: str, command: str) -> str:
    level = f"estimated at {percent}%" if estimated else f"at {percent}%"
    return (
        f"{TAG} context is {level}, a good time for a checkpoint. "
        f"There is room to keep working. {_checkpoint_steps(progress, command)}"
    )


def late_request(progress: str, command: str) -> str:
    steps = _checkpoint_steps(progress, command)
    return f"{TAG} compaction is near, and {progress} lacks your latest work. {steps}"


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


def unusable_progress(problem: str) -> str:
    return f"{TAG} {problem}"


def nothing_to_seal(progress: str) -> str:
    return f"{progress} says nothing yet. Write it, or pass --goal and --next."


def text_for(heading: str) -> str:
    """What to call an option's text, in a message that refuses it."""
    return f'The text for "{heading}"'


def replaced_typed_lines(progress: str, lines: list[str]) -> str:
    quoted = clip(" / ".join(lines), _MOST_QUOTED)
    return (
        f'The checkpoint replaced what someone had typed in {progress}: "{quoted}" Tell the user. '
        "Unless it is done, put it back with --next or --constraint."
    )


COMMITS_BANNED = "Your changes stay uncommitted until you name them in a handoff."
NO_SESSION_TO_BAN = "No session is open, so --no-commit has no effect. For all, see stop.dirty."


def nothing_new(progress: str) -> str:
    return f"{progress} has nothing new. To cover newer work, update it or pass --done and --next."
