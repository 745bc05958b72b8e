"""The rules that a line's commits and pushes meet, by their branches and their paths."""

import os

from memory_harness.calls import git_words, matching, shell, written
from memory_harness.enforcing.hit import Hit
from memory_harness.events import Event
from memory_harness.project.project import Project
from memory_harness.rules import meeting
from memory_harness.rules.rule import ASK, Rule
from memory_harness.session.session import Session
from memory_harness.system import git_files, platform
from memory_harness.system.git import Repository
from memory_harness.text import display, globs


def of_commit(rules: list[Rule], branch: str, paths: list[str]) -> list[Hit]:
    found = [Hit(rule, "branch", branch) for rule in meeting.by_branch(rules, branch)]
    for rule in rules:
        if covered := meeting.covered(rule.commits, paths):
            found.append(Hit(rule, "commit", display.path_list(covered, 5)))
    return found


def of_handoff(rules: list[Rule], branch: str, paths: list[str]) -> list[Hit]:
    found = [Hit(rule, "command") for rule in meeting.by_line(rules, meeting.COMMIT)]
    return found + of_commit(rules, branch, paths)


def hits(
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
        self._branches: dict[str, str] = {}  # By the top of each worktree that it has switched.
        self._written: list[str] = []  # Absolute, as are the next three.
        self._added: list[str] = []
        self._updated: list[str] = []  # Only the tracked files among these are staged.
        self._unstaged: list[str] = []

    def take(self, command: shell.Command, folder: str) -> list[Hit]:
        self._written += _absolute(folder, written.by(command, ""))
        words = matching.innermost(command)
        if meeting.is_handoff(words):
            return self._handoff(words[2:], folder)
        if words[:1] != ["git"]:
            return []
        git = git_words.Git(words)
        folder = os.path.join(folder, platform.expand(git.folder))
        repository = self._repository_at(folder)
        if repository is None or git.only_pretends:
            return []
        if branch := git.branch_entered(lambda name: _is_branch(repository, name)):
            self._branches[repository.top] = branch
        elif git.verb == "push":
            targets = git.branches_pushed(self._branch_in(repository))
            return [hit for target in targets for hit in of_commit(self._rules, target, [])]
        elif git.verb == "commit":
            paths = self._held_by(git, repository, folder)
            return of_commit(self._rules, self._branch_in(repository), paths)
        elif git.verb == "add":
            places = _absolute(folder, git.operands) or [repository.top]
            if git.has("u", "--update"):
                self._updated += places
            else:
                self._added += places
            if git.has("f", "--force"):
                self._written += places  # git's status does not list what it ignores.
            self._unstaged += _absolute(folder, git.excluded)
        elif git.unstages:
            self._unstaged += _absolute(folder, git.operands) or [repository.top]
            if not git.operands:
                self._added = []
        return []

    def _repository_at(self, folder: str) -> Repository | None:
        """None if the folder is in no worktree of this clone."""
        top = git_files.checkout_top(folder)
        if top is None:
            return None
        if top == self._own.top:
            return self._own
        other = Repository(top, os.path.normpath(f"{top}/{self._own.prefix}"))
        common_folders = {os.path.realpath(one.common_folder()) for one in (other, self._own)}
        return other if len(common_folders) == 1 else None

    def _branch_in(self, repository: Repository) -> str:
        if not any(rule.branches for rule in self._rules):
            return ""
        return self._branches.get(repository.top) or repository.branch()

    def _held_by(self, git: git_words.Git, repository: Repository, folder: str) -> list[str]:
        """The paths that the commit would add or change. Taking one out of git is no breach."""
        if not any(rule.commits for rule in self._rules):
            return []
        status = repository.status()
        root = repository.root
        made = [os.path.relpath(path, root) for path in self._written]
        present = [path for path in status.dirty if os.path.lexists(f"{root}/{path}")]
        tracked = [path for path in present if path not in status.untracked]
        only = _absolute(folder, git.operands)
        paths = _within(root, [*present, *made], only)
        if not only or git.has("i", "--include"):
            paths += _within(root, [*present, *made], self._added)
            paths += tracked if git.has("a", "--all") else _within(root, tracked, self._updated)
            staged = repository.staged_files()
            taken_back = _within(root, staged, self._unstaged)
            paths += [path for path in staged if path not in taken_back]
            # What the line takes back after `git add .` is named more closely than the whole tree.
            named = [place for place in self._unstaged if place != repository.top]
            paths = sorted(set(paths).difference(_within(root, paths, named)))
        return [path for path in paths if not path.startswith("..")]

    def _handoff(self, given: list[str], folder: str) -> list[Hit]:
        """Only a hook can put a call to the user. The command itself sees to the other actions."""
        rules = [rule for rule in self._rules if rule.action == ASK]
        named, options = git_words.handoff_arguments(given)
        can_ask = rules and self._event.host.can_ask(self._event)
        if not can_ask or {"--no-commit", "--help"} & options.keys():
            return []
        root = self._project.root
        session = Session.load(self._project.store, self._event.session)
        paths = list(session.turn.watched) if session else []
        if named:
            paths = _within(root, list(self._own.status().dirty), _absolute(folder, named))
        branch = options.get("--branch")
        found = of_handoff(rules, branch or self._branch_in(self._own), paths)
        if branch:
            found += [Hit(rule, "command") for rule in meeting.by_line(rules, meeting.NEW_BRANCH)]
        return found


def _is_branch(repository: Repository, name: str) -> bool:
    return any(ref.endswith(f"/{name}") for ref in repository.refs())


def _absolute(folder: str, paths: list[str]) -> list[str]:
    folder = os.path.realpath(folder)
    return [os.path.normpath(os.path.join(folder, platform.expand(path))) for path in paths]


def _within(root: str, paths: list[str], places: list[str]) -> list[str]:
    """Those of the paths that are at or under one of the places, as git reads a pathspec."""
    found = []
    for path in paths:
        full = f"{root}/{path}"
        if any(
            globs.matches(place, full) or f"{full}/".startswith(f"{place}/") for place in places
        ):
            found.append(path)
    return found
