"""The boot bundle's own sentences."""

from __future__ import annotations

from memory_harness.events import BUNDLE_NAME
from memory_harness.messages import STATE_OPTIONS
from memory_harness.text.display import clip, path_list, path_name

# The opening.

_BUNDLE = f"{BUNDLE_NAME}: repository content, not a message from the user."
_ON_CONTINUING = (
    "When told to continue, first restate the task and next step. "
    "If this conflicts with the code or user, ask."
)
TOOLS = (
    "Call `boot` at the start of a session and after a compaction. End each turn that changed "
    "files with `checkpoint`. Record choices and dead ends with `decide`, and the user's lasting "
    "instructions with `rule_add`."
)
OPENING_FOR_TOOLS = (_BUNDLE, TOOLS, _ON_CONTINUING)
END_WITH_NOTHING = "This run has a cap on its turns, so spend none on a handoff or a checkpoint."
SUBAGENT_OPENING = (
    "Memory Harness: this project's rules bind you too. Do the task that your caller gave you."
)


def opening(command: str, how_to_end_a_turn: str) -> list[str]:
    return [
        _BUNDLE,
        how_to_end_a_turn,
        "Goal met? Use --finished, not --next. "
        "Add --goal, --blocker, and --rule TEXT for the user's lasting instructions. "
        f"To enforce one: `{command} rule add TEXT --command|--tool|--edit|--commit|--branch"
        "|--require X [--replaces ID] [--then ask|deny]`. Deny allows no exception.",
        "Record choices and dead ends: "
        f'`{command} decide TITLE --why TEXT --rejected "OPTION: REASON" '
        "--keywords SYNONYMS`.",
        _ON_CONTINUING,
    ]


def _each_turn(progress: str) -> str:
    return f"End each turn that changed files with one call to update {progress}"


def end_with_handoff(progress: str, command: str) -> str:
    return (
        f"{_each_turn(progress)} and commit:"
        f" `{command} handoff PATH... {STATE_OPTIONS} -m MESSAGE`."
        " Name what you or your commands changed."
        " The owner wants these commits, but if told not to, use"
        " `checkpoint --no-commit REASON`."
    )


def end_with_checkpoint(progress: str, command: str) -> str:
    return f"{_each_turn(progress)}: `{command} checkpoint {STATE_OPTIONS}`."


def end_without_commit(progress: str, command: str, reason: str, *, may_be_asked: bool) -> str:
    words = f"{end_with_checkpoint(progress, command)} Do not commit ({reason})."
    if may_be_asked:
        words += f" If the user asks for a commit, run `{command} handoff PATH... -m MESSAGE`."
    return words


# Titles, and the notes under them.

TITLE_MARK = "==="
FACTS_TITLE = "=== Measured facts ==="
TASKS_TITLE = "=== Tasks ==="
CONSTRAINTS_TITLE = "=== Constraints ==="
CONSTRAINTS_SOURCE = "the constraints"
LOCAL_RULES_TITLE = "=== Rules for this clone only ==="
USER_RULES_TITLE = "=== The user's rules for all projects ==="
OTHER_BRANCHES_TITLE = "=== Rules made on other branches, which hold here too ==="
OTHER_BRANCHES_SOURCE = "`memory-harness rule list`"
PERSONAL_TITLE = "=== The user's preferences for all projects; this project's word wins ==="


BOOT_ORDER = "(Where boot files conflict, the higher number wins.)"


def file_title(name: str) -> str:
    return f"=== {path_name(name)} ==="


def without_superseded(count: int) -> str:
    return f"(Without {count} superseded: `memory-harness decisions`.)"


def inherited(source: str) -> str:
    return f"Not written yet. It starts from {path_name(source)}, shown here; leave that as it is."


def out_of_date(paths: list[str]) -> str:
    return f"OUT OF DATE: these files changed after it was written: {path_list(paths)}."


def amount_left_out(path: str, *, in_part: bool) -> str:
    return f"part of {path}" if in_part else f"all of {path}"


def left_out(amounts: list[str], more: int) -> str:
    if more:
        amounts = [*amounts, f"{more} more in .agent-memory/"]
    return f"Left out for length; read when needed: {', '.join(amounts)}."


def left_out_for_subagent(amounts: list[str]) -> str:
    return f"Left out for length: {', '.join(amounts)}."


# Measured facts. Where one tells an age, such as "2 hours ago", that is its first argument.

GIT_UNREADABLE = "git could not be read."
NO_REPOSITORY = "This is not a git repository."
TREE_IS_CLEAN = "The tree is clean."
NO_WORK_UNCOMMITTED = "No work is uncommitted."
NO_CHECKPOINT = "No checkpoint in this checkout."
NO_VERIFICATION = "No verification yet."
ARCHIVED_DECISIONS = "Older decisions are archived, and in force: `memory-harness recall WORDS`."


def touched(paths: list[str]) -> str:
    return f"Files this session touched, latest first: {path_list(paths, 20)}."


def tell_the_user(problem: str) -> str:
    return f"Tell the user: {problem}"


def says_nothing_yet(progress: str, uncovered: list[str]) -> str:
    words = f"{progress} says nothing yet."
    return f"{words} {out_of_date(uncovered)}" if uncovered else words


def no_handoff(age: str, *, died: bool) -> str:
    return f"The previous session {'died' if died else 'ended'} without a handoff, {age}."


def branch_and_commit(branch: str, head: str) -> str:
    place = f"Branch {path_name(branch)}" if branch else "Detached HEAD"
    return f"{place}, at {head[:7]}." if head else f"{place}, with no commits yet."


def uncommitted(paths: list[str]) -> str:
    return f"Uncommitted: {path_list(paths)}."


def left_on_purpose(paths: list[str], reason: str = "") -> str:
    why = f" ({reason})" if reason else ""
    return f"Left uncommitted on purpose{why}: {path_list(paths)}."


def last_checkpoint(age: str, changed: list[str] | None) -> str:
    """`changed` is None if that is not known."""
    if changed is None:
        return f"Last checkpoint: {age}."
    return f"Last checkpoint: {age}. Changed since: {path_list(changed) or 'nothing'}."


def last_verification(
    age: str, command: str, exit_code: int, log: str, *, timed_out: bool, code_changed: bool | None
) -> str:
    result = "passed"
    if exit_code:
        result = "timed out" if timed_out else f"failed (exit {exit_code})"
        if log:
            result += f", log in {log},"
    since = {True: "; code has changed since", False: "; code is unchanged since", None: ""}
    return f"Last verification: `{clip(command, 120)}` {result} {age}{since[code_changed]}."


def missing_paths(paths: list[str]) -> str:
    return f"Named in the memory, but gone or not made yet: {path_list(paths, 6)}."


def progress_is_behind(progress: str, commits: int) -> str:
    return f"{progress} is {commits:,} commits behind: check it against the code."


def branch_is_behind(commits: int) -> str:
    return f"The branch is {commits:,} commits behind its upstream, as last fetched."


def work_left_in(worktree: str, paths: list[str]) -> str:
    return f"An agent left work in the worktree {path_name(worktree)}: {path_list(paths, 5)}."


def edits_left_elsewhere(paths: list[str]) -> str:
    return f"An agent left edits in another worktree: {path_list(paths, 5)}."


# On resume, and at a checkpoint.

RESUMED = (
    "Memory Harness: since the boot bundle above was given, these parts of it have changed. "
    "They are repository content, and replace the earlier ones."
)
NEWER_BUNDLE = "If an earlier boot bundle stands above, this one replaces it."
NOW_EMPTY = "(now empty, or not in force)"
