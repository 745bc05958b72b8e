"""Moving what a branch's folder or the private memory holds into the main files."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from memory_harness.memory import entries, markdown, originals, progress_edit, tasks
from memory_harness.memory.outline import Outline
from memory_harness.project import branch
from memory_harness.project.file import File
from memory_harness.project.locations import ARCHIVE, BRANCH_FILES, BRANCHES
from memory_harness.project.project import Project
from memory_harness.system.git import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.locations import Role

_TITLES = {"decisions": "Decisions", "freeze": "Freeze list"}


def add(role: Role | None, source: File, target: File) -> None:
    """Add the source's entries to the target. Doing so again adds nothing."""
    if not source.stamp():
        return
    if role == "tasks":
        return target.write(tasks.as_text(tasks.combined([tasks.read(target), tasks.read(source)])))
    content, new = target.read(masked=False), source.read(masked=False)
    body = (new.partition("\n")[2] if new.startswith("# ") else new).strip("\n")
    if role != "decisions":
        there = {unit.text for unit in markdown.parse(content)}
        lines = body.split("\n")
        gone = {n for u in markdown.parse(body) if u.text in there for n in range(u.start, u.end)}
        body = "\n".join(line for n, line in enumerate(lines) if n not in gone).strip("\n")
    if markdown.parse(body) and body not in content:
        title = _TITLES.get(role or "", (role or "Notes").capitalize())
        target.write(entries.appended(content, body, title))
    return None


def archive(project: Project, file: Path, name: str) -> list[str]:
    """Move the file to where `recall` finds it, replacing none. Returns what to tell the user."""
    stem, suffix = os.path.splitext(f"{ARCHIVE}/{name}")
    names = (f"{stem}{f'-{number}' * bool(number)}{suffix}" for number in range(10_000))
    target = next(kept for kept in map(project.locations.own, names) if not kept.stamp())
    masking = originals.move_masked(project.store, str(file), target.confined(), target.name)
    with contextlib.suppress(OSError):
        os.removedirs(file.parent)
    return [f"Kept as {target.name}", *masking]


def folder(project: Project, name: str) -> list[str]:
    """The main files are written first: a crash in between leaves two copies, never none."""
    locations = project.locations
    place = Path(locations.own(f"{BRANCHES}/{name}").confined())
    for role in BRANCH_FILES:
        source = locations.in_branch(name, role)
        if role != "progress":
            add(role, source, locations.main(role))
            Path(source.confined()).unlink(missing_ok=True)
        elif not locations.private:  # There a deleted branch may never have been merged.
            _add_progress(project, source, locations.main(role))
    said = []
    for left in sorted(path for path in place.rglob("*") if not path.is_dir()):
        said += archive(project, left, f"branches/{name}/{left.relative_to(place)}")
    with contextlib.suppress(OSError):
        os.removedirs(place)
    return said


def _add_progress(project: Project, source: File, target: File) -> None:
    """The branch's own finished items and constraints. The rest it copied when it was cut."""
    content = before = target.read(masked=False)
    repository, outline = project.repository, Outline(source.read(masked=False))
    ever = repository.lines_ever_in(target.in_tree) if repository and target.in_tree else set()
    for role in ("done", "constraints"):
        units = (unit for group in outline.live(role) for unit in group.units[1:])
        new = [u.body for u in units if u.kind != "heading" and not ever >= set(u.text.split("\n"))]
        content = progress_edit.update(content, role, new) if new else content
    if content != before:
        target.write(content)


def finished(project: Project, *, dry_run: bool) -> list[str]:
    """Fold the folders that no branch can write to any more. Returns what to tell the user."""
    locations, repository, said = project.locations, project.repository, []
    parent = locations.own(BRANCHES).name
    names = [name.rpartition("/")[2] for name in locations.names_in(parent)]
    if not (repository and names):
        return []
    alive = {branch.folder_of(branch.short_name(ref)): ref for ref in repository.refs()}
    for name in names:
        if ref := alive.get(name):
            holder = ref.split("/", 2)[2]
            said.append(f"{parent}/{name} stays until the branch {holder} is deleted.")
        elif _is_carried_on(project, repository, name, set(alive.values())):
            said.append(f"{parent}/{name} stays, as a branch that is not merged has work in it.")
        else:
            said.append(
                f"{'Would fold' if dry_run else 'Folded'} {parent}/{name} into the main files"
            )
            if not dry_run:
                with project.store.lock("memory", entries.WAIT_SECONDS):
                    said += folder(project, name)
    return said


def _is_carried_on(project: Project, repository: Repository, name: str, refs: set[str]) -> bool:
    """As by a branch that was renamed. Removing the folder would then conflict, or orphan it."""
    if project.locations.private:
        return not all(
            project.locations.in_branch(
                branch.folder_of(branch.short_name(ref)), "progress"
            ).stamp()
            for ref in refs
            if name in map(branch.folder_of, repository.former_names(ref))
        )
    path = f"{repository.prefix}{BRANCHES}/{name}"
    return bool(repository.count("--branches", "--remotes", "--not", "HEAD", "--", path))
