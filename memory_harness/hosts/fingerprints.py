"""Noticing that what a host's files say about hooks has changed, without judging the change.

A file's time will not do: hosts rewrite their settings for other reasons, and so does git.
"""

from __future__ import annotations

import json
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.common import read_settings
from memory_harness.system import files
from memory_harness.text.fastjson import table, tables


def of_host(name: str, root: str) -> dict[str, str]:
    """By path, for each file that can hold the hooks or turn them off."""
    host = installer.load(name)
    paths = [*host.paths(Path(root)).values(), *host.files_with_switches(Path(root))]
    return {str(path): of_file(str(path)) for path in paths}


def of_file(path: str) -> str:
    """Empty if the file is missing, or says nothing of the hooks."""
    said = _in_settings(path) if path.endswith(".json") else _script(path)
    return files.digest(said) if said else ""


def _script(path: str) -> bytes:
    try:
        return (files.read(path) or b"").replace(b"\r\n", b"\n")  # git may convert them.
    except (OSError, Fault):
        return b""


def _in_settings(path: str) -> str:
    """Our own hooks, and each switch with the word in its name, such as `disableAllHooks`."""
    settings = read_settings(path) or read_settings(path, comments=True)  # That way is slower.
    hooks = table(settings.pop("hooks", None))
    said = {key: value for key, value in settings.items() if "hook" in key.lower()}
    for event, items in hooks.items():
        if ours := [item for item in tables(items) if installer.MARK in str(item)]:
            said[f"hooks.{event}"] = ours
    return json.dumps(said, sort_keys=True) if said else ""
