"""Firing the installed hooks in a scratch repository, with no client and no key."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path
from typing import Any

from memory_harness.errors import Fault
from memory_harness.system import programs


def fire(command: str, payload: dict[str, Any], folder: Path, home: str) -> str:
    """A hook's output, when run as by a client launched from the desktop."""
    try:
        done = subprocess.run(
            [*programs.SHELL, command],
            input=json.dumps(payload).encode(),
            cwd=folder,
            env={"HOME": home, "PATH": programs.DESKTOP_PATH},
            capture_output=True,
            timeout=20,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Fault("it gave no answer in 20 s") from None
    if done.returncode:
        raise Fault(f"it exited with status {done.returncode}")
    return done.stdout.decode("utf-8", "replace").strip()


def git(folder: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid")
    environment = {"PATH": programs.search_path(), "HOME": str(folder)}
    try:
        subprocess.run(
            ["git", *identity, *arguments],
            cwd=folder,
            env=environment,
            capture_output=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError) as error:
        raise Fault(f"git could not make a scratch repository ({error}). Install git.") from None
