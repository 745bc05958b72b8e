"""Claude Code's settings entries."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from memory_harness.hosts.claude import obstacles, plugin, statusline
from memory_harness.hosts.claude.adapter import EDIT_TOOLS, EVENTS
from memory_harness.hosts.claude.window import user_folder
from memory_harness.hosts.client import Client, Shortfall
from memory_harness.hosts.installer import ADDS, HARMLESS, Condition, Installer, Plan, seconds
from memory_harness.hosts.json_installer import JsonInstaller
from memory_harness.hosts.json_settings import Additions, Entry, SettingsFile

_ENTRIES = [
    # Without a timeout of its own, SessionEnd is killed after 1.5 s.
    Entry(
        event,
        hook,
        {"timeout": seconds(hook)},
        "|".join(EDIT_TOOLS) if hook == "pre-tool" else "",
        ADDS.get(hook, ""),
    )
    # A turn that ends in an API error is cut off just as one that the user interrupts.
    for hook, event in (*EVENTS.items(), ("interrupt", "StopFailure"))
]
_RULES: dict[tuple[str, ...], list[str]] = {
    ("permissions", "allow"): [f"Bash(memory-harness {name}:*)" for name in HARMLESS],
    # The wildcards catch a full path and `python -m`, even where all of Bash is allowed.
    ("permissions", "ask"): [
        # Not every line with the words: a decision's text may have them in mid-sentence.
        "Bash(memory-harness trust*)",
        "Bash(*/memory-harness trust*)",
        "Bash(*memory-harness trust)",
        "Bash(*memory-harness trust -*)",
        "Bash(*sh -*c *memory-harness trust*)",
        "Bash(*memory_harness trust*)",
        "Bash(*memory-harness remember*--user*)",  # It reaches every other project.
        # `set` and `unset` can loosen a gate. These outrank the rule that allows `config`.
        "Bash(*memory-harness config*set*)",
        "Bash(*memory_harness config*set*)",
    ],
}
_RETIRED: dict[tuple[str, ...], list[str]] = {
    ("permissions", "ask"): ["Bash(*memory-harness trust*)"]
}
_STANDS_DOWN = "the plugin is enabled too, and leaves the hooks to the settings, so each runs once"
_PLUGIN_STAYS = (
    f"The plugin still runs the hooks. `claude plugin uninstall {plugin.NAME}` ends that."
)
_SHORTFALLS = (
    Shortfall(
        (2, 1, 101),
        "ignores the whole of a settings file that has these hooks, your own deny rules included",
        discards_settings=True,
    ),
    # PostToolBatch came after 2.1.112, and 2.1.150 has it.
    Shortfall((2, 1, 150), "may give the bundle only: no checkpoint request and no stop gate"),
    Shortfall((2, 1, 163), "drops a refusal to stop, so there is no stop gate"),
)


class ClaudeInstaller(JsonInstaller):
    name = "claude"
    title = "Claude Code"
    client = Client(name, title, _SHORTFALLS)
    additions = Additions(name, _ENTRIES, _RULES, _RETIRED)
    instruction_files: tuple[str, ...] = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
    handoff_rule = "Bash(memory-harness handoff:*)"
    uncommitted_scope = "local"
    runs_copies_once = True

    def settings(self, root: Path) -> dict[str, Path]:
        return {
            "project": root / ".claude/settings.json",
            "local": root / ".claude/settings.local.json",
            "user": Path(user_folder()) / "settings.json",
        }

    def instructions(self, root: Path) -> str:
        """Never a new CLAUDE.md beside an AGENTS.md: it would hide that from the whole team."""
        new = "CLAUDE.md" if obstacles.hiding_agents_file(root) else "AGENTS.md"
        return next((n for n in self.instruction_files if (root / n).exists()), new)

    def _strongest_first(self, root: Path) -> list[Path]:
        return [self.settings(root)[scope] for scope in ("local", "project", "user")]

    def obstacles(self, root: Path, file: Path) -> Iterator[Condition]:
        yield from obstacles.to_hooks(self._strongest_first(root))
        yield from obstacles.to_protocol(root)

    def check(self, root: Path) -> list[Condition]:
        found = super().check(root)
        if not (path := plugin.enabled_in(self._strongest_first(root))):
            return found
        if self.scopes_installed(root):
            return [*found, Condition("ok", _STANDS_DOWN)]
        client, _ = self.client.examine()
        found.append(Condition("ok", f"the plugin runs the hooks; it is enabled in {path}"))
        return [*found, *self.obstacles(root, path), *filter(None, [client])]

    def has_plugin(self, root: Path) -> bool:
        return bool(plugin.enabled_in(self._strongest_first(root)))

    def uninstall(self, root: Path, scope: str) -> Plan:
        return replace(
            super().uninstall(root, scope), advice=[_PLUGIN_STAYS] * self.has_plugin(root)
        )

    def skills(self, root: Path, scope: str) -> Path:
        return self.settings(root)[scope].parent / "skills"

    def install(self, root: Path, scope: str, *, status_line: bool = False) -> Plan:
        hooks = super().install(root, scope)
        if not status_line:
            return hooks

        def with_segment() -> SettingsFile:
            return statusline.add(lambda name: self.file(root, name), scope)

        def apply() -> list[str]:
            hooks.apply()
            file = with_segment()  # Read again: it may be the file that was just saved.
            file.save()
            said = [f"The status line segment is in {file.path}"]
            if file.path == self.settings(root)["project"]:
                said += [
                    "Committed, it hides teammates' own status lines; `--scope user` would not."
                ]
            return said

        with_segment()  # So that it fails before anything is written.
        return replace(hooks, apply=apply)

    def remove(self, file: SettingsFile, root: Path, scope: str) -> list[str]:
        statusline.remove(file)
        said = super().remove(file, root, scope)
        if scope == "project":
            # A personal status line is wrapped in the local file, even by a project install.
            local = self.file(root, "local")
            if not local.installed and statusline.remove(local):
                local.save()
        return said


INSTALLER: Installer = ClaudeInstaller()
