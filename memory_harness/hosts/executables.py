"""The hook executables in the user's data folder, which record the interpreter to run."""

from __future__ import annotations

import os
import re
import shlex
import sys

from memory_harness.system import files, package, platform

_RECORDED_VALUE = rb"(?m)^(python=|packages=).*"


def _shipped() -> dict[str, bytes]:
    """Each file as the package has it, by its name under the data folder."""
    source = package.shipped("hooks")
    scripts = {}
    for name in files.names(source):
        folder = "bin" if name == "memory-harness" else "hooks"
        scripts[f"{folder}/{name}"] = files.read(f"{source}/{name}") or b""
    return scripts


def _filled_in(script: bytes) -> bytes:
    values = {"python": sys.executable, "packages": os.path.dirname(package.FOLDER)}
    for name, value in values.items():
        line = os.fsencode(f"\n{name}={shlex.quote(value)}\n")
        script = script.replace(f"\n{name}=\n".encode(), line)
    return script


def expected() -> dict[str, bytes]:
    """Each file as this interpreter and package would place it."""
    return {name: _filled_in(script) for name, script in _shipped().items()}


def place() -> None:
    for name, content in expected().items():
        path = platform.data(name)
        if files.read(path) != content or not platform.is_program(path):
            files.replace(path, content, mode=0o755)


def are_outdated() -> bool:
    """Whether one is missing, or differs from this release's in more than the paths it records."""
    for name, script in _shipped().items():
        placed = files.read(platform.data(name)) or b""
        if re.sub(_RECORDED_VALUE, rb"\1", placed) != script:
            return True
    return False


def run_another_installation() -> bool:
    """Whether all are there, but not as this interpreter and package would place them."""
    wanted = expected()
    placed = {name: files.read(platform.data(name)) for name in wanted}
    return all(placed.values()) and placed != wanted
