"""Claude Code's settings entries."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memory_harness.hosts import receipt as receipts
from memory_harness.hosts.claude import obstacles, plugin, statusline
from memory_harness.hosts.claude.adapter import EDIT_TOOLS, EVENTS
from memory_harness.hosts.claude.harmless import HARMLESS, HARMLESS_ALONE
from memory_harness.hosts.claude.window import managed_files, user_folder
from memory_harness.hosts.client import Client, Shortfall
from memory_harness.hosts.condition import Condition
from memory_harness.hosts.installer import (
    Installer,
    Plan,
    all_but,
    seconds,
)
from memory_harness.hosts.json_settings import Handler, JsonAdditions, SettingsFile

_MATCHERS = {"pre-tool": "|".join(EDIT_TOOLS), "pre-call": all_but(EDIT_TOOLS)}
_HANDLERS = [
    # Without a timeout of its own, SessionEnd is killed after 1.5 s.
    Handler(event, hook, {"timeout": seconds(hook)}, _MATCHERS.get(hook, ""))
    # A turn that ends in an API error is cut off just as one that the user interrupts.
    for hook, event in (*EVENTS.items(), ("interrupt", "StopFailure"))
]
_RULES: dict[tuple[str, ...], list[str]] = {
    ("permissions", "allow"): [
        *(f"Bash(memory-harness {name}:*)" for name in HARMLESS),
        *(f"Bash(memory-harness {line})" for line in HARMLESS_ALONE),
    ],
    # The wildcards catch a full path and `python -m`, even where all of Bash is allowed.
    ("permissions", "ask"): [
        # No rule matches the words anywhere in a line, as a decision's text may contain them.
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
        *(
            f"Bash(*{program} rule {words}*)"
            for program in ("memory-harness", "memory_harness")
            for words in ("drop", "-- drop", "*--replaces", "*--user")
        ),
    ],
}
_PLUGIN_STAYS = (
    f"The plugin still runs the hooks. `claude plugin uninstall {plugin.NAME}` ends that."
)
_HIDES_STATUS_LINES = "Committed, it hides teammates' own status lines; `--scope user` would not."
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


class _Settings(SettingsFile):
    """Claude Code's settings may have our segment of the status line as well as the hooks."""

    def install(self) -> list[str]:
        statusline.respell(self)
        return super().install()

    def uninstall(self) -> list[str]:
        statusline.remove(self)
        return super().uninstall()


class ClaudeInstaller(Installer):
    name = "claude"
    title = "Claude Code"
    client = Client(name, title, _SHORTFALLS, newest_tested=(2, 1, 358))
    additions: JsonAdditions = JsonAdditions(name, _HANDLERS, _RULES)
    # CLAUDE.local.md is in the first rank too, but one person's file decides nothing for a team.
    instruction_files = (("CLAUDE.md", ".claude/CLAUDE.md"), ("AGENTS.md",))
    follows_imports = True
    reasons_to_skip = (
        "an untrusted folder, a launch in a subfolder, or hooks turned off in managed settings"
    )
    handoff_rule = "Bash(memory-harness handoff:*)"
    uncommitted_scope = "local"

    def paths(self, root: Path) -> dict[str, Path]:
        return {
            "project": root / ".claude/settings.json",
            "local": root / ".claude/settings.local.json",
            "user": Path(user_folder()) / "settings.json",
        }

    def _strongest_first(self, root: Path) -> list[Path]:
        return [self.path(root, scope) for scope in statusline.STRONGEST_FIRST]

    def open(self, path: Path) -> SettingsFile:
        return _Settings(path, self.additions)

    def skills(self, root: Path, scope: str) -> Path:
        return self.path(root, scope).parent / "skills"

    def has_plugin(self, root: Path) -> bool:
        return bool(plugin.enabled_in(self._strongest_first(root)))

    def serves_by_plugin(self, root: Path) -> bool:
        return self.has_plugin(root) or plugin.is_asked_for(self.path(root, "project"))

    def advice(self, scope: str, elsewhere: list[str]) -> Iterator[str]:
        names = ", ".join(HARMLESS).replace("config", "config (not set or unset)")
        names = names.replace("rule add", "rule add (not --replaces or --user)")
        names = names.replace("history --no-hosts", "history (not --hosts)")
        yield f"Allowed without a prompt: memory-harness {names}"
        yield from super().advice(scope, elsewhere)

    def obstacles(self, root: Path, scopes: list[str]) -> Iterator[Condition]:
        yield from obstacles.to_hooks(self._strongest_first(root))

    def files_with_switches(self, root: Path) -> list[Path]:
        return list(map(Path, managed_files()))

    def install(self, root: Path, scope: str, *, status_line: bool = False) -> Plan:
        hooks = super().install(root, scope)
        if not status_line:
            return hooks
        self._with_segment(root, scope)  # If this fails, it does so before anything is written.

        def apply() -> list[str]:
            done = hooks.apply()
            file = self._with_segment(root, scope)  # It may be the file that was just saved.
            file.save()
            done.append(f"The status line segment is in {file.path}")
            if file.path == self.path(root, "project"):
                done.append(_HIDES_STATUS_LINES)
            return done

        return hooks._replace(apply=apply)

    def _with_segment(self, root: Path, scope: str) -> SettingsFile:
        files = {name: self.open(self.path(root, name)) for name in statusline.STRONGEST_FIRST}
        return statusline.add(files, scope)

    def uninstall(self, root: Path, scope: str) -> Plan:
        plan = super().uninstall(root, scope)
        return plan._replace(advice=[_PLUGIN_STAYS]) if self.has_plugin(root) else plan

    def tidy_up(self, root: Path, scope: str) -> None:
        if scope == "project":
            # A personal status line is wrapped in the local file, even by a project install.
            local = self.open(self.path(root, "local"))
            if not local.installed and statusline.remove(local):
                local.save()
            if not local.installed:
                receipts.drop(local.path)
        super().tidy_up(root, scope)


INSTALLER = ClaudeInstaller()
