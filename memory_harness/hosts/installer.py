"""How a host installs itself, as commands see it. Hooks never import this."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from memory_harness import hosts
from memory_harness.system import platform

Level = Literal["ok", "warning", "fault"]

REPAIR = "Run `memory-harness doctor --fix`."
SCOPES = ("project", "local", "user")
MARK = f"{platform.DATA_UNDER_HOME}/hooks/"

# Each only reads, or adds to the memory. None runs another command or loosens a gate, except
# `config set` and `config unset`, for which a host that takes this list has a rule that asks.
HARMLESS = (
    *("boot", "status", "config", "recall", "journal", "decisions", "drill", "skill list"),
    *("checkpoint", "decide", "remember", "freeze", "task"),
)

# What each hook brings that the first release did not install.
ADDS = {
    "journal": "a second hook at session start, so that the journal takes no room from the files",
    "subagent-start": "the rules and your standing instructions for subagents",
}


def command(hook: str, host: str) -> str:
    """The installed command. Users commit it and hosts hash it, so a change costs them.

    On Windows a host gives it to PowerShell, where it has to do nothing and exit 0. `eval` hides
    what PowerShell cannot parse. Its `trap` holds for the whole line, so the first word, which
    is no command there, ends it. sh exits before that. The opening is how every release knows
    the command for ours.
    """
    run = f"""eval '[ -x "$h" ] && exec "$h" {host}'"""
    return f'h="$HOME/{MARK}{hook}"; {run}; exit 0; trap {{exit}}'


def first_command(hook: str, host: str) -> str:
    """As the first release wrote it. It does the same under sh, and fails under PowerShell."""
    return f'h="$HOME/{MARK}{hook}"; [ -x "$h" ] && exec "$h" {host}; exit 0'


def seconds(hook: str) -> int:
    """How long a host should wait for a hook. The first may run the project's check."""
    return 120 if hook == "session-start" else 20


def shared_skills(root: Path, scope: str) -> Path:
    """The folder that several hosts read, so that they do not list two copies of a skill."""
    return (Path(platform.home()) if scope == "user" else root) / ".agents/skills"


@dataclass(frozen=True)
class Plan:
    """A change that has been checked but not made, so that a refusal leaves nothing half done."""

    path: Path
    changes: bool
    apply: Callable[[], list[str]]  # Returns what else it did, for the user.
    advice: Sequence[str] = ()


@dataclass(frozen=True)
class Condition:
    """One thing that is right or wrong with an installation."""

    level: Level
    detail: str
    fix: str = ""


@dataclass(frozen=True)
class Probe:
    """One hook as the host would fire it."""

    hook: str
    event: str  # The host's name for it.
    command: str
    payload: dict[str, Any]
    complaint: str  # In a reply only if the hook had something to tell the user.


class Installer(Protocol):
    """`root` is the project, and `scope` one of SCOPES. What the host cannot do is a Fault."""

    name: str
    title: str
    instruction_files: tuple[str, ...]  # All that `instructions` may choose.
    uncommitted_scope: str  # For one project's hooks, in a file that git need not show.
    handoff_rule: str  # What would pre-approve `handoff`, on a host where we pre-approve others.

    def install(self, root: Path, scope: str, *, status_line: bool = False) -> Plan: ...

    def uninstall(self, root: Path, scope: str) -> Plan: ...

    def scopes_installed(self, root: Path) -> list[str]: ...

    def has_plugin(self, root: Path) -> bool:
        """Whether a plugin, which `uninstall` leaves alone, runs the hooks in the project."""

    def check(self, root: Path) -> list[Condition]:
        """Empty if the host is not in use here."""

    def repair(self, root: Path, scopes: Sequence[str]) -> None:
        """Complete each of the scopes that is installed."""

    def instructions(self, root: Path) -> str:
        """The file of standing instructions that the host will load in the project."""

    def skills(self, root: Path, scope: str) -> Path:
        """The folder from which the host loads skills."""

    def probes(self, root: Path, session: str) -> list[Probe]:
        """Every hook, in an order in which one session could fire them."""


def load(name: str) -> Installer:
    installer: Installer = importlib.import_module(f"{__package__}.{name}.install").INSTALLER
    return installer


def every() -> list[Installer]:
    return [load(name) for name in hosts.NAMES]
