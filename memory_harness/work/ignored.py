"""The files that git has ignored at some time in the session. No commit of ours takes them."""

from __future__ import annotations

import os
from collections.abc import Iterable

from memory_harness.errors import Fault
from memory_harness.project.project import Project
from memory_harness.system import files
from memory_harness.work.claims import is_within
from memory_harness.work.interval import Interval
from memory_harness.work.note import Note
from memory_harness.work.tree import Tree

_RULES = ".gitignore"
_MOST_REMEMBERED = 20_000
_MAX_RULES_BYTES = 256 * 1024


def among(once_ignored: list[str], tree: Tree, paths: Iterable[str]) -> set[str]:
    """Those of the paths that were ignored. Tracked files in an ignored folder were not."""
    exact = set(once_ignored)
    folders = tuple(entry for entry in once_ignored if entry.endswith("/"))
    return {p for p in paths if p in exact or (p in tree.new and f"{p}/".startswith(folders))}


def covered(once_ignored: list[str], paths: Iterable[str]) -> set[str]:
    """Like `among`, but with no tree to say what is tracked, so all in an ignored folder counts."""
    exact = set(once_ignored)
    folders = tuple(entry for entry in once_ignored if entry.endswith("/"))
    return {path for path in paths if path in exact or path.startswith(folders)}


def uncommitted_rules(project: Project, tree: Tree) -> dict[str, str]:
    """The text of each .gitignore that no commit has, for when it has changed again."""
    found = {}
    for path in filter(_is_rules_file, tree.dirty):
        try:
            data = files.read(f"{project.root}/{path}", follow=False, most=_MAX_RULES_BYTES)
        except (OSError, Fault):
            continue
        found[path] = (data or b"").decode("latin-1")  # This keeps any bytes as they are.
    return found


def updated(
    project: Project, interval: Interval, once_ignored: list[str], rules: dict[str, str]
) -> list[str]:
    """The list as of this look. `rules` are the uncommitted ones as of the earlier look."""
    now = interval.now
    # Someone who commits such a file with git means it to be tracked.
    kept = [path for path in once_ignored if path in now.dirty or path not in interval.committed]
    found = [*now.ignored_folders, *now.ignored, *_by_former_rules(project, interval, rules)]
    return list(dict.fromkeys([*kept, *found]))[-_MOST_REMEMBERED:]


def carried_over(once_ignored: list[str], now: Tree, notes: list[Note]) -> list[str]:
    """The new names of ignored files that were moved or copied, which are no less private."""
    known = set(once_ignored)
    sources = []
    for note in notes:
        for new, old in (note.copies | note.moves).items():
            for path in now.dirty:
                if is_within(path, new) and path not in known:
                    sources.append((path, old + path[len(new) :]))
    private = covered(once_ignored, [source for _, source in sources])
    return [path for path, source in sources if source in private]


def _is_rules_file(path: str) -> bool:
    return os.path.basename(path) == _RULES


def _by_former_rules(project: Project, interval: Interval, rules: dict[str, str]) -> list[str]:
    """A file may have been made while it was ignored, with no look before the rules changed."""
    before = interval.before
    repository = interval.repository
    changed = list(filter(_is_rules_file, interval.changes))
    if not changed:
        return []
    new = sorted(interval.now.new - before.dirty.keys())
    if not new:
        return []
    former = {}
    for path in changed:
        if path in before.dirty:
            former[path] = rules.get(path, "").encode("latin-1", "replace")
        elif before.head:
            former[path] = repository.show(before.head, path) or b""
    # git reads rules only from a work tree, so it is given one that has nothing else.
    import tempfile  # Few looks get here, and it would cost each of them several milliseconds.

    with tempfile.TemporaryDirectory() as tree:
        for path, content in former.items():
            files.replace(f"{tree}/{repository.prefix}{path}", content)
        return repository.matching_ignore_rules(new, tree)
