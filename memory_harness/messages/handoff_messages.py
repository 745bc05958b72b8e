"""What a handoff says: what it did, what it left out, and the command that would take that."""

from __future__ import annotations

from memory_harness.messages import commit_messages
from memory_harness.text.display import path_list

NOTES_ALONE = "Update the progress notes"  # The message of a commit that has no work in it.
NO_SESSION = (
    "This is not run by an agent's session, so whose changes are whose is not known. "
    "Name the paths to commit: `memory-harness handoff PATH... -m MESSAGE`."
)
NO_REPOSITORY = "Checkpoint saved. This is not a git repository, so nothing was committed."

# The signs to look for in git's words, each with the cause and what can be done about it.
_CAUSES = {
    ("who you are", "empty ident", "auto-detect"): "git has no user.name or user.email. Do not "
    "make one up: ask the user to set them",
    ("failed to sign", "failed to write commit object", "signing"): "the commit could not be "
    "signed. Do not turn signing off: tell the user",
    ("read-only file system", "operation not permitted", "permission denied"): "git's folder "
    "cannot be written, as in a sandbox. Tell the user",
    (".lock': file exists",): "another git holds a lock. If none is running, ask the user to "
    "remove the lock; or wait, and repeat this command",
    ("made meanwhile", "cannot lock ref"): "someone else committed at the same time. Repeat this "
    "command",
}
_OTHER_CAUSE = "see git's words above. If a git hook objects, mend that and repeat this command"
_NO_COMMIT = "The checkpoint is saved, but nothing was committed"
_WAY_OUT = "To stop without a commit, run `memory-harness checkpoint --no-commit REASON`."
_MOST_BARRED = 10

MID_OPERATION = f"{_NO_COMMIT}: a merge or the like is under way. Finish it with git."
CHANGED_MEANWHILE = f"{_NO_COMMIT}: someone saved or staged a file just then. Repeat this command."


def outside_the_project(path: str) -> str:
    return f"{path} is outside the project. Commit it with git."


def no_such_path(path: str) -> str:
    return f"There is no {path}, and git knows of none. Check the path."


def commit_not_allowed(obstacle: str) -> str:
    return f"Checkpoint saved. Nothing was committed, because {obstacle}. Tell the user."


def not_a_branch_name(name: str) -> str:
    return f'{_NO_COMMIT}: git takes no branch named "{name}". Try one such as fix-cart-totals.'


def branch_exists(name: str) -> str:
    return (
        f"{_NO_COMMIT}: the branch {name} exists already. Choose a new name, or `git switch` to "
        "it and leave out --branch."
    )


def branch_not_made(name: str, cause: str) -> str:
    return f"{_NO_COMMIT}: the branch {name} could not be made ({cause}). Tell the user."


def look_failed(trouble: str) -> str:
    return f"{_NO_COMMIT}: {trouble}"


def hook_added(paths: list[str]) -> str:
    return (
        f"{_NO_COMMIT}: a git hook added {path_list(paths)} to the commit, with "
        "changes that this handoff was not to take. If they are yours, name them too. If "
        f"not, tell the user. {_WAY_OUT}"
    )


def hook_wrote_barred(path: str, why: str) -> str:
    return f"{_NO_COMMIT}. {commit_messages.barred(path, why)}"


def commit_failed(gits_words: str) -> str:
    return (
        f"git said:\n{gits_words or '(nothing)'}\nThe checkpoint is saved and no change is lost, "
        f"but the commit failed: {_cause_in(gits_words)}. {_WAY_OUT}"
    )


def _cause_in(words: str) -> str:
    """Only git's own lines count, since a hook may print anything."""
    lines = words.lower().split("\n")
    own_words = "\n".join(line for line in lines if line.startswith(("fatal:", "error:", "***")))
    for signs, cause in _CAUSES.items():
        if any(sign in own_words for sign in signs):
            return cause
    return _OTHER_CAUSE


def committed(commit: str, paths: list[str], branch: str, *, has_remote: bool) -> str:
    words = f"Checkpoint saved. Committed {commit}: {path_list(paths, 8)}."
    if not branch:
        return f"{words} HEAD is detached, so no branch holds this commit. Tell the user."
    return f"{words} This commit is not pushed." if has_remote else words


def nothing_committed(waiting_notes: list[str]) -> str:
    words = "Nothing was committed, but the checkpoint is saved."
    if waiting_notes:
        words += f" {path_list(waiting_notes)} will be committed together with the work."
    return words


def command_to_commit(command: str, arguments: str) -> str:
    return f"`{command} handoff {arguments} -m MESSAGE`"


def barred(reasons: dict[str, str]) -> list[str]:
    paths = sorted(reasons)
    lines = [commit_messages.barred(path, reasons[path]) for path in paths[:_MOST_BARRED]]
    if rest := paths[_MOST_BARRED:]:
        lines.append(f"These cannot be committed either: {path_list(rest)}.")
    return lines


def unsettled(paths: list[str]) -> str:
    return (
        "Not committed, as it has a change that your earlier calls did not make: "
        f"{path_list(paths)}. If you sent another command along with this "
        "one, and that made the change, repeat this command. Otherwise the change is someone "
        "else's: leave the file, and tell the user."
    )


def unnamed(paths: list[str], command: str) -> str:
    return f"Yours, but not named: {path_list(paths)}. To commit that too, run {command}."


def kept_back(paths: list[str], command: str) -> str:
    return (
        "Not committed, as it was kept back on purpose, or an earlier session left it: "
        f"{path_list(paths)}. Only if the user wants it committed, run {command}."
    )


def doubtful(paths: list[str], command: str) -> str:
    return (
        "Not committed, as it changed while a command ran and may be the user's: "
        f"{path_list(paths)}. For what your commands made, run {command}."
    )


def brought(paths: list[str], command: str) -> str:
    return (
        f"Not committed, as git brought it from another commit: {path_list(paths)}. "
        f"If it belongs here, run {command}."
    )


def litter(paths: list[str]) -> str:
    return f"Not committed, as it looks like a tool's output: {path_list(paths, 3)}."


def mixed(paths: list[str]) -> str:
    return (
        "Not committed, as it holds someone else's changes beside yours: "
        f"{path_list(paths)}. Tell the user, who can commit it with git."
    )


def named_but_not_yours(paths: list[str]) -> str:
    return (
        f"Not committed, as the change is not yours: {path_list(paths)}. "
        "If the user has asked you to commit it, use git."
    )


def left_alone(paths: list[str]) -> str:
    return f"Left alone, as someone else's changes: {path_list(paths, 8)}."


def not_covered(progress: str, paths: list[str]) -> str:
    return f"{progress} does not cover {path_list(paths)} yet. Repeat this with --done TEXT."


def still_uncommitted(paths: list[str]) -> str:
    return f"Still uncommitted: {path_list(paths)}."
