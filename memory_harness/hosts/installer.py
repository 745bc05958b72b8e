"""How a host gets the hooks, keeps them up to date and loses them again.

A host's own `install.py` says where its files are, what goes into them, and what could keep the
hooks from running. `json_settings.py` and `script_file.py` edit the two kinds of file, and
`doctor/settings_checkup.py` checks them.
"""

from __future__ import annotations

import contextlib
import importlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.hosts import receipt as receipts
from memory_harness.hosts.client import Client
from memory_harness.hosts.condition import Condition
from memory_harness.system import platform

SCOPES = ("project", "local", "user")
MARK = f"{platform.DATA_UNDER_HOME}/hooks/"
OPENING = f'h="$HOME/{MARK}'  # A command that begins like this is ours, whatever follows.

# A host's files of standing instructions. It reads all files of the first rank that has any.
Ranks = Sequence[Sequence[str]]


def command(hook: str, host: str) -> str:
    """The installed command. Users commit it and hosts hash it, so a change costs them.

    On Windows a host gives it to PowerShell, where it has to do nothing and exit 0. `eval` hides
    what PowerShell cannot parse. PowerShell's `trap` applies to the whole line, so the line ends
    at its first word, which is no command there. sh exits before it reaches the `trap`.
    """
    run = f"""eval '[ -x "$h" ] && exec "$h" {host}'"""
    return f'{OPENING}{hook}"; {run}; exit 0; trap {{exit}}'


def seconds(hook: str) -> int:
    """How long a host should wait for a hook. A session's start may run the project's check."""
    return 120 if hook == "session-start" else 20


def all_but(tools: Sequence[str]) -> str:
    """A matcher for every other tool, on a host whose regular expressions can look ahead."""
    return f"^(?!({'|'.join(tools)})$).*"


class Plan(NamedTuple):
    """A change that has been checked but not made, so that a refusal leaves nothing half done."""

    path: Path
    changes: bool
    apply: Callable[[], list[str]]  # Returns what else it did, for the user.
    advice: Sequence[str] = ()


class Probe(NamedTuple):
    """One hook as the host would fire it."""

    hook: str
    event: str  # The host's name for it.
    command: str
    payload: dict[str, Any]
    complaint: str  # A reply contains this only if the hook had something to tell the user.


class HookFile(Protocol):
    """The file in which a host finds the hooks of one scope. Only `save` writes to it."""

    path: Path

    @property
    def installed(self) -> bool: ...

    @property
    def is_outdated(self) -> bool:
        """Whether it has our hooks, but not the ones that this release would put there."""

    @property
    def has_old_commands(self) -> bool:
        """Whether a host would take its hooks for others than this release's, and run both."""

    @property
    def changed(self) -> bool: ...

    def install(self) -> list[str]:
        """Add the hooks, in place of any old ones. Returns advice for the user."""

    def uninstall(self) -> list[str]:
        """Take out all that is ours. Returns advice for the user."""

    def save(self) -> None: ...

    def condition(self) -> Condition: ...


class Additions(Protocol):
    """What we add to a host: entries in its settings, or a script for it to load."""

    @property
    def events(self) -> list[tuple[str, str]]:
        """Each hook with the host's name for its event, in the order of a session."""

    def open(self, path: Path) -> HookFile: ...


