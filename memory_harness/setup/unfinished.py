"""A note of each change of set-up, from before its first write until after its last.

It lies in git's folder, which no clone can fill and which goes with the clone.
"""

from __future__ import annotations

import contextlib
import errno
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from memory_harness.project.locations import FOLDER, STATE, private_home_at
from memory_harness.system import files, git, git_files, platform

MEMORY = "memory"  # The subject of a change that creates the memory, hides it or shares it.

_TEMPORARY = re.compile(r"\..+\.[0-9a-f]{8}\.tmp")  # As `files.replace` names them.
_BARRED = (errno.EACCES, errno.EPERM, errno.EROFS)


class Change(BaseModel):
    version: Literal[1] = 1
    command: str  # The command that finishes it.
    private: bool = False  # For a change of MEMORY: whether that is to be private.


def _path(root: Path, subject: str) -> str:
    if top := git_files.checkout_top(str(root)):
        repository = git.Repository(top, str(root))
        folder = repository.folder
        project = repository.prefix
    else:
        folder = platform.data("unfinished")
        project = str(root)
    return f"{folder}/memory-harness-unfinished-{files.digest(project)}-{subject}"


def note_on(root: Path, subject: str) -> Change | None:
    try:
        return Change.model_validate_json(files.read(_path(root, subject)) or b"")
    except (OSError, ValidationError):
        return None


def every(root: Path) -> list[Change]:
    folder, start = os.path.split(_path(root, ""))
    subjects = [name.removeprefix(start) for name in files.names(folder) if name.startswith(start)]
    changes = [note_on(root, subject) for subject in subjects]
    return [change for change in changes if change]


def drop(root: Path, subject: str) -> None:
    if os.path.lexists(path := _path(root, subject)):
        os.unlink(path)


@contextlib.contextmanager
def noted(root: Path, subject: str, change: Change, places: Iterable[Path] = ()) -> Iterator[None]:
    """The note stays if the block fails. It takes the place of any other on the subject.

    `places` are the folders outside the memory in which the block writes.
    """
    path = _path(root, subject)
    if began := files.changed_at(path):
        for place in (root, *places, *_memory_folders(root)):
            _remove_temporary_files(place, began)
    folder, name = os.path.split(path)
    for left in files.names(folder):
        if left.startswith(f".{name}."):
            files.remove(f"{folder}/{left}")
    try:
        files.replace(path, change.model_dump_json().encode(), durable=True)
    except OSError as error:
        if error.errno not in _BARRED:
            raise
        yield  # A sandbox may bar git's folder but not the memory, so go on without a note.
    else:
        yield
        drop(root, subject)


def _memory_folders(root: Path) -> Iterator[Path]:
    """All but state/, where hooks may be writing, and which is pruned by its own rules."""
    tops = [root / FOLDER]
    if private := private_home_at(str(root)):
        tops.append(root / private)
    for top in tops:
        for place, folders, _ in os.walk(top):
            folders[:] = [n for n in folders if n != ".git" and Path(place, n) != root / STATE]
            yield Path(place)


def _remove_temporary_files(folder: Path, since: float) -> None:
    """Remove what a run left behind when it was killed in the middle of a write."""
    for name in files.names(str(folder)):
        if _TEMPORARY.fullmatch(name) and files.changed_at(str(folder / name)) >= since:
            (folder / name).unlink(missing_ok=True)
