"""Making a project's memory private, bringing it back, and making it shared again."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.memory import backup, footprint
from memory_harness.merging import fold, progress
from memory_harness.project.locations import (
    BRANCH_FILES,
    BRANCHES,
    CONFIG,
    FOLDER,
    PRIVATE,
    STATE,
    private_home,
    vault,
)
from memory_harness.project.project import Project
from memory_harness.setup.merge_setup import in_gits_folder
from memory_harness.system import files, git

_MARK = "# Memory Harness"


def repository_at(root: Path) -> git.Repository:
    if top := git.checkout_top(str(root)):
        return git.Repository(top, str(root))
    raise Fault("This is not a git repository, so there is nothing to hide from. Drop --private.")


def hide(repository: git.Repository, names: Iterable[str]) -> None:
    """From git, in every worktree."""
    file = in_gits_folder(repository, "exclude")
    content = file.read(masked=False)
    for name in names:
        line = "/" + re.sub(r"([][*?\\])", r"\\\1", repository.prefix + name)
        if f"\n{line}\n" not in f"\n{content}\n":
            content += "\n" * bool(content and content[-1] != "\n") + f"{_MARK}\n{line}\n"
    file.write(content)


def _unhide(repository: git.Repository) -> None:
    file, prefix = in_gits_folder(repository, "exclude"), re.escape(repository.prefix)
    ours = rf"(?m)^{_MARK}\n/{prefix}\..*(?<!\.local\.json)\n"  # Local settings are never shared.
    file.write(re.sub(ours, "", file.read(masked=False)))


def enter(root: Path) -> Iterator[str]:
    repository = repository_at(root)
    if repository.tracked(PRIVATE):
        raise Fault(f"This repository commits a {PRIVATE} of its own, so that cannot be private.")
    known = private_home(repository)
    home = root / (known or _new_home(repository))
    if not home.parent.parent.is_dir():  # It lay in a worktree that has been removed.
        home = root / PRIVATE
    earlier = Project(str(root)) if not known and (root / CONFIG).exists() else None
    hide(repository, [f"{PRIVATE}/", f"{STATE}/"])
    if not home.is_dir() and os.path.isdir(backup.folder(repository)):
        shutil.copytree(backup.folder(repository), home)
        yield "Brought the private memory back from its copy in git's folder"
    for folder in (home, home.parent.parent / STATE):
        # `git clean` leaves a repository alone, unless it is given -f twice.
        repository.run("init", "--quiet", "--template=", str(folder), required=True)
    link = os.path.relpath(home, repository.common_folder())
    files.replace(f"{vault(repository)}/home", os.fsencode(link))
    if earlier:
        yield from _take_uncommitted(earlier, repository)


def _new_home(repository: git.Repository) -> str:
    """In the main checkout, which outlasts its worktrees."""
    main, name = os.path.split(os.path.realpath(repository.common_folder()))
    there = os.path.join(main, repository.prefix)
    return os.path.join(there, PRIVATE) if name == ".git" and os.path.isdir(there) else PRIVATE


def _take_uncommitted(shared: Project, repository: git.Repository) -> Iterator[str]:
    """What an earlier `install` wrote, and nobody has committed."""
    status, locations = repository.status(), Project(shared.root).locations
    places = {locations.shared(role).name: locations.main(role) for role in BRANCH_FILES}
    places |= {
        name: locations.own(name)
        for name in status.untracked
        if name.startswith(f"{FOLDER}/") and name not in places
    }
    moving = [name for name in places if name in status.untracked and not places[name].stamp()]
    for name in moving:
        os.renames(f"{shared.root}/{name}", places[name].confined())
    if moving:
        yield f"Moved {len(moving)} uncommitted memory files into {locations.private}/"
    for name in status.dirty:
        if not name.startswith(hosts.SKILLS) and footprint.is_all_ours(shared, status.head, name):
            if (committed := repository.show("HEAD", name)) is None:
                os.unlink(f"{shared.root}/{name}")
            else:
                files.rewrite(f"{shared.root}/{name}", committed)


def leave(root: Path) -> Iterator[str]:
    """The private files go only once the shared ones hold all that they did."""
    private, repository = Project(str(root)), repository_at(root)
    own, home = private.locations, root / private.locations.private
    in_force = own.progress().read(masked=False)
    if not (root / CONFIG).exists() and own.own(CONFIG).stamp():
        files.replace(str(root / CONFIG), own.own(CONFIG).read_bytes() or b"")
    backup.refresh(private)
    os.unlink(f"{vault(repository)}/home")
    shared = Project(str(root))
    roles = {own.main(role).path: role for role in BRANCH_FILES}
    for name in backup.names_under(str(home)):
        source, target = own.own(f"{FOLDER}/{name}"), shared.locations.named(f"{FOLDER}/{name}")
        role = roles.get(source.path)
        if role and role != "progress":
            fold.add(role, source, shared.locations.of(role))
        elif not (role or target.stamp()):
            files.replace(target.confined(), source.read_bytes() or b"")
        elif not role and name.endswith(".md") and not name.startswith("branches/"):
            fold.add(None, source, target)
        elif source.read(masked=False) not in (in_force, target.read(masked=False)):
            yield from fold.archive(shared, Path(source.path), f"private/{name}")
    file = shared.locations.progress()
    merged, lost = progress.merge("", in_force, file.read(masked=False))
    if lost and os.path.exists(file.path):
        yield from fold.archive(shared, Path(file.path), "shared/PROGRESS.md")
    file.write(merged)
    _unhide(repository)
    for gone in (home, home.parent.parent / STATE / ".git", vault(repository)):
        shutil.rmtree(gone, ignore_errors=True)
    yield "The memory is shared again, and git shows it."
    if shared.locations.branch_folders() and not shared.config.memory.per_branch:
        yield (
            f"Each branch's progress is in {BRANCHES}/, where `recall` finds it. To go on by "
            "branch: `memory-harness config set memory.per_branch true`."
        )
