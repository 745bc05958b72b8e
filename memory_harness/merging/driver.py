"""git's merge driver for the memory files. What it declines, git's own text merge gets."""

from __future__ import annotations

import enum
import os
import sys

from memory_harness import messages
from memory_harness.merging import by_entry, losers, progress, rules, sides, tasks, text
from memory_harness.merging.text import Merged
from memory_harness.project.locations import (
    BOOT,
    BRANCH_FILES,
    BRANCHES,
    CONFIG,
    FOLDER,
    find_root,
)
from memory_harness.project.project import Project
from memory_harness.system import files
from memory_harness.text import decoding, display, redact


class Outcome(enum.IntEnum):
    """The command's exit code."""

    MERGED = 0
    DECLINED = 1
    CONFLICT = 3


def merge(base: str, ours: str, theirs: str, path: str, marker_size: int | None) -> Outcome:
    """Merge git's three temporary files, and write the result to `ours`.

    With no `marker_size`, a conflict is declined, so that the caller can have git mark it.
    """
    full = os.path.join(os.path.realpath("."), path)
    root = find_root(os.path.dirname(full))
    if root is None:
        return Outcome.DECLINED
    project = Project(root)
    name = os.path.relpath(full, root)
    kind = _kind(project, name)
    if not kind:
        return Outcome.DECLINED
    data = [files.read(file) or b"" for file in (base, ours, theirs)]
    texts = [decoding.decode(content, name) for content in data]
    _, our_text, their_text = texts
    theirs_works = sides.theirs_is_working(project.repository, theirs, path)
    merged = _merged(kind, name, *texts, theirs_works=theirs_works)
    if merged.is_clean:
        content = merged.ours
    elif marker_size is None:
        return Outcome.DECLINED
    else:
        content = merged.with_markers(marker_size)
    if kind == "progress":
        working = their_text if theirs_works else our_text
        for constraint in progress.lifted_constraints(working, content):
            _say(f"the other side took a constraint out of {name}: {constraint}")
    holds_rules = kind == "rules" or (kind == "notes" and name.startswith(f"{BOOT}/"))
    if holds_rules and merged.is_clean and text.by_git(*texts) is None:
        _say(f"both sides changed the same place in {name}. Both are kept: see that they agree.")
    losers.keep(project.store, name, merged.lost)
    files.replace(os.path.abspath(ours), _encoded(content, name, *data))
    return Outcome.MERGED if merged.is_clean else Outcome.CONFLICT


def _kind(project: Project, name: str) -> str:
    """The file's role, or "settings", or "notes" for other Markdown. Empty if it is not ours."""
    for role, in_folder in BRANCH_FILES.items():
        in_branch = name.startswith(f"{BRANCHES}/") and name.endswith(f"/{in_folder}")
        if in_branch or project.locations.shared(role).is_among([name]):
            return role
    if name == CONFIG:
        return "settings"
    return "notes" if name.startswith(f"{FOLDER}/") and name.endswith(".md") else ""


def _merged(
    kind: str, name: str, base: str, ours: str, theirs: str, *, theirs_works: bool
) -> Merged:
    if kind == "progress":
        return progress.of_sides(base, ours, theirs, theirs_works=theirs_works)
    if kind == "tasks":
        return tasks.merge(base, ours, theirs, name, theirs_works=theirs_works)
    if kind == "rules":
        return rules.merge(base, ours, theirs)
    if kind == "settings":
        from memory_harness.merging import settings  # Its libraries would slow every other merge.

        return settings.merge(base, ours, theirs)
    return by_entry.merge(base, ours, theirs, ignore_dates=kind in ("lessons", "preferences"))


def _encoded(content: str, name: str, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """The content in our encoding and line endings, unless only they have changed those."""
    by_git = text.bytes_by_git(base, ours, theirs)
    if by_git is not None and decoding.decode(by_git, name) == content:
        return by_git  # It alone keeps each line's ending where they are mixed.
    we_kept_the_form = decoding.encode_like(ours, "\n") == decoding.encode_like(base, "\n")
    model = theirs if we_kept_the_form and theirs else ours
    return decoding.amended(model, content)


def _say(words: str) -> None:
    """git shows what a driver prints among its own output."""
    print(messages.TAG, display.printable(redact.redact(words)), file=sys.stderr)
