"""The steps of `install` and `uninstall`. Each yields what to tell the user, as it happens."""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Iterator
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts.installer import Installer
from memory_harness.project.locations import CONFIG, FOLDER
from memory_harness.project.project import Project
from memory_harness.setup import executables, scaffold, skills
from memory_harness.system import platform


def install(
    host: Installer, root: Path, scope: str, *, dry_run: bool, status_line: bool
) -> Iterator[str]:
    plan = host.install(root, scope, status_line=status_line)
    needs_memory = scope != "user" and not (root / CONFIG).exists()
    if dry_run:
        yield f"Would run `init` in {root}" if needs_memory else "Would leave the memory as is"
        yield f"Would {'add the hooks to' if plan.changes else 'not change'} {plan.path}"
        yield f"Would put four skills in {host.skills(root, scope)}"
        yield f"Would place the hook executables in {platform.data('hooks')}"
    else:
        report = scaffold.initialise(root, host) if needs_memory else scaffold.Report()
        if not needs_memory and scope != "user":
            # This host may read another file of instructions than the first.
            scaffold.add_protocol(Project(str(root)), host, report)
        yield from report.lines()
        executables.place()
        also = plan.apply()
        shipped = skills.ship(host, root, scope)
        yield f"{'Added the hooks to' if plan.changes else 'The hooks are already in'} {plan.path}"
        yield from also
        written = [*report.written, *map(str, shipped), str(plan.path)]
        if scope == "project" and (pending := _to_commit(host, root, written)):
            yield f"Commit these, to share the memory: git add {shlex.join(pending)}"
    yield from plan.advice


def _to_commit(host: Installer, root: Path, written: list[str]) -> list[str]:
    project = Project(str(root))
    locations = project.locations
    names = [FOLDER, locations.progress().name, locations.decisions().name]
    inside = locations.inside([*names, host.instructions(root), scaffold.ATTRIBUTES, *written])
    folded = dict.fromkeys(FOLDER if path.startswith(FOLDER) else path for path in inside)
    with contextlib.suppress(Fault):
        if project.repository:
            dirty = project.repository.status().dirty
            return [name for name in folded if any(path.startswith(name) for path in dirty)]
    return []


def uninstall(host: Installer, root: Path, scope: str, *, dry_run: bool) -> Iterator[str]:
    plan = host.uninstall(root, scope)
    if not plan.changes:
        yield f"No hooks of ours are in {plan.path}"
    elif dry_run:
        yield f"Would remove the hooks from {plan.path}"
    else:
        for kept in skills.withdraw(host, root, scope):
            yield f"Kept {kept}, which has been edited."
        yield from plan.apply()
        yield f"Removed the hooks from {plan.path}"
        yield f"The memory files stay, as does the marked block in {host.instructions(root)}."
    for other in host.scopes_installed(root):
        if other != scope:
            yield f"They are also in {other} scope; `--scope {other}` removes those."
