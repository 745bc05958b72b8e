"""Files that the agent may not change."""

from __future__ import annotations

from memory_harness.calls import shell
from memory_harness.events import Finding
from memory_harness.memory.freeze import FreezeList
from memory_harness.messages import guard_messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.guards import Ending
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.session.turn import Turn
    from memory_harness.work.work import Work


_MOST_NAMED = 5


def before_edit(project: Project, paths: list[str]) -> Finding | None:
    if not (paths and project.config.guards.frozen):
        return None
    frozen = FreezeList(project)
    for path in paths:
        if item := frozen.item_for(path):
            shown = project.locations.relative(path) or path
            return Finding("frozen", shown, guard_messages.frozen(shown, item))
    return None


def ignored_contents(project: Project, work: Work) -> dict[str, str]:
    """git cannot say whether a file that it ignores has changed, and `.env` is often frozen.

    Ignored folders are left out: running programs write to those all the time.
    """
    ignored = work.tree.ignored if project.config.guards.frozen else []
    found = FreezeList(project).among(ignored) if ignored else ()
    return {path: project.locations.named(path).digest() for path in found}


def changed(project: Project, turn: Turn, work: Work) -> list[str]:
    """Frozen paths that changed while this session's shell ran, and are not as they were."""
    frozen = FreezeList(project)
    if not (frozen.items and project.config.guards.frozen):
        return []
    by_shell = set(work.outstanding(work.uncommitted)) & set(work.turn_paths) - set(work.exact)
    touched = list(frozen.among(by_shell))
    found = sorted(set(touched) - _committed_back(project, work, touched))
    watched = work.frozen.items() if turn.ran_shell else ()
    return found + [path for path, was in watched if project.locations.named(path).digest() != was]


def _committed_back(project: Project, work: Work, paths: list[str]) -> set[str]:
    tree = work.tree
    repository = project.repository
    found = set[str]()
    for commit in set(map(work.commit_before, paths)) - {"", tree.head}:
        if repository and not work.git_failed:
            moved = repository.between(commit, tree.head)
            for path in (path for path in paths if work.commit_before(path) == commit):
                was, now = moved.get(path, ("", ""))
                found |= {path} if tree.dirty.get(path, now) == was else set()
    return found


def at_stop(project: Project, session: Session, work: Work, ending: Ending) -> list[Finding]:
    frozen = FreezeList(project)
    folder = "" if ending.cwd == project.root else f"{project.root}/"
    return [
        Finding(
            "frozen",
            f"{path} in turn {session.turn.number}",
            guard_messages.frozen_changed(path, frozen.item_for(path), _undo(work, folder, path)),
        )
        for path in ending.frozen[:_MOST_NAMED]
    ]


def _undo(work: Work, folder: str, path: str) -> str:
    """A command that destroys nothing, since the change may after all be the user's."""
    commit = work.commit_before(path)
    place = shell.quoted(folder + path)
    if not (commit and path.isprintable()):
        return ""
    steps = [f"stash push -u -- {place}"] if path in work.tree.dirty else []
    if commit != work.tree.head:
        steps.append(f"restore --source={shell.quoted(commit[:12])} -SW -- {place}")
    literal = " --literal-pathspecs" * bool(set(place) & set("*?[:"))
    return " && ".join(f"git{literal} {step}" for step in steps)
