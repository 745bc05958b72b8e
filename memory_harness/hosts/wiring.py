"""What `install` and `doctor` need to know about a host. Hooks never import this."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memory_harness.system import platform

SCOPES = ("project", "local", "user")
MARK = f"{platform.DATA_UNDER_HOME}/hooks/"

# Each only reads, or adds to the memory. None runs another command or loosens a gate.
HARMLESS = (
    *("boot", "status", "config", "recall", "drill", "skill list"),
    *("checkpoint", "decide", "remember", "task"),
)


def command(hook: str, host: str) -> str:
    """The installed command. Users commit it and hosts hash it, so it never changes."""
    return f'h="$HOME/{MARK}{hook}"; [ -x "$h" ] && exec "$h" {host}; exit 0'


def seconds(hook: str) -> int:
    """How long a host should wait for a hook. The first may run the project's check."""
    return 120 if hook == "session-start" else 20


def shared_skills(root: Path, scope: str) -> Path:
    """The folder that several hosts read, so that they do not list two copies of a skill."""
    return (Path.home() if scope == "user" else root) / ".agents/skills"


@dataclass(frozen=True)
class Entry:
    event: str
    hook: str
    options: Mapping[str, Any]
    matcher: str = ""


@dataclass(frozen=True)
class Wiring:
    name: str
    title: str
    entries: Sequence[Entry]
    settings: Callable[[Path], dict[str, Path]]
    """The settings file of each scope that the host has, given the project."""
    instructions: Callable[[Path], str]
    """The file of standing instructions that the host will load in the project."""
    obstacles: Callable[[Path, Path], list[tuple[str, str]]]
    """Given the project and a settings file: what keeps its hooks from running, with the fix."""
    skills: Callable[[Path, str], Path]
    """The folder of skills, given the project and a scope."""
    rules: Mapping[tuple[str, ...], Sequence[str]] = field(default_factory=dict)
    """Strings to add to lists in the settings, by the list's place."""
    status_line: str = ""
    """The settings key of the status line, if the host has one."""
    allows_comments: bool = False
    runs_copies_once: bool = False
    finds_hooks_from_subfolders: bool = False
    advice: str = ""
    """What the user has to do before the host will run the hooks."""


def load(name: str) -> Wiring:
    wiring: Wiring = importlib.import_module(f"{__package__}.{name}.wiring").WIRING
    return wiring
