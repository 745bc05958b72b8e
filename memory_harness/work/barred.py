"""Files that no commit of ours takes, even if they are named. Plain git can still commit them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from memory_harness.messages import commit_messages
from memory_harness.project.project import Project
from memory_harness.rules import book, meeting
from memory_harness.system import git, platform
from memory_harness.system.git import ABSENT
from memory_harness.text import redact
from memory_harness.work import choice, ignored
from memory_harness.work.claims import DOUBTFUL
from memory_harness.work.tree import FOLDER
from memory_harness.work.work import Work

_PIECE = 1024 * 1024
_MARKERS = ("<<<<<<< ", ">>>>>>> ")


def reasons(
    project: Project, work: Work, paths: Iterable[str], *, quick: bool = False
) -> dict[str, str]:
    """The reason for each of the paths that is barred.

    A hook asks to be `quick`, and then only the start of each file is read.
    """
    repository = project.repository
    tree = work.tree
    assert repository
    there = [path for path in paths if tree.dirty.get(path, ABSENT) != ABSENT]
    there = sorted(set(there).difference(work.to_untrack))
    was_ignored = ignored.among(work.once_ignored, tree, there)
    forced = (tree.new - tree.untracked).intersection(there)  # As by `git add --force`.
    was_ignored.update(repository.matching_ignore_rules(sorted(forced)))
    staged_by_someone = tree.staged_otherwise.difference(work.staged_by_git)
    found = dict.fromkeys(set(tree.unmerged).intersection(paths), commit_messages.BARRED_UNMERGED)
    for rule in filter(meeting.forbids, book.load(project).with_triggers):
        for path in meeting.covered(rule.commits, there):
            found.setdefault(path, commit_messages.rule_says(rule.id, rule.text))
    for path in there:
        if path in found:
            continue
        if path in was_ignored:
            found[path] = commit_messages.BARRED_IGNORED
        elif path in staged_by_someone and work.claim(path) == DOUBTFUL:
            # A commit would wipe out the staged version, which may be the user's.
            found[path] = commit_messages.BARRED_STAGED
        elif tree.dirty[path].startswith(FOLDER):
            inner = git.Repository(f"{project.root}/{path}", f"{project.root}/{path}")
            if path in tree.untracked or inner.status().dirty:
                found[path] = commit_messages.BARRED_REPOSITORY
        elif why := in_content(project, work, path, _pieces(f"{project.root}/{path}"), quick=quick):
            found[path] = why
    halves = choice.half_moves(work, found).items()
    return found | {path: commit_messages.barred_half_move(other) for path, other in halves}


def in_content(
    project: Project,
    work: Work,
    path: str,
    pieces: Iterable[tuple[int, str]],
    *,
    quick: bool = False,
) -> str:
    """Why the file's text bars it, if it does. Only the lines that the change adds count.

    `path` may lead out of the project with `..`.
    """
    head = work.tree.head
    old_name = work.renamed.get(path, "")
    secrets: dict[int, str] = {}
    markers: dict[int, str] = {}
    for first, content in pieces:
        lines = content.split("\n")
        if project.config.guards.secrets:
            secrets |= {first + at: lines[at - 1] for at in redact.secret_lines(content, path)}
        if any(marker in content for marker in _MARKERS):
            numbered = enumerate(lines, first + 1)
            markers |= {at: line for at, line in numbered if line.startswith(_MARKERS)}
        if quick:
            break
    if not (secrets or markers):
        return ""
    earlier = lines_in(project, head, path) | lines_in(project, head, old_name)
    if added := [at for at, line in secrets.items() if line.strip() not in earlier]:
        return commit_messages.barred_secret(added)
    new_markers = {at: line for at, line in markers.items() if line.strip() not in earlier}
    has_both = {line[0] for line in new_markers.values()} == {"<", ">"}
    return commit_messages.barred_markers(min(new_markers)) if has_both else ""


def lines_in(project: Project, revision: str, path: str) -> set[str]:
    repository = project.repository
    if not (repository and revision and path):
        return set()
    whole = git.Repository(repository.top, repository.top)
    data = whole.checked_out(revision, os.path.normpath(repository.prefix + path)) or b""
    return {line.strip() for line in as_text(data).split("\n")}


def as_text(data: bytes) -> str:
    """Without its NULs, a key in a UTF-16 file or a database reads like any other."""
    return data.replace(b"\0", b"").decode("utf-8", "replace")


def _pieces(path: str) -> Iterator[tuple[int, str]]:
    """The file's text in pieces, each with the number of lines before it."""
    try:
        descriptor = platform.open_regular(path, follow=False)
    except OSError:
        return  # git stores only the target's name for a link, and refuses what it cannot read.
    before = 0
    with open(descriptor, "rb") as file:
        while data := file.read(_PIECE) + file.readline(_PIECE):
            yield before, as_text(data)
            before += data.count(b"\n")
