"""What is said at a stop."""

from __future__ import annotations

from memory_harness.messages import STATE_OPTIONS, TAG
from memory_harness.text.display import path_list

BEFORE_STOP = f"{TAG} before you stop:"
AFTER_STOP = "Then end by restating your answer or question for the user."


def stop_refusal(
    progress: str,
    *,
    stale: list[str],
    own: list[str],
    doubtful: list[str],
    kept_back: list[str],
    others: list[str],
) -> list[str]:
    """One line for each thing that is wrong."""
    lines = [
        (f"{progress} does not cover", stale),
        ("Yours, and uncommitted:", own),
        ("Perhaps yours, perhaps the user's. Changed while your commands ran:", doubtful),
        ("Also has earlier work, which was held back or left unfinished:", kept_back),
        ("This project requires a clean tree. Also uncommitted:", others),
    ]
    return [f"{words} {path_list(paths)}." for words, paths in lines if paths]


def may_be_the_users(paths: list[str]) -> str:
    return (
        f"{TAG} besides your own edits, {path_list(paths)} changed while a command of yours ran. "
        "If that command made the change, hand off as usual. If not, it is the user's (see `git "
        "diff`): leave the file out of the handoff, and tell them."
    )


def run_checkpoint(command: str) -> str:
    return f"Run `{command} checkpoint {STATE_OPTIONS}`."


def way_out(
    command: str,
    certain: str | None,
    unsure: str,
    *,
    stale: bool,
    strict: bool,
    on_new_branch: bool,
) -> list[str]:
    """`certain` are the arguments for the agent's own paths, or None if it has none."""
    state = f" {STATE_OPTIONS}" if stale else ""

    def handoff(paths: str) -> str:
        arguments = f" {paths}" if paths else ""
        if on_new_branch:
            arguments += " --branch NAME"
        return f"`{command} handoff{arguments}{state} -m MESSAGE`"

    if certain is None:
        otherwise = f"run `{command} checkpoint{state}`" if stale else "just tell the user"
        return [
            f"If nothing there is yours to commit, {otherwise}.",
            f"Otherwise run {handoff(unsure)}, keeping only the paths that are yours.",
        ]
    adding = f", adding whichever of `{unsure}` you or your commands changed" if unsure else ""
    instead = "say so" if strict else f"run `{command} checkpoint{state} --no-commit REASON`"
    return [
        f"Run {handoff(certain)}{adding}.",
        f'If the user said "do not commit", or you cannot, {instead} instead.',
    ]


def stop_message(lines: list[str]) -> str:
    items = [f"- {line.removeprefix(TAG).lstrip()}" for line in lines]
    return "\n".join([BEFORE_STOP, *items, AFTER_STOP])


def stop_released(
    progress: str, refusals: int | None, stale: list[str], dirty: list[str], unverified: bool
) -> str:
    """`refusals` is None if the agent was never asked, because its run has a turn cap."""
    if refusals is None:
        sentences = [f"{TAG} let the agent stop unasked, as this run has a turn cap."]
    else:
        sentences = [f"{TAG} let the agent stop after {refusals} reminders."]
    if stale:
        sentences.append(f"{progress} is out of date.")
    if dirty:
        sentences.append(f"Uncommitted: {path_list(dirty)}.")
    if unverified:
        sentences.append("The check has not passed on this code.")
    sentences.append("Snapshot saved.")
    return " ".join(sentences)


def left_uncommitted(
    progress: str, noted: list[str], mixed: list[str], barred: dict[str, str], rest: list[str]
) -> list[str]:
    kinds = [
        (f"left uncommitted, as noted in {progress}", noted),
        ("left for you to commit, as not the agent's alone", mixed),
        ("left uncommitted, as the agent did not name them as its own to commit", rest),
    ]
    for why in dict.fromkeys(barred.values()):
        kinds.append((f"left uncommitted, as {why}", [p for p in barred if barred[p] == why]))
    return [f"{TAG} {words}: {path_list(paths)}." for words, paths in kinds[:8] if paths]


def commits_banned(reason: str, paths: list[str]) -> str:
    return f"{TAG} no commit is asked for ({reason}). Uncommitted so far: {path_list(paths)}."


def left_in_worktree(paths: list[str]) -> str:
    return f"{TAG} the agent left uncommitted edits in another worktree: {path_list(paths, 5)}."


def litter_left(names: list[str]) -> str:
    return f"{TAG} commands left {path_list(names, 5)}. That is no work; .gitignore can hide it."
