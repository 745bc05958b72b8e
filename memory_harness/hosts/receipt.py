"""What a file or folder had before our first install, so that `uninstall` leaves it there."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import NamedTuple

from memory_harness.system import files, platform
from memory_harness.text.fastjson import load_object

_VERSION = 1


class Receipt(NamedTuple):
    existed: bool = False
    blank: str | None = None  # The file's text, if that was nothing but white space.
    rules: tuple[str, ...] = ()  # The user's own copies of our rules, each after its list's name.
    empty: tuple[str, ...] = ()  # The places of the lists and objects that were there, but empty.


def _path(settings: Path) -> str:
    return platform.data(f"receipts/{files.digest(os.path.realpath(settings))}.json")


def load(settings: Path) -> Receipt:
    """There is none if the hooks were installed on another machine. Then all that fits is ours."""
    stored = load_object(files.read(_path(settings)) or b"")
    if not stored or stored.get("version") != _VERSION:
        return Receipt()
    blank = stored.get("blank")
    return Receipt(
        existed=stored.get("existed") is True,
        blank=blank if isinstance(blank, str) else None,
        rules=_names(stored.get("rules")),
        empty=_names(stored.get("empty")),
    )


def _names(stored: object) -> tuple[str, ...]:
    """The items of a list, or the keys of an object."""
    if not isinstance(stored, list | dict):
        return ()
    return tuple(name for name in stored if isinstance(name, str))


def save(settings: Path, receipt: Receipt) -> None:
    files.replace(_path(settings), json.dumps({"version": _VERSION, **receipt._asdict()}).encode())


def drop(settings: Path) -> None:
    Path(_path(settings)).unlink(missing_ok=True)
