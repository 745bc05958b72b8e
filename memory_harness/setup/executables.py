"""Placing the hook executables, with this interpreter recorded, in the user's data folder."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path

from memory_harness.system import files, package, platform


def expected() -> dict[str, bytes]:
    """Each file's content, by its name under the data folder."""
    python = shlex.quote(sys.executable)
    packages = shlex.quote(os.path.dirname(package.FOLDER))
    contents = {}
    for source in Path(package.shipped("hooks")).iterdir():
        script = source.read_text()
        script = script.replace("\npython=\n", f"\npython={python}\n")
        script = script.replace("\npackages=\n", f"\npackages={packages}\n")
        folder = "bin" if source.name == "memory-harness" else "hooks"
        contents[f"{folder}/{source.name}"] = os.fsencode(script)
    return contents


def place() -> None:
    for name, content in expected().items():
        path = platform.data(name)
        if files.read(path) != content or not platform.is_program(path):
            files.replace(path, content, mode=0o755)
