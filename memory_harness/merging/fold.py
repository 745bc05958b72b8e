"""Moving what a branch's folder or the private memory holds into the main files."""

from __future__ import annotations

import contextlib
import math
import os
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from memory_harness.checkpoints import goal_origin
from memory_harness.memory import backup, markdown, writing
from memory_harness.memory.decisions import originals
from memory_harness.memory.progress import edit as progress_edit
from memory_harness.memory.progress import finishing
from memory_harness.memory.progress.outline import Outline
from memory_harness.memory.progress.place import CLEARED
from memory_harness.memory.tasks import read as tasks
from memory_harness.merging import rules
from memory_harness.project import branch_folders
from memory_harness.project.file import File
from memory_harness.project.lineage import Lineage, short_name
from memory_harness.project.locations import ARCHIVE, BRANCH_FILES, BRANCHES
from memory_harness.project.project import Project
from memory_harness.system import files
from memory_harness.system.git import Repository

if TYPE_CHECKING:
    from memory_harness.project.locations import Role  # It exists only for the type checker.

_TITLES = {"decisions": "Decisions", "freeze": "Freeze list"}


def add(role: Role | None, source: File, target: File) -> None:
    """Add the source's entries to the target. Doing so again adds nothing."""
    if not source.stamp():
        return
    if role == "tasks":
        target.write(tasks.as_text(tasks.combined([tasks.read(target), tasks.read(source)])))
        return
    content = target.read(masked=False)
    if role == "rules":
        together = rules.folded(content, source.read(masked=False))
        if together != content:
            target.write(together)
        return
    body = markdown.without_title(source.read(masked=False)).strip("\n")
    # An earlier run may have added some of them.
    new = _new_sections(body, content) if role == "decisions" else _new_units(body, content)
    if markdown.parse(new) and new not in content:
        title = _TITLES.get(role, role.capitalize()) if role else "Notes"
        target.write(writing.appended(content, new, title))


def _new_sections(body: str, content: str) -> str:
    sections = re.split(r"(?m)^(?=## )", body)
    return "".join(section for section in sections if section.strip() not in content).strip("\n")


def _new_units(body: str, content: str) -> str:
    there = {unit.text for unit in markdown.parse(content)}
    gone: set[int] = set()
    for unit in markdown.parse(body):
        if unit.text in there:
            gone.update(range(unit.start, unit.end))
    kept = [line for number, line in enumerate(body.split("\n")) if number not in gone]
    return "\n".join(kept).strip("\n")


def archive(project: Project, file: Path, name: str) -> list[str]:
    """Move the file to where `recall` finds it. Returns what to tell the user."""
    data = None if file.is_symlink() else originals.masked(file.read_bytes())
    target = _place_in_archive(project, name, data)
    masking = originals.move_masked(project.store, str(file), target.confined(), target.name)
    with contextlib.suppress(OSError):
        os.removedirs(file.parent)
    return [f"Kept as {target.name}", *masking]


def archive_copy(project: Project, file: File, name: str) -> list[str]:
    """As `archive`, for a file that has to stay in place for now."""
    data = file.read_bytes() or b""
    safe = originals.masked(data)
    target = _place_in_archive(project, name, safe)
    notices = [f"Kept as {target.name}"]
    if safe != data:
        notices.append(originals.keep(project.store, target.name, data))
    files.replace(target.confined(), safe, durable=True)
    return notices


def _place_in_archive(project: Project, name: str, data: bytes | None) -> File:
    """A free place, or the one where an interrupted run has put these very bytes."""
    stem, suffix = os.path.splitext(f"{ARCHIVE}/{name}")
    digest = None if data is None else files.digest(data)
    place = project.locations.own(stem + suffix)
    number = 0
    while place.stamp() and place.digest() != digest:
        number += 1
        place = project.locations.own(f"{stem}-{number}{suffix}")
    return place


def fold_finished_branches(project: Project, *, dry_run: bool) -> list[str]:
    """Fold the folders that no branch can write to any more. Returns what to tell the user."""
    locations = project.locations
    repository = project.repository
    notices = []
    parent = locations.own(BRANCHES).name
    names = [name.rpartition("/")[2] for name in locations.names_in(parent)]
    if not (repository and names):
        return []
    refs = repository.refs()
    lineage = Lineage(repository, refs)
    alive = {branch_folders.folder_of(short_name(ref)): ref for ref in refs}
    renamed = _renamed(lineage, refs) if locations.private else {}
    for name in sorted(names, key=branch_folders.numbered):
        first = branch_folders.numbered(name)[0]
        if ref := alive.get(first):
            owner = ref.split("/", 2)[2]
            notices.append(f"{parent}/{name} stays until the branch {owner} is deleted.")
            continue
        if _is_carried_on(project, repository, name, renamed.get(first, "")):
            notices.append(f"{parent}/{name} stays, as a branch that is not merged has work in it.")
            continue
        if first in renamed:
            merged = False
            outcome = f"{parent}/{name}, as its branch is now {renamed[first]}"
        elif locations.private and not _was_merged(project, lineage, name):
            merged = False
            outcome = f"{parent}/{name}, as git does not show that its branch was merged"
            outcome += _constraints_left_out(project, name)
        else:  # A shared folder gets to the default branch only by a merge.
            merged = True
            outcome = f"{parent}/{name} into the main files"
        if dry_run:
            notices.append(f"Would {'fold' if merged else 'archive'} {outcome}")
        else:
            notices.append(f"{'Folded' if merged else 'Archived'} {outcome}")
            with project.store.lock("memory", writing.WAIT_SECONDS):
                notices += _fold(project, name, with_progress=merged)
    return notices


