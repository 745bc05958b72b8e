"""The rule that keeps work off a default branch which takes it by pull request.

It is written into a project's first RULES.md, or along with a change of the project's hooks. At any
other install it is only suggested, since someone may have deleted it before it was ever committed.
"""

from __future__ import annotations

import contextlib
import fnmatch
import re
import shlex

from memory_harness.errors import Fault
from memory_harness.memory import writing
from memory_harness.project.locations import BRANCHES, RULES
from memory_harness.project.project import Project
from memory_harness.rules import book, editing, following, places, reading, triggers
from memory_harness.rules.rule import Rule
from memory_harness.system import files
from memory_harness.system.git import Repository

_SUBJECTS = 50
_FEWEST = 3
_SHARE = 0.4  # Five repositories that work by pull request had 0.54 to 1, and one other had 0.
_TOLD = "branch-rule-told"
_MERGED_REQUEST = re.compile(
    r"^Merge pull request "  # GitHub, Gitea, Bitbucket Server and Azure
    r"|\((?:[\w./-]*!|#)\d+\)$"  # A squash on GitHub, Gitea or GitLab
    r"|^Merge branch '.+' into '.+'$"  # GitLab. git itself does not quote the second name.
    r"|\(pull request #\d+\)$|^Pull request #\d+: "  # Bitbucket
    r"|^Merged PR \d+: "  # Azure
    r"|^(?:Auto merge of|Merge) #\d+"  # Merge queues
)


def are_pull_requests(subjects: list[str]) -> bool:
    merged = [subject for subject in subjects if _MERGED_REQUEST.search(subject)]
    return len(merged) >= max(_FEWEST, _SHARE * len(subjects))


def called_for(project: Project) -> Rule | None:
    """The rule, if the history calls for it and nobody has had a say on it yet."""
    repository = project.repository
    if repository is None or files.stamp(places.in_clone(project, _TOLD)):
        return None
    try:
        branch = following.default_branch(project)
        if triggers.problem("branch", branch):
            return None
        if not are_pull_requests(_subjects(repository, branch)):
            return None
        rule = _rule_for(branch)
        if _is_named(project, branch) or _is_in_history(repository, rule):
            return None
    except Fault:
        return None  # The first hook reports a git that fails.
    return rule


def _subjects(repository: Repository, branch: str) -> list[str]:
    """The remote's branch comes first, as the local one may lag or have work of its own."""
    shape = (f"-{_SUBJECTS}", "--first-parent", "--no-show-signature", "--format=%s")
    refs = repository.refs()
    for ref in (f"refs/remotes/origin/{branch}", f"refs/heads/{branch}"):
        if ref in refs:
            return repository.lines("log", *shape, ref, "--")
    return []


def _rule_for(branch: str) -> Rule:
    """Its id comes from its words, so that it is one rule whoever adds it."""
    text = f"Work on a feature branch, not on {branch}"
    return Rule().restore(
        {
            "id": reading.id_of_words(text),
            "text": text,
            "why": "It takes its work by pull request",
            "date": writing.today(),
            "branches": [branch],
        }
    )


def _is_named(project: Project, branch: str) -> bool:
    patterns = [pattern for rule in book.load(project).with_triggers for pattern in rule.branches]
    return any(fnmatch.fnmatchcase(branch, pattern) for pattern in patterns)


def _is_in_history(repository: Repository, rule: Rule) -> bool:
    paths = [repository.prefix + name for name in (RULES, BRANCHES)]
    return bool(repository.lines("log", "-1", "--all", "--format=%H", f"-S{rule.id}", "--", *paths))


def for_existing_memory(project: Project, *, may_write: bool) -> list[str]:
    """Returns what to say."""
    rule = called_for(project)
    if rule is None:
        return []
    if may_write:
        with contextlib.suppress(Fault), editing.locked(project):  # It is then suggested.
            editing.write(project, editing.file_of(project, "project"), rule)
    return [tell(project, rule, was_added=bool(rule.source))]


def tell(project: Project, rule: Rule, *, was_added: bool) -> str:
    """What to say. It is said once in a clone."""
    with contextlib.suppress(OSError):  # A sandbox may bar git's folder.
        files.replace(places.in_clone(project, _TOLD), b"")
    (branch,) = rule.branches
    if was_added:
        return (
            f"{branch} takes its work by pull request, so a rule now reminds the agent to work on "
            f"a branch. To drop it: memory-harness rule drop {rule.id}"
        )
    command = shlex.join(["memory-harness", "rule", "add", rule.text, "--branch", branch])
    return f"{branch} takes its work by pull request. To have the agent work on a branch: {command}"
