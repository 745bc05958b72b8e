"""What the guards say."""

from __future__ import annotations

from memory_harness.messages import TAG
from memory_harness.text.display import clip, path_list, path_name

_LONGEST = 1_200


def wrong_file(edited: str, in_force: str) -> str:
    return (
        f"{TAG} {path_name(edited)} is not this branch's to write; {path_name(in_force)} is. "
        "Unless the user asked for that edit, undo it and write there."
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
    advice = f"If that was not you, run: {restore}" if restore else "It is new; read it."
    return f"{TAG} {path_name(path)} changed during this session without an approved edit. {advice}"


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


def what_was_asked(goal: str, tasks: list[str], requirements_file: str, requirements: str) -> str:
    lines = [f"{TAG} what was asked, from the memory files:"]
    if goal:
        lines.append(f"Goal: {clip(goal, 400)}")
    if tasks:
        lines.append("\n".join(tasks)[:_LONGEST])
    if requirements:
        if len(requirements) > _LONGEST:
            requirements = requirements[:_LONGEST] + " […]"
        lines.append(f"{path_name(requirements_file)}:\n{requirements}")
    return "\n".join(lines)


def decided_since(titles: list[str], *, left_out: int) -> str:
    listed = "; ".join(clip(title, 120) for title in titles)
    words = f"Decided since, and it wins where they differ: {listed}."
    if left_out:
        words += f" Criteria that seem to be replaced are left out above: {left_out}."
    return words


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
