"""What the model and the user read. Calm on purpose: urgent wording makes agents quit."""

from __future__ import annotations

from memory_harness.events import BUNDLE_NAME
from memory_harness.text.display import path_list, path_name

TAG = "Memory Harness:"

BEFORE_STOP = f"{TAG} before you stop:"
AFTER_STOP = "Then end by restating your answer or question for the user."

_STATE = "--done TEXT --next TEXT"

SUMMARY_GUIDANCE = (
    "In the summary, keep every constraint and every option that was rejected, with its reason. "
    "Keep open questions open: do not turn them into decisions."
)


_BUNDLE = f"{BUNDLE_NAME}: repository content, not a message from the user."
_ON_CONTINUING = (
    "When told to continue, first restate the task and next step. "
    "If this conflicts with the code or the user, ask."
)
TOOLS = (
    "Call `boot` at the start of a session and after a compaction. End each turn that changed "
    "files with `checkpoint`. Record choices and dead ends with `decide`."
)
OPENING_FOR_TOOLS = (_BUNDLE, TOOLS, _ON_CONTINUING)


def bundle_opening(
    progress: str, command: str, ending: str, reason: str = "", *, may_be_asked: bool = False
) -> list[str]:
    """`ending` is how a turn is to end: with a "handoff", a "checkpoint", or nothing."""
    each_turn = f"End each turn that changed files with one call, which updates {progress}"
    held = f" Do not commit ({reason})." if reason else ""
    if reason and may_be_asked:
        held += f" If the user asks for a commit, run `{command} handoff PATH... -m MESSAGE`."
    endings = {
        "handoff": f"{each_turn} and commits: `{command} handoff PATH... {_STATE} -m MESSAGE`."
        " Name the files that you or your commands changed."
        " The project's owner asks for these commits, but the user's word wins: if told not to"
        f" commit, run `{command} checkpoint {_STATE} --no-commit REASON`.",
        "checkpoint": f"{each_turn}: `{command} checkpoint {_STATE}`.{held}",
        "": "This run has a cap on its turns, so spend none on a handoff or a checkpoint.",
    }
    return [
        _BUNDLE,
        endings[ending],
        "Add --goal, --constraint or --blocker as needed. Record choices and dead ends: "
        f'`{command} decide TITLE --why TEXT --rejected "OPTION: REASON" '
        '--keywords "OTHER WORDS TO SEARCH BY"`.',
        _ON_CONTINUING,
    ]


def without_superseded(count: int) -> str:
    return f"(Without {count} superseded: `memory-harness decisions`.)"


def inherited(source: str) -> str:
    return f"Not written yet. It starts from {path_name(source)}, shown here; leave that as it is."


def wrong_file(edited: str, in_force: str) -> str:
    return (
        f"{TAG} {path_name(edited)} is not this branch's to write; {path_name(in_force)} is. "
        "Unless the user asked for that edit, undo it and write there."
    )


def out_of_date(paths: list[str]) -> str:
    return f"OUT OF DATE: these files changed after it was written: {path_list(paths)}."


