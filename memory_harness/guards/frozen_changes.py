"""Frozen files that a shell command changed, which no hook could refuse beforehand."""

from __future__ import annotations

from memory_harness.calls import shell
from memory_harness.events import Finding
from memory_harness.guards.ending import Ending
from memory_harness.memory.freeze import FreezeList
from memory_harness.messages import guard_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.session.turn import Turn
from memory_harness.work.work import Work

_MOST_NAMED = 5
_SPECIAL_TO_GIT = "*?[:"


def watch_ignored(project: Project, work: Work) -> list[tuple[str, str]]:
    """git cannot say whether a file that it ignores has changed, and `.env` is often frozen.

    Ignored folders are left out, because running programs write to those all the time.
    """
    if not work.tree.ignored:
        return []
    paths = FreezeList(project).among(work.tree.ignored)
    return [(path, project.locations.named(path).digest()) for path in paths]


def changed_paths(project: Project, turn: Turn, work: Work) -> list[str]:
    """Frozen paths that changed while this session's shell ran, and are not as they were."""
    frozen = FreezeList(project)
    if not (frozen.items and project.config.guards.frozen):
        return []
    outstanding = set(work.outstanding(work.uncommitted))
    by_shell = outstanding & (set(work.turn_paths) - set(work.exact))
    touched = list(frozen.among(by_shell))
    changed = sorted(set(touched) - _as_they_were(project, work, touched))
    if turn.ran_shell:
        for path, digest in work.frozen.items():
            if project.locations.named(path).digest() != digest:
                changed.append(path)
    return changed


def _as_they_were(project: Project, work: Work, paths: list[str]) -> set[str]:
    """The paths that a commit of this turn changed, and that have since been put back."""
    tree = work.tree
    repository = project.repository
    if repository is None or work.git_failed:
        return set()
    put_back = set()
    for commit in set(map(work.commit_before, paths)) - {"", tree.head}:
        moved = repository.between(commit, tree.head)
        for path in paths:
            was, now = moved.get(path, ("", ""))
            if work.commit_before(path) == commit and tree.dirty.get(path, now) == was:
                put_back.add(path)
    return put_back


def at_stop(project: Project, session: Session, work: Work, ending: Ending) -> list[Finding]:
    frozen = FreezeList(project)
    folder = "" if ending.cwd == project.root else f"{project.root}/"
    findings = []
    for path in ending.frozen[:_MOST_NAMED]:
        undo = _undo_command(work, folder, path)
        words = guard_messages.frozen_changed(path, frozen.item_for(path), undo)
        findings.append(Finding("frozen", f"{path} in turn {session.turn.number}", words))
    return findings


def _undo_command(work: Work, folder: str, path: str) -> str:
    """A command that destroys nothing, since the change may after all be the user's."""
    commit = work.commit_before(path)
    place = shell.quoted(folder + path)
    if not (commit and path.isprintable()):
        return ""
    git = "git"
    if any(character in place for character in _SPECIAL_TO_GIT):
        git += " --literal-pathspecs"
    commands = []
    if path in work.tree.dirty:
        commands.append(f"{git} stash push -u -- {place}")
    if commit != work.tree.head:
        commands.append(f"{git} restore --source={shell.quoted(commit[:12])} -SW -- {place}")
    return " && ".join(commands)
