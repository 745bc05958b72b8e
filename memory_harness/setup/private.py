"""Making a project's memory private, bringing it back, and making it shared again.

One file in git's folder says which memory is in force. Either way, the other memory is made ready
first, then that file changes, and only then is anything removed. Each step can be run again.
"""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.memory import backup, footprint
from memory_harness.merging import fold, origin, progress
from memory_harness.project.file import File
from memory_harness.project.locations import (
    BRANCH_FILES,
    BRANCHES,
    CONFIG,
    FOLDER,
    PRIVATE,
    STATE,
    locate,
    own_file,
    private_home,
    vault,
)
from memory_harness.project.project import Project
from memory_harness.setup import hiding, merge_setup, protocol
from memory_harness.system import files, git, git_files
from memory_harness.text import decoding

if TYPE_CHECKING:  # Every hook loads that module, so it defines the type for checkers only.
    from memory_harness.project.locations import Role

_FOLDERS = [f"{PRIVATE}/", f"{STATE}/"]


def repository_at(root: Path) -> git.Repository:
    if top := git_files.checkout_top(str(root)):
        return git.Repository(top, str(root))
    raise Fault("This is not a git repository, so there is nothing to hide from. Drop --private.")


def _home(repository: git.Repository) -> Path:
    """Where the private memory is. A new one goes in the main checkout, which outlasts the rest."""
    root = Path(repository.root)
    common = Path(repository.common_folder()).resolve()
    if known := private_home(repository):
        home = root / known
    elif common.name == ".git":
        home = common.parent / repository.prefix / PRIVATE
    else:
        home = root / PRIVATE
    # It may have lain in a worktree that has been removed.
    return home if home.parent.parent.is_dir() else root / PRIVATE


def _checkout_of_memory(repository: git.Repository) -> git.Repository:
    """The checkout that contains the private memory."""
    return repository_at(_home(repository).parent.parent)


def refuse_what_would_show(root: Path, settings: list[str]) -> None:
    """Raise a Fault if git would show the memory, or the host's `settings`. This writes nothing."""
    repository = repository_at(root)
    if repository.tracked(PRIVATE):
        raise Fault(f"This repository commits a {PRIVATE} of its own, so that cannot be private.")
    if not private_home(repository) and CONFIG in repository.status([CONFIG]).added:
        raise Fault(
            "Nothing was changed, as an earlier install is staged, and git would go on showing "
            "it. Take its files out of the index with `git reset -- FILE...`, then try again."
        )
    checkout = _checkout_of_memory(repository)
    if checkout.top == repository.top:
        hiding.rehearse(repository, [*_FOLDERS, *settings])
    else:
        hiding.rehearse(checkout, _FOLDERS)
        if settings:
            hiding.rehearse(repository, settings)


def why_shown(repository: git.Repository, settings: list[str]) -> str:
    """What `git status` shows of the private memory and of these files, and why, if any."""
    cause = hiding.why_shown(_checkout_of_memory(repository), _FOLDERS)
    if settings and not cause:
        return hiding.why_shown(repository, settings)
    return cause


def enter(root: Path) -> Iterator[str]:
    repository = repository_at(root)
    remove_what_was_left(root)
    home = _home(repository)
    hiding.hide(repository, _FOLDERS)
    hiding.shield(repository, home.parent.parent / STATE)
    if not home.is_dir() and os.path.isdir(backup.folder(repository)):
        _bring_back(repository, home)
        yield "Brought the private memory back from its copy in git's folder"
    hiding.shield(repository, home)
    settings = own_file(str(root), str(home), CONFIG)
    shared = locate(str(root), CONFIG)
    if shared.stamp() and not settings.stamp():
        files.replace(settings.confined(), shared.read_bytes() or b"", durable=True)
    link = os.path.relpath(home, repository.common_folder())
    files.replace(f"{vault(repository)}/home", os.fsencode(link), durable=True)
    origin.record(Project(str(root)))


def _bring_back(repository: git.Repository, home: Path) -> None:
    """Restore the folder from its copy in one step.

    The copy is kept equal to the folder, so a half-restored folder would erase the rest of it.
    """
    partial = home.parent.parent / STATE / "private.partial"
    _remove_folder(partial)
    shutil.copytree(backup.folder(repository), partial)
    partial.rename(home)


def take_uncommitted(root: Path) -> Iterator[str]:
    """Move into the private memory what an earlier `install` wrote and nobody has committed.

    The settings file goes last, so that a run after an interruption knows there is more to move.
    """
    if not (root / CONFIG).exists():
        return
    project = Project(str(root))
    repository = repository_at(root)
    status = repository.status()
    locations = project.locations
    for name in status.dirty:
        if name == footprint.ATTRIBUTES or name.startswith(hosts.INSTRUCTIONS):
            _take_back_lines(project, repository, status.head, name)
    roles = {locations.shared(role).name: role for role in BRANCH_FILES}
    moving = [name for name in status.untracked if name in roles or name.startswith(f"{FOLDER}/")]
    for name in sorted(moving, key=lambda name: name == CONFIG):
        yield from _take(project, name, roles.get(name))
    if moving:
        yield f"Moved {len(moving)} uncommitted memory files into {locations.private}/"


