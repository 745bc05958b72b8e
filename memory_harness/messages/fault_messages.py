"""What the user is told when a hook cannot do its work."""

from __future__ import annotations


def gates_open(cause: object) -> str:
    return f"{cause} The gates are open until then."


STATE_LOST = (
    "this session's state is gone, as after `git clean -x`. What it changed until now is no longer "
    "gated, and its journal starts anew: see that the progress file and the commits are up to date."
)
WORK_LOST = (
    "the record of this session's changes is gone or damaged, so the earlier ones are no longer "
    "gated. See that the progress file and the commits are up to date."
)
INDEXING = "indexing the memory"
READING = "reading the decisions"


def out_of_time(what: str) -> str:
    if what == INDEXING:
        return f"{what} goes on at the next prompts. `memory-harness recall x` finishes it now."
    if what == READING:
        return f"{what} ran out of time, so the bundle has none. `memory-harness boot` finishes it."
    return f"{what} ran out of time and was cut off. It is tried again at its next occasion."


def usage_estimated() -> str:
    return "no token usage is reported, so context is estimated from the size of the messages."


def worktree_without_memory(folder: str) -> str:
    return (
        f"the worktree {folder} has no .agent-memory folder, so work there is not tracked. "
        "Commit the memory files and merge them into its branch."
    )
