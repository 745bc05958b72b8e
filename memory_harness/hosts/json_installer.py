"""The installer of a host that keeps a list of hooks in a JSON file for each scope."""

from __future__ import annotations

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.hosts.client import Client
from memory_harness.hosts.installer import HARMLESS, MARK, REPAIR, Condition, Plan, Probe, command
from memory_harness.hosts.json_settings import Additions, Entry, SettingsFile, Spelling
from memory_harness.system import platform


class JsonInstaller(ABC):
    name: str
    title: str
    client: Client
    additions: Additions
    instruction_files: tuple[str, ...]
    uncommitted_scope = "project"
    handoff_rule = ""
    allows_comments = False
    runs_copies_once = False
    finds_hooks_from_subfolders = False
    advice = ""  # What the user has to do before the host will run the hooks.
    cost_of_upgrade = ""  # What a change to the commands asks of the user.

    @abstractmethod
    def settings(self, root: Path) -> dict[str, Path]:
        """The settings file of each scope that the host has."""

    @abstractmethod
    def obstacles(self, root: Path, file: Path) -> Iterator[Condition]:
        """What keeps the file's hooks from working."""

    def open(self, path: Path) -> SettingsFile:
        return SettingsFile(path, self.additions, comments=self.allows_comments)

    def file(self, root: Path, scope: str) -> SettingsFile:
        paths = self.settings(root)
        if scope not in paths:
            raise Fault(f"{self.title} has no {scope} scope. Use --scope {' or '.join(paths)}.")
        return self.open(paths[scope])

    def scopes_installed(self, root: Path) -> list[str]:
        """One file serving two scopes counts once."""
        found: dict[Path, str] = {}
        for scope, path in self.settings(root).items():
            with contextlib.suppress(Fault, OSError):
                if self.open(path).installed:
                    found.setdefault(path.resolve(), scope)
        return list(found.values())

    def has_plugin(self, root: Path) -> bool:
        return False

    def install(self, root: Path, scope: str, *, status_line: bool = False) -> Plan:
        file = self.file(root, scope)
        elsewhere = [other for other in self.scopes_installed(root) if other != scope]
        if elsewhere and not self.runs_copies_once and not file.installed:
            raise Fault(
                f"The hooks are already in {elsewhere[0]} scope, and {self.title} would run both. "
                f"To move them, first run `memory-harness uninstall --host {self.name} "
                f"--scope {elsewhere[0]}`."
            )
        client, discards = self.client.examine()
        if client and discards:
            raise Fault(f"Nothing was installed: {client.detail}. {client.fix}")
        was = file.spelling
        twins = self._complete(root, scope, file)
        if status_line:
            raise Fault(f"{self.title} has no status line command. Leave out --statusline.")

        def apply() -> list[str]:
            for each in (file, *twins):
                each.save()
            return [f"Gave {twin.path} the same commands, so none fires twice." for twin in twins]

        advice = list(self._explain(scope, elsewhere))
        if file.spelling is not was and self.cost_of_upgrade:
            advice.append(self.cost_of_upgrade)
        if file.spelling is not was and self.runs_copies_once and (scope == "user" or twins):
            advice.append(
                "The commands have changed. Run `memory-harness install` in each other project "
                "that has hooks of its own, or they may fire twice there."
            )
        if client and client.level != "ok":
            advice.append(f"Warning: {client.detail}. {client.fix}")
        return Plan(file.path, file.changed, apply, advice)

    def _complete(self, root: Path, scope: str, file: SettingsFile) -> list[SettingsFile]:
        """Install in the file, unsaved. Returns the other scopes' files that have to follow it.

        A host runs two copies once only if they read the same. The committed file is the team's,
        so the others follow that one.
        """
        others = {s: self.file(root, s) for s in self.scopes_installed(root)}
        others = {s: f for s, f in others.items() if f.path.resolve() != file.path.resolve()}
        spell: Spelling = others.pop("project").spelling if "project" in others else command
        file.install(spell)
        for other in others.values():
            other.respell(spell)
        return [other for other in others.values() if other.changed]

    def _explain(self, scope: str, elsewhere: list[str]) -> Iterator[str]:
        if self.additions.rules:
            names = ", ".join(HARMLESS).replace("config", "config (not set or unset)")
            yield f"Allowed without a prompt: memory-harness {names}"
        if elsewhere and self.runs_copies_once:
            yield f"The same hooks are in {' and '.join(elsewhere)} scope, but nothing fires twice."
        if scope == "user":
            yield "The hooks act in each project where you have run `memory-harness init`."
        elif not self.finds_hooks_from_subfolders and "user" not in elsewhere:
            yield (
                f"Note: {self.title} skips project hooks when launched in a subfolder. "
                "`--scope user` avoids that."
            )
        if self.advice:
            yield self.advice

    def uninstall(self, root: Path, scope: str) -> Plan:
        file = self.file(root, scope)
        return Plan(file.path, file.installed, lambda: self.remove(file, root, scope))

    def remove(self, file: SettingsFile, root: Path, scope: str) -> list[str]:
        file.uninstall()
        file.save()
        return []

    def repair(self, root: Path, scopes: Sequence[str]) -> None:
        wanted = [scope for scope in self.scopes_installed(root) if scope in scopes]
        if not wanted or self.client.examine()[1]:
            return  # `check` says why.
        for scope in wanted:
            file = self.file(root, scope)
            for each in (file, *self._complete(root, scope, file)):
                each.save()

    def check(self, root: Path) -> list[Condition]:
        found = []
        spellings = {}
        paths = self.settings(root)
        for scope in {path.resolve(): scope for scope, path in paths.items()}.values():
            try:
                file = self.open(paths[scope])
            except (Fault, OSError) as error:
                # A broken file of a host that we were never added to is not ours to report.
                if self.name == hosts.NAMES[0] or MARK.encode() in paths[scope].read_bytes():
                    fix = "Correct the file: the host ignores it as it is."
                    found.append(Condition("fault", str(error), fix))
                continue
            if file.installed:
                spellings[scope] = file.spelling
                found += _completeness(file)
        scopes = list(spellings)
        if spellings.get("project", command) is not command:
            detail = f"the commands in {paths['project']} fail for a teammate on Windows"
            fix = f"Run `memory-harness install --host {self.name}`. {self.cost_of_upgrade}"
            found.append(Condition("warning", detail, fix.strip()))
        if len(scopes) > 1 and not self.runs_copies_once:
            detail = f"hooks in both {' and '.join(scopes)} scope fire twice"
            fix = f"Run `memory-harness uninstall --host {self.name} --scope {scopes[0]}`."
            found.append(Condition("fault", detail, fix))
        elif len(set(spellings.values())) > 1:
            detail = f"the commands in {' and '.join(scopes)} scope differ, so hooks fire twice"
            found.append(Condition("fault", detail, REPAIR))
        if scopes:
            found += self.obstacles(root, paths[scopes[0]])
            client, discards = self.client.examine()
            if client and discards:
                undo = f"`memory-harness uninstall --host {self.name} --scope {scopes[0]}`"
                client = replace(client, fix=f"{client.fix} Until then, run {undo}.")
            found += [client] if client else []
        return found

    def probes(self, root: Path, session: str) -> list[Probe]:
        common = {"cwd": str(root), "session_id": session, "prompt": "Go on."}
        return [
            Probe(
                entry.hook,
                entry.event,
                command(entry.hook, self.name),
                {**common, "hook_event_name": entry.event},
                complaint="systemMessage",
            )
            for entry in self.additions.entries
        ]


def _completeness(file: SettingsFile) -> list[Condition]:
    missing = file.missing()
    found = []
    if events := ", ".join(entry.event for entry in missing if not entry.adds):
        found.append(Condition("fault", f"{file.path} lacks {events}", REPAIR))
    for entry in file.additions.entries:
        if entry.adds and (entry in missing or not _is_placed(entry)):
            detail = f"{file.path} is from an earlier install. Reinstalling adds {entry.adds}"
            found.append(Condition("warning", detail, REPAIR))
    return found or [Condition("ok", f"{len(file.additions.entries)} hooks in {file.path}")]


def _is_placed(entry: Entry) -> bool:
    return platform.is_program(platform.data(f"hooks/{entry.hook}"))