class Installer(ABC):
    """`root` is the project, and `scope` one of SCOPES. What the host cannot do is a Fault."""

    name: str
    title: str
    client: Client
    additions: Additions
    instruction_files: Ranks
    follows_imports = False  # Whether `@FILE` in one of those brings that file in.
    new_instruction_file = "AGENTS.md"
    uncommitted_scope = "project"  # For one project's hooks, in a file that git need not show.
    handoff_rule = ""  # What would pre-approve `handoff`, on a host where we pre-approve others.
    runs_copies_once = True  # A hook that is the same in two scopes fires only once.
    folders_made = 1  # How many of the folders around its file an install may have created.
    limit_of_project_scope = (
        "Note: {title} skips project hooks when launched in a subfolder. "
        "`--scope user` avoids that."
    )
    before_first_use = ""  # What the user has to do before the host will run the hooks.
    reasons_to_skip: str  # What most often keeps the host from the hooks, as a list in words.
    cost_of_upgrade = ""  # What a change to the commands asks of the user.

    @abstractmethod
    def paths(self, root: Path) -> dict[str, Path]:
        """The file for the hooks, in each scope that the host has."""

    def obstacles(self, root: Path, scopes: list[str]) -> Iterable[Condition]:
        """What keeps the host from running the hooks, which are installed in these scopes.

        Copies of a host's settings logic go wrong, so `doctor` goes by whether a hook has fired.
        What is checked here needs a test on the real client, and is a fault only if no other
        setting can overrule it. A flag for one run does not count.
        """
        return ()

    def files_with_switches(self, root: Path) -> Iterable[Path]:
        """Settings outside `paths` that may turn hooks off. `doctor` only notices their changes."""
        return ()

    def advice(self, scope: str, elsewhere: list[str]) -> Iterator[str]:
        """What the user should know after an install. `elsewhere` are the other scopes in use."""
        if elsewhere and self.runs_copies_once:
            yield f"The same hooks are in {' and '.join(elsewhere)} scope, but nothing fires twice."
        if scope == "user":
            yield "The hooks act in each project where you have run `memory-harness init`."
        elif "user" not in elsewhere and self.limit_of_project_scope:
            yield self.limit_of_project_scope.format(title=self.title)
        if self.before_first_use:
            yield self.before_first_use

    def instruction_ranks(self, root: Path) -> Ranks:
        """`instruction_files`, with any that the host's settings add for the project."""
        return self.instruction_files

    def skills(self, root: Path, scope: str) -> Path:
        """The folder from which the host loads skills. Most share one, so none lists two copies."""
        top = Path(platform.home()) if scope == "user" else root
        return top / ".agents/skills"

    def has_plugin(self, root: Path) -> bool:
        """Whether a plugin, which `uninstall` leaves alone, runs the hooks in the project."""
        return False

    def serves_by_plugin(self, root: Path) -> bool:
        """Like `has_plugin`, but also if only teammates have it, by the project's settings."""
        return self.has_plugin(root)

    def tidy_up(self, root: Path, scope: str) -> None:
        """After an uninstall, remove what else the install left: the folders that are now empty."""
        with contextlib.suppress(OSError):  # It comes at the first folder that is not empty.
            for folder in self.path(root, scope).parents[: self.folders_made]:
                if folder in (root, Path(platform.home())):
                    break
                folder.rmdir()

    def open(self, path: Path) -> HookFile:
        return self.additions.open(path)

    def path(self, root: Path, scope: str) -> Path:
        paths = self.paths(root)
        if scope not in paths:
            raise Fault(f"{self.title} has no {scope} scope. Use --scope {' or '.join(paths)}.")
        return paths[scope]

    def file(self, root: Path, scope: str) -> HookFile:
        return self.open(self.path(root, scope))

    def installed_files(self, root: Path) -> dict[str, HookFile]:
        """By scope, the files that have our hooks. One that serves two scopes counts once."""
        found: dict[str, HookFile] = {}
        for scope, path in self.paths(root).items():
            if any(
                os.path.realpath(path) == os.path.realpath(file.path) for file in found.values()
            ):
                continue
            with contextlib.suppress(Fault, OSError):  # `doctor` reports a broken file.
                file = self.open(path)
                if file.installed:
                    found[scope] = file
        return found

    def scopes_installed(self, root: Path) -> list[str]:
        return list(self.installed_files(root))

    def typed(self, verb: str, scope: str | None) -> str:
        """What the user types to install or uninstall this host's hooks."""
        words = f"memory-harness {verb}"
        if self.name != hosts.NAMES[0]:
            words += f" --host {self.name}"
        if scope:
            words += f" --scope {scope}"
        return words

    def install(self, root: Path, scope: str, *, status_line: bool = False) -> Plan:
        file = self.file(root, scope)
        others = self.installed_files(root)
        others.pop(scope, None)
        if status_line:
            raise Fault(f"{self.title} has no status line command. Leave out --statusline.")
        if others and not self.runs_copies_once and not file.installed:
            first = next(iter(others))
            raise Fault(
                f"The hooks are already in {first} scope, and {self.title} would run both. "
                f"To move them, first run {self.uninstall_command(first)}."
            )
        standing = self.client.examine()
        if standing and standing.discards_settings:
            client = standing.condition
            raise Fault(f"Nothing was installed: {client.detail}. {client.fix}")

        had_old_commands = file.has_old_commands
        advice = file.install()
        followers = self._renew_personal_copies(file, others)
        advice += self._advice_on_scopes(scope, others)
        if had_old_commands and self.cost_of_upgrade:
            advice.append(self.cost_of_upgrade)
        changes_users_commands = "user" in followers or (scope == "user" and had_old_commands)
        if changes_users_commands and self.runs_copies_once:
            advice.append(
                "The commands have changed. Run `memory-harness install` in each other project "
                "that has hooks of its own, or they may fire twice there."
            )
        if standing and standing.condition.level != "ok":
            advice.append(f"Warning: {standing.condition.detail}. {standing.condition.fix}")

        def apply() -> list[str]:
            file.save()
            done = []
            for follower in followers.values():
                follower.save()
                done.append(f"Gave {follower.path} the same commands, so none fires twice.")
            return done

        return Plan(file.path, file.changed, apply, advice)

    def _renew_personal_copies(
        self, file: HookFile, others: dict[str, HookFile]
    ) -> dict[str, HookFile]:
        """Replace old commands in the user's other scopes, unsaved. Returns the changed files.

        A host runs two copies of a hook once only if they read the same. The committed file is
        the team's, so only an install in its own scope changes it.
        """
        renewed = {}
        for scope, other in others.items():
            is_another_file = os.path.realpath(other.path) != os.path.realpath(file.path)
            if scope != "project" and is_another_file and other.has_old_commands:
                other.install()
                renewed[scope] = other
        return renewed

    def _advice_on_scopes(self, scope: str, others: dict[str, HookFile]) -> Iterator[str]:
        elsewhere = list(others)
        if "project" in others and others["project"].has_old_commands:
            elsewhere.remove("project")
            yield (
                f"Warning: the commands in {others['project'].path} are out of date, so hooks fire "
                f"twice here until you run `{self.typed('install', 'project')}`."
            )
        yield from self.advice(scope, elsewhere)

    def uninstall(self, root: Path, scope: str) -> Plan:
        file = self.file(root, scope)
        was_installed = file.installed
        advice = file.uninstall()

        def apply() -> list[str]:
            file.save()
            self.tidy_up(root, scope)
            receipts.drop(file.path)
            return []

        return Plan(file.path, was_installed and not file.installed, apply, advice)

    def uninstall_command(self, scope: str) -> str:
        return f"`memory-harness uninstall --host {self.name} --scope {scope}`"

    def repair(self, root: Path, scopes: Sequence[str]) -> None:
        """Bring the hooks up to date in those of the scopes that have them."""
        chosen = [file for scope, file in self.installed_files(root).items() if scope in scopes]
        if not chosen:
            return
        standing = self.client.examine()
        if standing and standing.discards_settings:
            return  # `doctor` says why.
        for file in chosen:
            file.install()
            file.save()

    def probes(self, root: Path, session: str) -> list[Probe]:
        """Every hook, in an order in which one session could fire them."""
        probes = []
        for hook, event in self.additions.events:
            payload = {
                "cwd": str(root),
                "session_id": session,
                "prompt": "Go on.",
                "hook_event_name": event,
            }
            probes.append(Probe(hook, event, command(hook, self.name), payload, "systemMessage"))
        return probes


def load(name: str) -> Installer:
    installer: Installer = importlib.import_module(f"{__package__}.{name}.install").INSTALLER
    return installer


def every() -> list[Installer]:
    return [load(name) for name in hosts.NAMES]
