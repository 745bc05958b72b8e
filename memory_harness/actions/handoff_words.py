"""What a handoff says: what it did, what it left out, and the command that would take that."""

from __future__ import annotations

from memory_harness.checkpoints import uncommitted
from memory_harness.gates.stop import Facts
from memory_harness.messages import commit_messages, guard_messages
from memory_harness.text.display import path_list
from memory_harness.work.choice import Choice
from memory_harness.work.claims import BROUGHT, CERTAIN
from memory_harness.work.work import Work

_MOST_BARRED = 10


class Place:
    """Where the caller is, and how it spells our command."""

    def __init__(self, root: str, folder: str, command: str) -> None:
        self._root = root
        self._folder = folder
        self._command = command

    def command_for(self, paths: list[str], *, certain: bool) -> str:
        words = uncommitted.as_arguments(self._root, self._folder, paths, certain=certain)
        return f"`{self._command} handoff {words} -m MESSAGE`"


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


def left_out(chosen: Choice, others: list[str], work: Work, place: Place) -> list[str]:
    lines = [commit_messages.barred(path, why) for path, why in sorted(chosen.barred.items())]
    if len(lines) > _MOST_BARRED:
        rest = path_list(sorted(chosen.barred)[_MOST_BARRED:])
        lines[_MOST_BARRED:] = [f"These cannot be committed either: {rest}."]
    if chosen.unsettled:
        lines.append(
            "Not committed, as it has a change that your earlier calls did not make: "
            f"{path_list(sorted(chosen.unsettled))}. If you sent another command along with this "
            "one, and that made the change, repeat this command. Otherwise the change is someone "
            "else's: leave the file, and tell the user."
        )
    brought = [path for path in chosen.no_work if work.claim(path) == BROUGHT]
    litter = [path for path in chosen.no_work if work.claim(path) != BROUGHT]
    can_be_named = {
        "Yours, but not named: {}. To commit that too": chosen.unnamed,
        "Not committed, as it was kept back on purpose, or an earlier session left it: {}. Only if "
        "the user wants it committed": chosen.kept_back,
        "Not committed, as it changed while a command ran and may be the user's: {}. For what "
        "your commands made": chosen.doubtful,
        "Not committed, as git brought it from another commit: {}. If it belongs here": brought,
    }
    for words, paths in can_be_named.items():
        if paths:
            command = place.command_for(paths, certain=work.claim(paths[0]) in CERTAIN)
            lines.append(f"{words.format(path_list(paths))}, run {command}.")
    if litter:
        lines.append(f"Not committed, as it looks like a tool's output: {path_list(litter, 3)}.")
    if chosen.mixed:
        lines.append(
            "Not committed, as it holds someone else's changes beside yours: "
            f"{path_list(chosen.mixed)}. Tell the user, who can commit it with git."
        )
    if chosen.named_others:
        lines.append(
            f"Not committed, as the change is not yours: {path_list(chosen.named_others)}. "
            "If the user has asked you to commit it, use git."
        )
    if others := [path for path in others if path not in chosen.named_others]:
        lines.append(f"Left alone, as someone else's changes: {path_list(others, 8)}.")
    return lines


def still_to_do(progress: str, facts: Facts, chosen: Choice) -> list[str]:
    """What the stop gate would ask for, less what has just been said."""
    lines = [finding.words for finding in facts.findings]
    if facts.unverified:
        lines.append(guard_messages.VERIFY)
    if facts.stale:
        lines.append(
            f"{progress} does not cover {path_list(facts.stale)} yet. Repeat this with --done TEXT."
        )
    if new := sorted({*facts.dirty, *facts.unsure} - set(chosen.unnamed)):
        lines.append(f"Still uncommitted: {path_list(new)}.")
    return lines
