"""The steps of `uninstall`. Each yields what to tell the user, as it happens."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.installer import Installer, Plan
from memory_harness.memory.footprint import DRIVER
from memory_harness.project.locations import private_home_at
from memory_harness.setup import host_change, merge_setup, protocol, skills, unfinished
from memory_harness.system import git


def uninstall(host: Installer, root: Path, scope: str | None, *, dry_run: bool) -> Iterator[str]:
    privately = bool(private_home_at(str(root)))
    change = unfinished.Change(command=host_change.command("uninstall", host, scope))
    scope = scope or (host.uncommitted_scope if privately else "project")
    plan = host.uninstall(root, scope)
    subject = host_change.subject(host, scope)
    if plan.advice and not plan.changes and not unfinished.of(root, subject):
        yield from plan.advice  # The hooks stay, and so does all that they use.
        return
    has_protocol = not privately and scope != "local"
    if dry_run:
        start = "Would remove the hooks from" if plan.changes else "No hooks of ours are in"
        yield f"{start} {plan.path}"
        yield from plan.advice
        if has_protocol:
            yield from protocol.withdraw(root, host, scope, dry_run=True)
    else:
        has_hooks = plan.changes or unfinished.of(root, subject) is not None
        with unfinished.noted(root, subject, change, host_change.places(host, root, scope, plan)):
            if has_hooks:
                yield from _remove_hooks(host, root, scope, plan)
            else:
                yield f"No hooks of ours are in {plan.path}"
            yield from plan.advice
            if has_protocol:
                yield from protocol.withdraw(root, host, scope, dry_run=False)
            if not _needs_driver(root, scope):
                yield from _remove_driver(root, scope)
            if not _scopes_left(root):
                tracked = scope == "project" and not privately
                config = protocol.settings(root)
                yield from merge_setup.remove_attributes(str(root), config, tracked=tracked)
    yield from _still_installed(host, root, scope)


def _remove_hooks(host: Installer, root: Path, scope: str, plan: Plan) -> Iterator[str]:
    for kept in skills.withdraw(host, root, scope):
        yield f"Kept {kept}, which has been edited."
    yield from plan.apply()
    yield f"Removed the hooks from {plan.path}"
    yield "The memory files stay."


def _scopes_left(root: Path) -> set[str]:
    left = {name for other in installer.every() for name in other.scopes_installed(root)}
    left |= {"project" for other in installer.every() if other.has_plugin(root)}
    return left


def _needs_driver(root: Path, scope: str) -> bool:
    """Whether an installation is left that uses the git settings of this scope."""
    return bool(_scopes_left(root) & ({"user"} if scope == "user" else {"project", "local"}))


def _remove_driver(root: Path, scope: str) -> Iterator[str]:
    yield from merge_setup.undefine(str(root), scope)
    where = "--global" if scope == "user" else "--local"
    try:
        stays = git.Repository(str(root), str(root)).run("config", where, f"merge.{DRIVER}.driver")
    except Fault:
        return  # A missing git must not keep anyone from uninstalling.
    if stays:
        raise Fault(
            "The merge driver stays, as git's settings cannot be written. Check their permissions "
            "and the free space, then uninstall again."
        )


def _still_installed(host: Installer, root: Path, scope: str) -> Iterator[str]:
    for name in host.scopes_installed(root):
        if name != scope:
            yield f"They are also in {name} scope; `--scope {name}` removes those."
    for other in installer.every():
        for name in other.scopes_installed(root) if other is not host else ():
            command = f"uninstall --host {other.name}" + f" --scope {name}" * (name != "project")
            yield f"{other.title} has them too; `memory-harness {command}` removes those."