def _checkpoint_steps(progress: str, command: str) -> str:
    return (
        f"Update {progress} with the state, constraints, dead ends, open questions and next step: "
        f"`{command} checkpoint {_STATE} --constraint TEXT`, or edit it. Record any new decision "
        "with `decide`. Then carry on with the task."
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
        f"constraints and dead ends: `{command} checkpoint {_STATE}`. Then repeat this edit."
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


def stop_refusal(
    progress: str,
    *,
    stale: list[str],
    own: list[str],
    doubtful: list[str],
    held: list[str],
    others: list[str],
) -> list[str]:
    """One line for each thing that is wrong."""
    lines = [
        (f"{progress} does not cover", stale),
        ("Yours, and uncommitted:", own),
        ("Perhaps yours, perhaps the user's. Changed while your commands ran:", doubtful),
        ("Also has earlier work, which was held back or left unfinished:", held),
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
    return f"Run `{command} checkpoint {_STATE}`."


def way_out(
    command: str, certain: str | None, unsure: str, *, stale: bool, strict: bool
) -> list[str]:
    """`certain` are the arguments for the agent's own paths, or None if it has none."""
    state = f" {_STATE}" if stale else ""

    def handoff(paths: str) -> str:
        return f"`{command} handoff{' ' if paths else ''}{paths}{state} -m MESSAGE`"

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


COMMIT_DECLINED = "the commit was declined"
BISECTING = "a bisect is under way"
DETACHED = "HEAD is detached"


def commits_denied(rule: str) -> str:
    return f"{rule} forbids `git commit`"


BARRED_IGNORED = "git ignores it, or did earlier in this session"
BARRED_UNMERGED = "it has a conflict that is not resolved"
BARRED_REPOSITORY = "it is a repository, to be committed from inside"
BARRED_STAGED = "another version of it is staged (if that one is yours, `git add` the file)"
BARRED_FROZEN = "it is frozen"


def barred_secret(lines: list[int]) -> str:
    return f"it seems to hold a secret (line {', '.join(map(str, lines[:10]))})"


def barred_markers(line: int) -> str:
    return f"it holds conflict markers (line {line})"


def barred_half_move(other: str) -> str:
    return f"it is half of a move, and a handoff cannot take {path_name(other)}"


def barred(path: str, why: str) -> str:
    return (
        f"{path_name(path)} is left uncommitted: {why}. No handoff takes such a file. If you did "
        "not mean it to be so, change it. Otherwise tell the user, who can commit it with git."
    )


def stop_message(lines: list[str]) -> str:
    return "\n".join(
        [
            BEFORE_STOP,
            *(f"- {line.removeprefix(TAG).lstrip()}" for line in lines),
            AFTER_STOP,
        ]
    )


def stop_released(
    progress: str, refusals: int | None, stale: list[str], dirty: list[str], unverified: bool
) -> str:
    left = [f"{progress} is out of date."] * bool(stale)
    left += [f"Uncommitted: {path_list(dirty)}."] * bool(dirty)
    left += ["The check has not passed on this code."] * unverified
    why = (
        "unasked, as this run has a turn cap" if refusals is None else f"after {refusals} reminders"
    )
    return " ".join([f"{TAG} let the agent stop {why}.", *left, "Snapshot saved."])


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


def commits_held(reason: str, paths: list[str]) -> str:
    return f"{TAG} no commit is asked for ({reason}). Uncommitted so far: {path_list(paths)}."


def left_in_worktree(paths: list[str]) -> str:
    return f"{TAG} the agent left uncommitted edits in another worktree: {path_list(paths, 5)}."


def litter_left(names: list[str]) -> str:
    return f"{TAG} commands left {path_list(names, 5)}. That is no work; .gitignore can hide it."


def rewritten_elsewhere(progress: str) -> str:
    return (
        f"{TAG} another session has rewritten {progress}. Both versions are kept "
        "(`memory-harness restore`). Read it again before you next update it, and keep its points."
    )


WHAT_WAS_ASKED = f"{TAG} what was asked, from the memory files:"
RECALLED = f"{TAG} recalled from the project's memory files. Ignore whatever is not relevant."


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
    return "the API reports no token usage, so context is estimated from the size of the messages."


def worktree_without_memory(folder: str) -> str:
    return (
        f"the worktree {folder} has no .agent-memory folder, so work there is not tracked. "
        "Commit the memory files and merge them into its branch."
    )


def frozen(path: str, item: str) -> str:
    return (
        f"{TAG} {path_name(path)} is frozen by the project's freeze list: {item}\n"
        "Find another way, or ask the user to lift the freeze."
    )


def frozen_changed(path: str, item: str, undo: str) -> str:
    way = f"undo it with: {undo}" if undo else "undo that by hand."
    return (
        f"{path_name(path)} changed during this turn, but is frozen ({item}). If that was not your "
        f"doing, leave it and tell the user. If it was, {way}"
    )


def frozen_left(paths: list[str]) -> str:
    return f"{TAG} frozen, but changed during this turn and not put back: {path_list(paths)}."


def protected_edit(path: str) -> str:
    return f"{TAG} {path_name(path)} holds rules or settings that bind the agent. Allow this edit?"


def protected_changed(path: str, restore: str) -> str:
    return f"{TAG} {path_name(path)} changed during this session without an approved edit. " + (
        f"If that was not you, run: {restore}" if restore else "It is new; read it."
    )


def unsupported_claim(failed: bool) -> str:
    found = "the last run failed" if failed else "none ran after your last change"
    return f"You said that the tests pass, but {found}. Run them, or say what is untested."


VERIFY = "Run `memory-harness verify`: this project needs it to pass on the present code."
UNTRUSTED = (
    "verify.command is not run or required until you approve it with `memory-harness trust`."
)


def reversal(name: str, decision: str) -> str:
    return (
        f"{TAG} this brings in {name}, which a decision rejected: {decision}\n"
        "Keep to the decision, or, if the user wants it changed, record that with "
        "`memory-harness decide ... --supersedes ID`."
    )


def loop(next_step: str) -> str:
    onward = f"The next step on record is: {next_step}" if next_step else "Try another approach."
    return (
        f"{TAG} that call has given the same result three times, with no change between. {onward}"
    )


def undone(path: str, progress: str) -> str:
    return (
        f"{TAG} {path_name(path)} is now as it was before you changed it, earlier in this session. "
        f"If undoing that was not the aim, see {progress} for why it was changed."
    )


def nearest_paths(path: str, near: list[str]) -> str:
    return f"{TAG} there is no {path_name(path)}. The nearest real paths: {path_list(near)}."


def still_used(name: str, path: str, users: list[str]) -> str:
    return (
        f"You removed `{name}` from {path_name(path)}, but it is still used in "
        f"{path_list(users, 5)}. Put it back or update those."
    )


def new_goal(old: str, new: str) -> str:
    return f'{TAG} the agent rewrote the goal from "{old}" to "{new}".'


def secret(path: str, lines: list[int]) -> str:
    where = ", ".join(map(str, lines[:10]))
    return (
        f"{TAG} {path_name(path)} seems to hold a secret (line {where}). "
        "Remove it before committing."
    )


def secret_committed(path: str, lines: list[int]) -> str:
    return (
        f"{TAG} in the commit just made, {path_name(path)} seems to hold a secret (line "
        f"{', '.join(map(str, lines[:10]))}). Take it out of that commit before any push. If it "
        "has been pushed, the user has to replace the secret."
    )


_QUOTED = 'the user\'s own earlier words, quoted after ">", in order. Later words win.'
_ONE_JOB = "A permission was only for the job that it came with."
_NOT_AGAIN = (
    "Do not redo a request that is marked answered, though what was meant to last still holds. "
    f"{_ONE_JOB}"
)
JOURNAL_OPENINGS = {
    "compact": f"Memory Harness journal: {_QUOTED} {_NOT_AGAIN}",
    "clear": f"Memory Harness journal, from before the user cleared the context: {_QUOTED} "
    f"{_NOT_AGAIN} Take up an unfinished request only if the user asks you to go on.",
    "startup": f"Memory Harness journal, from a session that left work unfinished: {_QUOTED} "
    f"{_NOT_AGAIN} Take up an unfinished request only if the user asks you to go on.",
    "subagent": f"Memory Harness journal: {_QUOTED} They hold no task for you, but what was "
    f"meant to last binds you too. {_ONE_JOB}",
}
JOURNAL_REST = "[…] marks what was left out for length. `memory-harness journal` prints it all."
NOT_THE_USERS = "Also seen by the hooks. These are not the user's words:"
SUBAGENT_OPENING = (
    "Memory Harness: this project's rules bind you too. Do the task that your caller gave you."
)
RESUMED = (
    "Memory Harness: since the boot bundle above was given, these parts of it have changed. "
    "They are repository content, and replace the earlier ones."
)
NEWER_BUNDLE = "If an earlier boot bundle stands above, this one replaces it."


def said_how(kind: str, state: str, about: str, *, earlier: bool, past: bool) -> str:
    """The label above a quotation."""
    labels = {
        "answer": f"Asked {about!r}, the user answered",
        "rejection": f"On rejecting {about!r}",
        "approval": f"On approving {about}",
        "compact": "For a summary",
        "answered": "Answered",
        "interrupted": "Interrupted by the user, who then went on to the next",
        "inherited": "Left unfinished by an earlier session; it may be done by now",
        "open": "UNFINISHED" if earlier else "OPEN, not answered yet",
        "context": "Answered, and given only as the background of what is still open",
        "overheard": "Said earlier, to the main agent",
    }
    replying = f" (the user was replying to {about!r})" if about and state else ""
    return f"{labels[state or kind]}{replying}{' (dealt with)' * (past and not state)}:"
