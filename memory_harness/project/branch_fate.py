"""Whether a branch is merged or gone, as far as git shows."""

from itertools import takewhile
from typing import Literal

from memory_harness.project.branch_folders import default_branch
from memory_harness.project.lineage import Lineage, short_name
from memory_harness.system.git import OWN_COMMITS, Repository

Fate = Literal["merged", "gone", ""]


def fate_of(repository: Repository, name: str, default: str = "", since: str = "") -> Fate:
    """Empty for the default branch, and for one that is open or has no commits of its own.

    "merged": all of its work has reached the default branch, the present one or the one that this
    was cut from, by a merge, a fast-forward, a squash or a rebase. "gone": no branch has the name,
    here or on a remote, and git does not show that it was merged. `default` is the setting.
    With the commit `since`, a merge counts only if the branch has moved on from there.
    """
    refs = repository.refs()
    present = repository.branch()
    default = default or default_branch(present, refs)
    lineage = Lineage(repository, refs)
    if not _refs_of(name, refs):
        local = (short_name(ref) for ref in refs if ref.startswith("refs/heads/"))
        name = next((new for new in local if name in lineage.former_names(new)), name)
    if name == default:
        return ""
    own_refs = _refs_of(name, refs)
    if own_refs:
        tip = "".join(repository.lines("rev-parse", "-q", "--verify", own_refs[0]))
    else:
        tip = lineage.last_tip(lambda gone: gone == name, float("inf"))
    for target in dict.fromkeys((default, present, lineage.parent(present))):
        if target == name or tip == since or not lineage.is_in(target, tip):
            continue
        if target != default and (
            _descends_from(lineage, target, name) or not _came_later(repository, target, tip)
        ):
            continue
        if _had_commits(repository, lineage, name, tip, _refs_of(target, refs)):
            return "merged"
    return "" if own_refs else "gone"


def _refs_of(name: str, refs: dict[str, str]) -> list[str]:
    """The local branch comes first."""
    return sorted(ref for ref in refs if short_name(ref) == name)


def _descends_from(lineage: Lineage, branch: str, ancestor: str) -> bool:
    """Catching up with the branch that it was cut from does not end that one."""
    passed = set()
    while branch and branch != ancestor and branch not in passed:
        passed.add(branch)
        branch = lineage.parent(branch)
    return branch == ancestor


def _came_later(repository: Repository, target: str, tip: str) -> bool:
    """A branch that was cut from another has its work too, and that is no merge."""
    log = repository.reflog(f"refs/heads/{target}")
    return bool(log) and not repository.has_work_of(log[-1].commit, tip)


def _had_commits(
    repository: Repository, lineage: Lineage, name: str, tip: str, targets: list[str]
) -> bool:
    """A branch on which nothing was committed is in its parent from the start."""
    if lineage.beginning(name):  # Its own log is whole.
        log = repository.reflog(f"refs/heads/{name}")
        since_reset = list(takewhile(lambda line: not line.words.startswith("reset:"), log))
        if any(line.words.startswith((*OWN_COMMITS, "cherry-pick")) for line in since_reset):
            return True
        if since_reset == log:
            return False
    fast_forward = f"merge {name}: Fast-forward"
    for target in targets:
        if any(line.words.startswith(fast_forward) for line in repository.reflog(target)):
            return True
    return not any(_is_on_main_line(repository, tip, target) for target in targets)


def _is_on_main_line(repository: Repository, commit: str, ref: str) -> bool:
    """Whether following first parents from the ref leads to the commit."""
    since = repository.lines("rev-list", "--first-parent", "--parents", f"{commit}..{ref}", "--")
    if since:
        return since[-1].split()[1:2] == [commit]
    return not repository.count(f"{ref}..{commit}")