def _take_back_lines(project: Project, repository: git.Repository, head: str, name: str) -> None:
    """Remove our uncommitted protocol block or attributes from one of the user's files."""
    path = os.path.join(project.root, name)
    committed = repository.checked_out("HEAD", name)
    if footprint.is_all_ours(project, head, name):
        if committed is None:
            os.unlink(path)
        else:
            files.rewrite(path, committed)
        return
    file = project.locations.named(name)
    try:
        content = file.read(masked=False)
        before = decoding.decode(committed or b"", name)
    except Fault:
        return  # Then `install` could not add to it either.
    if name == footprint.ATTRIBUTES:
        added = set(content.splitlines()) - set(before.splitlines())
        ours = {line for line in added if line.endswith(f" merge={footprint.DRIVER}")}
        ours |= added & merge_setup.union_lines(project)
        if ours:
            file.amend("\n".join(line for line in content.split("\n") if line not in ours))
    elif footprint.BEGIN in content and footprint.BEGIN not in before:
        protocol.remove(Path(project.root), file, content)


def _take(project: Project, name: str, role: Role | None) -> Iterator[str]:
    locations = project.locations
    path = Path(project.root, name)
    source = locations.named(name)
    target = locations.main(role) if role else locations.own(name)
    if not target.stamp():
        os.renames(path, target.confined())
    elif source.digest() == target.digest():
        path.unlink()
    elif _has_entries(name, role):  # It was written to while the change was half done.
        fold.add(role, source, target)
        path.unlink()
    else:
        yield from fold.archive(project, path, f"shared/{name.removeprefix(f'{FOLDER}/')}")


def _has_entries(name: str, role: Role | None) -> bool:
    """Whether two such files can be made one by adding to either what only the other has."""
    if role:
        return role != "progress"
    return name.endswith(".md") and not name.startswith(f"{BRANCHES}/")


def leave(root: Path) -> Iterator[str]:
    """The private memory stays in force until the shared files contain all that it does."""
    project = Project(str(root))
    repository = repository_at(root)
    own = project.locations
    base = origin.of_progress(project)
    if not (root / CONFIG).exists() and own.own(CONFIG).stamp():
        files.replace(str(root / CONFIG), own.own(CONFIG).read_bytes() or b"", durable=True)
    shared = Project(str(root), as_shared=True)
    in_force = own.progress().read(masked=False)
    carried = [in_force]  # The texts of the progress files that are merged, and need no archive.
    if shared.locations.branch().folder and own.main("progress").stamp():
        main = own.main("progress").read(masked=False)
        carried.append(main)
        yield from _share_progress(shared, base, main, shared.locations.main("progress"))
    roles = {own.main(role).path: role for role in BRANCH_FILES}
    for inner in backup.names_under(str(root / own.private)):
        name = f"{FOLDER}/{inner}"
        source = own.own(name)
        role = roles.get(source.path)
        target = shared.locations.file_for(role) if role else shared.locations.named(name)
        if not (role or target.stamp()):
            files.replace(target.confined(), source.read_bytes() or b"", durable=True)
        elif not role and source.digest() == target.digest():
            continue
        elif _has_entries(name, role):
            fold.add(role, source, target)
        elif source.read(masked=False) not in carried:
            yield from fold.archive_copy(shared, source, f"private/{inner}")
    yield from _share_progress(shared, base, in_force, shared.locations.progress())
    os.replace(f"{vault(repository)}/home", f"{vault(repository)}/left")
    yield "The memory is shared again, and git shows it."
    if shared.locations.branch_folders() and not shared.config.memory.per_branch:
        yield (
            f"Each branch's progress is in {BRANCHES}/, where `recall` finds it. To go on by "
            "branch: `memory-harness config set memory.per_branch true`."
        )


def _share_progress(shared: Project, base: str, content: str, file: File) -> Iterator[str]:
    before = file.read(masked=False)
    merged, lost = progress.merge(base, content, before)
    if lost and os.path.exists(file.path):
        yield from fold.archive_copy(shared, file, "shared/PROGRESS.md")
    file.write(merged)
    yield from origin.what_was_lifted(file.name, before, merged)


def remove_what_was_left(root: Path) -> None:
    """Delete the private memory that `leave` has taken out of force, if any is still there."""
    if not git_files.checkout_top(str(root)):
        return
    repository = repository_at(root)
    record = Path(vault(repository), "left")
    if link := files.read(str(record)):
        home = Path(repository.common_folder(), os.fsdecode(link)).resolve()
        _remove_folder(home)
        _remove_folder(home.parent.parent / STATE / ".git")
        hiding.unhide(repository)
        _remove_folder(Path(backup.folder(repository)))
        Path(backup.lines_file(repository)).unlink(missing_ok=True)
        Path(origin.record_path(repository)).unlink(missing_ok=True)
        record.unlink()
        with contextlib.suppress(OSError):  # Another project of the repository may be private.
            os.removedirs(record.parent)


def _remove_folder(folder: Path) -> None:
    if folder.is_dir():
        shutil.rmtree(folder)
