"""The rules that a line's commits and pushes meet, by their branches and their paths."""

import os

from memory_harness.calls import git_words, matching, shell, written
from memory_harness.calls.git_words import Git
from memory_harness.enforcing import staging
from memory_harness.enforcing.hit import Hit
from memory_harness.events import Event
from memory_harness.project.project import Project
from memory_harness.rules import meeting
from memory_harness.rules.rule import Rule
from memory_harness.session.session import Session
from memory_harness.system import git_files, platform
from memory_harness.system.git import Repository

_UNKNOWN = ""  # A branch that the line's words do not name. No rule covers it.


def of_commit(rules: list[Rule], branch: str, paths: list[str]) -> list[Hit]:
    found = [Hit(rule, "branch", [branch]) for rule in meeting.by_branch(rules, branch)]
    for rule in rules:
        if covered := meeting.covered(rule.commits, paths):
            found.append(Hit(rule, "commit", covered))
    return found


def of_handoff(rules: list[Rule], branch: str, paths: list[str]) -> list[Hit]:
    found = [Hit(rule, "command") for rule in meeting.by_line(rules, meeting.COMMIT)]
    return found + of_commit(rules, branch, paths)


def of_new_branch(rules: list[Rule]) -> list[Hit]:
    return [Hit(rule, "command") for rule in meeting.by_line(rules, meeting.NEW_BRANCH)]


def of_line(
    project: Project, event: Event, rules: list[Rule], commands: list[shell.Command], cwd: str
) -> list[Hit]:
    if project.repository is None:
        return []
    line = _Line(project, event, rules, project.repository)
    found = []
    for command, entered in written.in_folders(commands):
        folder = os.path.join(cwd, platform.expand(entered))
        for hit in line.take(command, folder):
            hit.at = command
            found.append(hit)
    return found


class _Line:
    """Follows a line from one command to the next: it may switch and stage before it commits."""

    def __init__(
        self, project: Project, event: Event, rules: list[Rule], repository: Repository
    ) -> None:
        self._project = project
        self._event = event
        self._rules = rules
        self._own = repository
        self._staging = staging.Staging()
        self._entered: dict[str, list[str]] = {}  # The branches, by the top of each worktree.
        self._made_a_repository = False

    def take(self, command: shell.Command, folder: str) -> list[Hit]:
        self._staging.files_changed(folder, *written.by(command, ""))
        words = matching.innermost(command)
        if meeting.is_handoff(words):
            return self._handoff(words[2:], folder)
        if words[:3] == ["gh", "pr", "checkout"]:
            self._entered.setdefault(self._own.top, []).append(_UNKNOWN)
        if words[:1] != ["git"]:
            return []
        git = Git(words)
        folder = os.path.join(folder, platform.expand(git.folder))
        self._made_a_repository |= git.makes_a_repository
        repository = self._repository_at(folder)
        if repository is None or git.only_pretends:
            return []
        self._staging.git_ran(git, folder)
        if not any(rule.branches for rule in self._rules):
            return self._commit(git, folder, repository, _UNKNOWN)
        if git.verb in ("checkout", "switch"):
            self._switch(git, folder, repository)
        elif git.verb == "push":
            return self._push(git, repository)
        elif git.verb in git_words.COMMITTING:
            return self._commit(git, folder, repository, self._branch_in(repository))
        return []

    def _repository_at(self, folder: str) -> Repository | None:
        """None if the folder is in no worktree of this clone, or in one that is yet to be made."""
        top = git_files.checkout_top(folder)
        if top is None or (self._made_a_repository and not os.path.isdir(folder)):
            return None
        if top == self._own.top:
            return self._own
        other = Repository(top, os.path.normpath(f"{top}/{self._own.prefix}"))
        common_folders = {os.path.realpath(one.common_folder()) for one in (other, self._own)}
        return other if len(common_folders) == 1 else None

    def _branch_in(self, repository: Repository) -> str:
        entered = self._entered.get(repository.top)
        return entered[-1] if entered else repository.branch()

    def _switch(self, git: Git, folder: str, repository: Repository) -> None:
        def is_a_path(name: str) -> bool:
            is_there = os.path.lexists(os.path.join(folder, name)) or "*" in name
            return is_there and name not in _branches(repository)

        name = git.branch_entered(is_a_path)
        if not name:
            return
        entered = self._entered.setdefault(repository.top, [])
        if name == "-" and entered:
            name = [repository.branch(), *entered][-2]
        elif name == "-":
            name = "".join(repository.lines("rev-parse", "--abbrev-ref", "@{-1}"))
        entered.append(name)

    def _push(self, git: Git, repository: Repository) -> list[Hit]:
        targets = git.branches_pushed(self._branch_in(repository))
        if git.has("--all", "--branches", "--mirror"):
            targets = _branches(repository)
        return [
            Hit(rule, "push", [target])
            for target in targets
            for rule in meeting.by_branch(self._rules, target)
        ]

    def _commit(self, git: Git, folder: str, repository: Repository, branch: str) -> list[Hit]:
        if not git.commits_on(branch):
            return []
        paths = []
        if git.verb == "commit" and any(rule.commits for rule in self._rules):
            paths = self._staging.held_by(git, folder, repository)
        return of_commit(self._rules, branch, paths)

    def _handoff(self, given: list[str], folder: str) -> list[Hit]:
        """As far as can be told before it has chosen its files."""
        named, options = git_words.handoff_arguments(given)
        repository = self._repository_at(folder)
        if repository is None or {"--no-commit", "--help"} & options.keys():
            return []
        paths = []
        if named and any(rule.commits for rule in self._rules):
            places = staging.absolute(folder, named)
            paths = sorted(staging.within(repository.root, repository.status().dirty, places))
        elif session := Session.load(self._project.store, self._event.session):
            paths = list(session.turn.watched)
        branch = options.get("--branch")
        found = of_handoff(self._rules, branch or self._branch_in(repository), paths)
        if branch:
            found += of_new_branch(self._rules)
            self._entered.setdefault(repository.top, []).append(branch)
        for hit in found:
            hit.is_of_handoff = True
        return found


def _branches(repository: Repository) -> list[str]:
    local = (ref for ref in repository.refs() if ref.startswith("refs/heads/"))
    return [ref.removeprefix("refs/heads/") for ref in local]
