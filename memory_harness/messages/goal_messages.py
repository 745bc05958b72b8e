"""What is said of goals that end, and of sessions that each have their own."""

from __future__ import annotations

from memory_harness.messages import TAG
from memory_harness.text.display import clip, path_name

_LONGEST_OWN = 1_500
_LONGEST = 200


def _quoted(text: str, longest: int = _LONGEST) -> str:
    return f'"{clip(text, longest)}"'


def _place(goal: str, step: str, longest: int = _LONGEST) -> str:
    words = f"goal {_quoted(goal, longest)}" if goal else "no goal"
    return f"{words}, next step {_quoted(step, longest)}" if step else words


# In answer to a command or a tool.

FINISHED_WITH_STEP = (
    "A finished goal has no next step. Give either --finished or --next. "
    "To finish this goal and begin another, add --goal as well."
)


def no_such_goal(goal: str, present: str) -> str:
    return (
        f"{_quoted(goal)} is not an open goal, so nothing was changed. "
        f"To finish {_quoted(present)}, leave out --goal. To begin the new one as well, add --next."
    )


def not_yours_to_finish(goal: str) -> str:
    return (
        f"Another session is working on {_quoted(goal)}, so nothing was changed. Finish it there."
    )


def finished(goal: str, *, is_shared: bool) -> str:
    if is_shared:
        return f"Your part of {_quoted(goal)} is finished. It stays open for another session."
    return f"Finished: {_quoted(goal)}"


def had_no_goal(other: str, *, is_held: bool) -> str:
    words = f"There was no goal of yours to finish, and {_quoted(other)} stays open."
    return words if is_held else f"{words} To end that one, add --goal with its words."


def step_without_goal(other: str) -> str:
    return (
        f"Your next step is kept apart from {_quoted(other)}, which is another session's goal. "
        "Give --goal next time: your own, or those words if you are working on that too."
    )


def set_aside(goal: str) -> str:
    return f"An earlier session left {_quoted(goal)} unfinished. It stays under Other open goals."


def dropped(goal: str, step: str) -> str:
    return (
        f"No longer listed, from a session that has ended: {_place(goal, step)}. "
        "Tell the user if it still matters."
    )


def others_blockers_stay(blockers: list[str]) -> str:
    return f"Blockers of another open goal stay: {', '.join(map(_quoted, blockers))}."


def task_still_active(task: str) -> str:
    return f"{task}. If that is finished too, close it with `memory-harness task done ID`."


# After a direct edit.


def erased(goal: str, step: str, command: str) -> str:
    return (
        f"{TAG} your edit took out another session's place: {_place(goal, step)}. "
        f"`{command} checkpoint` puts it back beside yours."
    )


# In the bundle.

PLACES_TITLE = "=== Whose goal is whose (this outranks the progress file) ==="
NO_PLACE = "- This session has no goal yet. Give it one with --goal."
FINISHED_BEFORE = "was marked finished before, by another session or on another branch"


def own_place(goal: str, step: str) -> str:
    return f"- This session: {_place(goal, step, _LONGEST_OWN)}."


def live_place(goal: str, step: str) -> str:
    return f"- Another session, still open: {_place(goal, step)}."


def left_place(goal: str, step: str, label: str) -> str:
    words = f"- Left unfinished by another session: {_place(goal, step)}."
    return f"{words} The goal {label}." if label else words


def from_branch(branch: str, fate: str) -> str:
    since = "has since been merged" if fate == "merged" else "no longer exists"
    return f"was written on the branch {path_name(branch)}, which {since}"


def finished_elsewhere(progress: str) -> str:
    return f"was finished on another branch, as {path_name(progress)} says"


def _goal_and_finished(for_tools: bool) -> tuple[str, str]:
    """As the MCP tool names them, or as the command does."""
    return ("`goal`", "`finished`") if for_tools else ("--goal", "--finished")


def how_to_settle(*, for_tools: bool) -> str:
    goal, finished = _goal_and_finished(for_tools)
    return f"{goal} with a goal's words takes it up. With {finished} as well, it ends it."


def may_be_over(label: str, *, for_tools: bool) -> str:
    goal, finished = _goal_and_finished(for_tools)
    return f"(The goal {label}. If it is over, pass {finished}. If not, give it again with {goal}.)"
