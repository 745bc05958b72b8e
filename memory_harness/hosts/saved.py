"""What a host has saved of past sessions, for `history --hosts`. No hook loads this module."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

from memory_harness.hosts.lookup import Row
from memory_harness.hosts.transcripts import has_cue
from memory_harness.system import platform
from memory_harness.text.fastjson import load_object

NAMES = ("claude", "codex")  # Each has a `saved.py` with a `READER`.
_LONGEST_LINE = 64 * 1024 * 1024


class Whereabouts(Protocol):
    """Where the project is, and what is not part of it."""

    root: str
    roots: list[str]  # The project's folder in each worktree.
    main_checkout: str
    with_journals: set[str]  # The ids of sessions.

    def owns(self, session_id: str, launch_folder: str) -> bool: ...

    def came_with_the_clone(self, path: str) -> bool: ...


@dataclass
class SavedSession:
    id: str
    transcripts: list[str]
    parent: str = ""  # Of a fork whose copies can be told only by reading that session too.


@dataclass(slots=True)
class Heard:
    """A part of a saved conversation. The journal's `Entry` says what each kind means."""

    kind: str
    text: str
    about: str
    time: str  # In ISO 8601.
    key: str = ""  # The same in a fork's copy.
    copied_from: str = ""  # The fork's parent, if the transcript marks this as a copy.
    branch: str = ""
    folder: str = ""
    ms: int = 0  # Once `time` is cut to seconds, what that took off.


@dataclass
class Holdings:
    """What a host keeps for one project."""

    sessions: list[SavedSession] = field(default_factory=list)
    memory: list[str] = field(default_factory=list)  # The files of the host's own memory.
    notices: list[str] = field(default_factory=list)  # What was passed over, and why.


class Reader(Protocol):
    title: str

    def holdings(self, project: Whereabouts) -> Holdings: ...

    def conversation(self, session: SavedSession) -> list[Heard]:
        """Oldest first, and only what the model was really told. Raises OSError."""


def reader(host: str) -> Reader:
    found: Reader = importlib.import_module(f"{__package__}.{host}.saved").READER
    return found


def planted(folder: str) -> Holdings:
    """A repository's settings can set the variable that names a host's folder."""
    return Holdings(
        notices=[f"{folder} was not read, because it may have come with the repository."]
    )


def unreadable(path: str, error: Exception) -> str:
    return f"{path} could not be read: {getattr(error, 'strerror', None) or error}"


def rows(path: str, *cues: bytes) -> Iterator[Row]:
    """The rows that contain a cue, oldest first. It holds one at a time."""
    with open(platform.open_regular(path), "rb") as file:
        while line := file.readline(_LONGEST_LINE):
            if has_cue(line, cues) and (row := load_object(line)):
                yield row
