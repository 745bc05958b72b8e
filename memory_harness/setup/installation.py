"""The steps of `install` and `uninstall`. Each yields what to tell the user, as it happens."""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Iterator
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts.installer import Installer
from memory_harness.memory.footprint import ATTRIBUTES
from memory_harness.project.locations import CONFIG, FOLDER, STATE, Locations
from memory_harness.project.project import Project
from memory_harness.setup import executables, protocol, scaffold, skills
from memory_harness.system import git, platform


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
        elif (root / CONFIG).exists():
            report.notes += protocol.refresh(root)
        yield from report.summary()
        executables.place()
        also = plan.apply()
        shipped = skills.ship(host, root, scope)
        yield f"{'Added the hooks to' if plan.changes else 'The hooks are already in'} {plan.path}"
        yield from also
        written = [*report.written, *map(str, shipped), str(plan.path)]
        if scope == "project" and (pending := _to_commit(host, root, written)):
            yield f"Commit these, to share the memory: git add {shlex.join(pending)}"
    yield from plan.advice
    yield from _what_changes(host, root, scope)


def _what_changes(host: Installer, root: Path, scope: str) -> list[str]:
    """What the user will notice under the present settings, each with the way to relax it."""
    config, said = protocol.settings(root), []
    elsewhere = scope == "user" and not (root / CONFIG).exists()
    in_git = elsewhere or bool(git.checkout_top(str(root)))
    commits = protocol.asks_for_commits(config, in_git=in_git)
    progress = Locations(str(root), config).progress().name
    duties = [f"updates {progress}"] * bool(config.stop.stale and config.stop.max_refusals)
    duties += ["commits its own changes"] * commits
    if duties:
        said.append(f"- The agent {' and '.join(duties)} at the end of each editing turn.")
        said.append(
            '  No commits: `memory-harness config set stop.dirty off`, or say "do not commit" '
            "for one session."
            if commits
            else "  To stop that: `memory-harness config set stop.stale false`."
        )
    if commits and host.handoff_rule:
        said.append(
            f"- `handoff` commits, so it is not pre-approved. This rule would: {host.handoff_rule}"
        )
    if config.bundle.requests:
        said.append(f"- Your words are kept in a journal under {STATE}/, outside git.")
        said.append("  No journal: `memory-harness config set bundle.requests false`.")
    return ["", "What changes for you:", *said] if said else []


def _to_commit(host: Installer, root: Path, written: list[str]) -> list[str]:
    project = Project(str(root))
    locations = project.locations
    names = [FOLDER, locations.progress().name, locations.decisions().name]
    inside = locations.inside([*names, host.instructions(root), ATTRIBUTES, *written])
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
        yield "The memory files stay."
    yield from protocol.withdraw(root, host, scope, dry_run=dry_run)
    for other in host.scopes_installed(root):
        if other != scope:
            yield f"They are also in {other} scope; `--scope {other}` removes those."
