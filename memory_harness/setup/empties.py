"""The files and folders that were empty before `install` wrote in them.

`uninstall` removes whatever it leaves empty. These were the user's, so they are put back.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from memory_harness.hosts import receipt as receipts
from memory_harness.hosts.installer import Installer
from memory_harness.hosts.receipt import Receipt
from memory_harness.memory.footprint import ATTRIBUTES
from memory_harness.setup import merge_setup, private
from memory_harness.system import files, git_files, platform


def places(host: Installer, root: Path, scope: str) -> Iterator[Path]:
    """What `uninstall` would remove if it were empty."""
    home = Path(platform.home())
    for inner in (host.path(root, scope).parent, host.skills(root, scope)):
        for folder in (inner, *inner.parents):
            if root.is_relative_to(folder) or home.is_relative_to(folder):
                break
            yield folder
    yield root / ATTRIBUTES
    yield merge_setup.users_settings()
    if git_files.checkout_top(str(root)):
        info = Path(private.repository_at(root).common_folder(), "info")
        yield from (info, info / "attributes")


def _is_empty(path: Path) -> bool:
    if path.is_dir():
        return not files.names(str(path))
    return path.is_file() and not path.stat().st_size


def note(paths: Iterable[Path]) -> None:
    for path in filter(_is_empty, paths):
        receipts.save(path, Receipt(existed=True, blank=None if path.is_dir() else ""))


def put_back(paths: Iterable[Path]) -> None:
    for path in paths:
        receipt = receipts.load(path)
        if not receipt.existed:
            continue
        if not os.path.lexists(path):
            if receipt.blank is None:
                path.mkdir(parents=True)
            else:
                files.replace(str(path), b"")
        if _is_empty(path):  # Otherwise another host may still be using it.
            receipts.drop(path)
