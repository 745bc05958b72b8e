"""`doctor`'s checks of the files that give a host the hooks, and of its client on PATH."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.hosts.client import Standing
from memory_harness.hosts.condition import REPAIR, Condition
from memory_harness.hosts.installer import MARK, HookFile, Installer
from memory_harness.system import files


class SetUp(NamedTuple):
    host: Installer
    conditions: list[Condition]  # Empty if the host is not in use here.
    on_path: Standing | None = None


def examine(host: Installer, root: Path) -> SetUp:
    installed, conditions = _open_files(host, root)
    has_plugin = host.has_plugin(root)
    if not (installed or has_plugin):
        return SetUp(host, conditions)
    scopes = list(installed)
    if has_plugin and installed:
        conditions.append(Condition("ok", "the plugin is enabled too; its hooks pair with these"))
    elif has_plugin:
        conditions.append(Condition("ok", "the plugin is enabled, and provides the hooks"))
    conditions += _copies(host, installed)
    conditions += host.obstacles(root, scopes)
    on_path = host.client.examine()
    if on_path:
        conditions.append(_of_client(host, on_path, scopes))
    return SetUp(host, conditions, on_path)


def _open_files(host: Installer, root: Path) -> tuple[dict[str, HookFile], list[Condition]]:
    """By scope, the files that have our hooks; and the condition of those, and of broken ones."""
    installed = {}
    conditions = []
    paths = host.paths(root)
    one_scope_for_each_file = {os.path.realpath(path): scope for scope, path in paths.items()}
    for scope in one_scope_for_each_file.values():
        try:
            file = host.open(paths[scope])
        except (Fault, OSError) as error:
            # A broken file of a host that we were never added to is not ours to report.
            if host.name == hosts.NAMES[0] or _mentions_our_hooks(paths[scope]):
                fix = "Correct the file: the host ignores it as it is."
                conditions.append(Condition("fault", str(error), fix))
            continue
        if file.installed:
            installed[scope] = file
            conditions.append(_of_file(host, file))
    return installed, conditions


def _mentions_our_hooks(path: Path) -> bool:
    try:
        return MARK.encode() in (files.read(str(path)) or b"")
    except (Fault, OSError):
        return False


def _of_file(host: Installer, file: HookFile) -> Condition:
    condition = file.condition()
    if host.cost_of_upgrade and file.has_old_commands:
        return condition._replace(fix=f"{condition.fix} {host.cost_of_upgrade}")
    return condition


def _copies(host: Installer, installed: dict[str, HookFile]) -> Iterator[Condition]:
    scopes = list(installed)
    named = " and ".join(scopes)
    old = [file for file in installed.values() if file.has_old_commands]
    if len(scopes) > 1 and not host.runs_copies_once:
        fix = f"Run {host.uninstall_command(scopes[0])}."
        yield Condition("fault", f"hooks in both {named} scope fire twice", fix)
    elif old and len(old) < len(scopes):
        detail = f"the commands in {named} scope differ, so hooks fire twice"
        yield Condition("fault", detail, REPAIR)


def _of_client(host: Installer, on_path: Standing, scopes: list[str]) -> Condition:
    condition = on_path.condition
    if on_path.discards_settings and scopes:
        fix = f"{condition.fix} Until then, run {host.uninstall_command(scopes[0])}."
        return condition._replace(fix=fix)
    return condition
