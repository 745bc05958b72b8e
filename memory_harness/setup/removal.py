"""The steps of `uninstall`. Each yields what to tell the user, as it happens."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.installer import Installer, Plan
from memory_harness.journal import entries
from memory_harness.memory.footprint import ATTRIBUTES
from memory_harness.project.file import File
from memory_harness.project.locations import FOLDER, locate, private_home_at
from memory_harness.project.project import Project
from memory_harness.setup import (
    empties,
    hiding,
    host_change,
    merge_removal,
    placement,
    private,
    protocol,
    skills,
    unfinished,
)
from memory_harness.system import git, git_files


def uninstall(host: Installer, root: Path, scope: str | None, *, dry_run: bool) -> Iterator[str]:
    privately = bool(private_home_at(str(root)))
    change = unfinished.Change(command=host.typed("uninstall", scope))
    if scope is None:
        scope = host.uncommitted_scope if privately else "project"
    plan = host.uninstall(root, scope)
    subject = host_change.subject(host, scope)
    was_interrupted = unfinished.note_on(root, subject) is not None
    if plan.advice and not plan.changes and not was_interrupted:
        yield from plan.advice  # The hooks stay, and so does all that they use.
        return
    has_hooks = plan.changes or was_interrupted
    # Whether the team's files may change. The user's scope has a say only as its hooks go.
    tracked = not privately and (scope == "project" or (scope == "user" and has_hooks))
    if dry_run:
        start = "Would remove the hooks from" if plan.changes else "No hooks of ours are in"
        yield f"{start} {plan.path}"
        yield from plan.advice
        if tracked:
            yield from placement.withdraw(root, host, scope, dry_run=True)
    else:
        committed = _teams_files(root) if scope == "user" else {}
        with unfinished.noted(root, subject, change, host_change.places(host, root, scope, plan)):
            if has_hooks:
                yield from _remove_hooks(host, root, scope, plan)
            else:
                yield f"No hooks of ours are in {plan.path}"
            yield from plan.advice
            if tracked:
                yield from placement.withdraw(root, host, scope, dry_run=False)
            yield from merge_removal.remove(root, scope, tracked=tracked)
            empties.put_back(empties.places(host, root, scope))
        if changed := [file.name for file, was in committed.items() if file.digest() != was]:
            yield (
                "If teammates still use Memory Harness here, do not commit the change to "
                f"{' and '.join(changed)}."
            )
    yield from _still_installed(host, root, scope)


def _teams_files(root: Path) -> dict[File, str]:
    """The tracked files that have lines of ours, each with its digest."""
    found = [file for file, _ in protocol.files_with_block(root)]
    found.append(locate(str(root), ATTRIBUTES))
    try:
        return {file: file.digest() for file in found if git.is_tracked(file.path)}
    except Fault:
        return {}  # A missing git must not keep anyone from uninstalling.


def _remove_hooks(host: Installer, root: Path, scope: str, plan: Plan) -> Iterator[str]:
    for kept in skills.withdraw(host, root, scope):
        yield f"Kept {kept}, which has been edited."
    yield from plan.apply()
    _stop_hiding(host, root, scope)
    yield f"Removed the hooks from {plan.path}"
    yield "The memory files stay."
    if _has_journals(root):
        yield "So do the journals of your words. `memory-harness forget --all` removes those."


def _stop_hiding(host: Installer, root: Path, scope: str) -> None:
    """Drop the rule that hid the hooks from git. All worktrees share it, so the last one does."""
    path = host.path(root, scope).resolve()
    if not (path.is_relative_to(root) and git_files.checkout_top(str(root))):
        return
    with contextlib.suppress(Fault):  # A missing git must not keep anyone from uninstalling.
        repository = private.repository_at(root)
        tops = repository.worktrees()
        if not any(scope in host.scopes_installed(Path(top, repository.prefix)) for top in tops):
            hiding.show(repository, str(path.relative_to(root)))


def _has_journals(root: Path) -> bool:
    if not (root / FOLDER).is_dir():
        return False
    try:
        return bool(entries.session_ids(Project(str(root))))
    except Fault:
        return False  # Broken memory must not keep anyone from uninstalling.


def _still_installed(host: Installer, root: Path, scope: str) -> Iterator[str]:
    for name in host.scopes_installed(root):
        if name != scope:
            yield f"They are also in {name} scope; `--scope {name}` removes those."
    for other in installer.every():
        if other is host:
            continue
        for name in other.scopes_installed(root):
            command = f"memory-harness uninstall --host {other.name}"
            if name != "project":
                command += f" --scope {name}"
            yield f"{other.title} has them too; `{command}` removes those."
