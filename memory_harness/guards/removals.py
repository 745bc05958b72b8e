"""A top-level definition that this session removed and that tracked files still use."""

from __future__ import annotations

from itertools import islice

from memory_harness.events import Finding
from memory_harness.guards.ending import Ending
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.work.work import Work

SOURCES = (".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts")
_OPENERS = tuple("def ,async ,class ,function,export ,const ,interface ,type ,enum ".split(","))
_MOST_SAID = 10  # A refusal names no more, and the next stop looks again.


def at_stop(project: Project, session: Session, work: Work, _ending: Ending) -> list[Finding]:
    repository = project.repository
    if repository is None or work.git_failed:
        return []
    changed = work.turn_work(project.locations)
    # A file that was dirty before the turn has no commit here: the user may have removed the name.
    by_commit: dict[str, list[str]] = {}
    for path in changed:
        if path.endswith(SOURCES) and (commit := work.commit_before(path)):
            by_commit.setdefault(commit, []).append(path)
    suspects: dict[str, str] = {}
    for commit, paths in by_commit.items():
        if any(map(_may_define, repository.removed_lines(commit, paths))):
            suspects |= dict.fromkeys(paths, commit)
    if not suspects:
        return []
    from memory_harness.guards.removals_finding import Search  # It loads Python's parser.

    findings = Search(project, repository, SOURCES, changed).still_used(suspects)
    unsaid = (f for f in findings if not session.guard_notes.has_said(f.guard, f.about))
    return list(islice(unsaid, _MOST_SAID))


def _may_define(line: str) -> bool:
    is_constant = line[:1].isupper() and "=" in line
    return line.startswith(_OPENERS) or is_constant
