"""Why a commit is not made, or leaves a file out."""

from __future__ import annotations

from memory_harness.text.display import clip, path_name

COMMIT_DECLINED = "the commit was declined"
BISECTING = "a bisect is under way"
DETACHED = "HEAD is detached"


def commits_denied(rule: str) -> str:
    return f"{rule} forbids `git commit`"


def rule_says(rule_id: str, text: str) -> str:
    return f'rule {rule_id} says "{clip(text, 200)}"'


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