def _renamed(lineage: Lineage, refs: dict[str, str]) -> dict[str, str]:
    """Each renamed branch's present name, by the folder of an earlier one."""
    names = (short_name(ref) for ref in refs if ref.startswith("refs/heads/"))
    return {
        branch_folders.folder_of(old): name for name in names for old in lineage.former_names(name)
    }


def _is_carried_on(project: Project, repository: Repository, name: str, renamed_to: str) -> bool:
    """Whether another branch, such as a renamed one, still works in the folder.

    Removing the folder would then cause a conflict, or leave that branch without its memory.
    """
    if project.locations.private:
        successor = project.locations.in_branch(branch_folders.folder_of(renamed_to), "progress")
        return bool(renamed_to) and not successor.stamp()
    path = f"{repository.prefix}{BRANCHES}/{name}"
    return bool(repository.count("--branches", "--remotes", "--not", "HEAD", "--", path))


def _was_merged(project: Project, lineage: Lineage, name: str) -> bool:
    """Whether a private folder's branch was merged.

    Once a later branch has had the same name, git's logs speak of that one.
    """
    first, number = branch_folders.numbered(name)
    later = project.locations.in_branch(f"{first}.{number + 1}", "progress")
    until = branch_folders.written_at(later.path) or math.inf
    tip = lineage.last_tip(lambda gone: branch_folders.folder_of(gone) == first, until)
    return lineage.is_in(project.locations.branch().default, tip)


def _constraints_left_out(project: Project, name: str) -> str:
    items = _own_items(project, name, "constraints")
    if not items:
        return ""
    options = " ".join(f"--constraint {shlex.quote(item)}" for item in items)
    return f". Its constraints are not in force. To keep them: memory-harness checkpoint {options}"


def _fold(project: Project, name: str, *, with_progress: bool) -> list[str]:
    """The main files are written first: a crash in between leaves two copies, never none."""
    locations = project.locations
    place = Path(locations.own(f"{BRANCHES}/{name}").confined())
    if with_progress:
        _add_progress(project, name)
    for role in BRANCH_FILES:
        if role != "progress":
            source = locations.in_branch(name, role)
            add(role, source, locations.main(role))
            Path(source.confined()).unlink(missing_ok=True)
    notices = []
    for left in sorted(path for path in place.rglob("*") if not path.is_dir()):
        notices += archive(project, left, f"branches/{name}/{left.relative_to(place)}")
    with contextlib.suppress(OSError):
        os.removedirs(place)
    return notices


def _add_progress(project: Project, name: str) -> None:
    target = project.locations.main("progress")
    # Until the private file is written, the repository's own stands for it.
    start = target if target.stamp() else project.locations.shared("progress")
    content = before = start.read(masked=False)
    for role in ("done", "constraints"):
        if new := _own_items(project, name, role):
            content = progress_edit.update(content, role, new)
    theirs = project.locations.in_branch(name, "progress").read()
    goal = Outline(content).goal()
    if (
        goal
        and finishing.has_finished(theirs, goal)
        and not goal_origin.was_reopened(project, goal)
    ):
        content = finishing.without_goal(content)
    if content != before:
        target.write(content)


def _own_items(project: Project, name: str, role: str) -> list[str]:
    """The items that the branch added to a section. It copied the rest when it was cut."""
    repository = project.repository
    shared = project.locations.shared("progress")
    ever: set[str] = set()
    if repository and shared.in_tree:
        ever |= set(map(files.digest, repository.lines_ever_in(shared.in_tree)))
    if repository and project.locations.private:
        ever |= backup.lines_ever(repository)
    outline = Outline(project.locations.in_branch(name, "progress").read(masked=False))
    groups = [group for group in outline.live(role) if group.text != CLEARED]
    units = (unit for group in groups for unit in group.units[1:])
    return [
        unit.body
        for unit in units
        if unit.kind != "heading" and not ever.issuperset(map(files.digest, unit.text.split("\n")))
    ]
