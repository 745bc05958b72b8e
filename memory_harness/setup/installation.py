"""The steps of `install` and `uninstall`. Each yields what to tell the user, as it happens."""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Iterator
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.hosts.installer import Installer, Plan
from memory_harness.memory import backup
from memory_harness.memory.footprint import ATTRIBUTES
from memory_harness.project.locations import CONFIG, FOLDER, STATE, Locations, private_home_at
from memory_harness.project.project import Project
from memory_harness.setup import executables, merge_setup, private, protocol, scaffold, skills
from memory_harness.system import git, platform


def install(
    host: Installer,
    root: Path,
    scope: str | None,
    *,
    privately: bool | None,
    dry_run: bool,
    status_line: bool,
) -> Iterator[str]:
    """With `privately` None, the memory stays as it is. The scope's default follows from that."""
    was_private = bool(private_home_at(str(root)))
    privately = was_private if privately is None else privately
    scope = scope or (host.uncommitted_scope if privately else "project")
    plan = host.install(root, scope, status_line=status_line)
    if scope == "local" or (privately and scope == "project"):
        _refuse_tracked(host, plan)
    if dry_run:
        needs_memory = scope != "user" and not (was_private or (root / CONFIG).exists())
        yield f"Would run `init` in {root}" if needs_memory else "Would leave the memory as is"
        yield from [f"Would make it {'private' if privately else 'shared'}"] * (
            privately != was_private
        )
        yield f"Would {'add the hooks to' if plan.changes else 'not change'} {plan.path}"
        yield f"Would put four skills in {host.skills(root, scope)}"
        yield f"Would place the hook executables in {platform.data('hooks')}"
    else:
        if privately:
            yield from _withdraw_uncommitted(root, plan) if not was_private else ()
            yield from private.enter(root)
        elif was_private:
            yield from private.leave(root)
        report = _prepare_memory(host, root, scope, anew=privately or was_private)
        yield from report.summary()
        executables.place()
        also = plan.apply()
        shipped = skills.ship(host, root, scope, uncommitted=privately or scope == "local")
        yield f"{'Added the hooks to' if plan.changes else 'The hooks are already in'} {plan.path}"
        yield from also
        yield from () if privately else merge_setup.define(str(root), scope)
        written = [*report.written, *map(str, shipped), str(plan.path)]
        if privately:
            project = Project(str(root))
            private.hide(private.repository_at(root), project.locations.inside([str(plan.path)]))
            backup.refresh(project)
            yield "git shows none of this. After `git clean -x`, install again for the hooks."
        elif scope == "project" and (pending := _to_commit(host, root, written)):
            yield f"Commit these, to share the memory: git add {shlex.join(pending)}"
    yield from plan.advice
    yield from _what_changes(host, root, scope, privately=privately)


def _refuse_tracked(host: Installer, plan: Plan) -> None:
    if plan.changes and git.is_tracked(str(plan.path)):
        raise Fault(
            f"{plan.path} is committed, and {host.title} has no other place for this project's "
            "hooks. Use --scope user; they then act only in projects that have memory."
        )


def _withdraw_uncommitted(root: Path, wanted: Plan) -> Iterator[str]:
    """An earlier install for the team, which git would go on showing."""
    for host in installer.every():
        if "project" in host.scopes_installed(root):
            plan = host.uninstall(root, "project")
            if plan.changes and plan.path != wanted.path and not git.is_tracked(str(plan.path)):
                skills.withdraw(host, root, "project")
                yield from plan.apply()
                yield f"Removed the hooks from {plan.path}"


def _prepare_memory(host: Installer, root: Path, scope: str, *, anew: bool) -> scaffold.Report:
    report, exists = scaffold.Report(), (root / CONFIG).exists()
    if anew or (scope != "user" and not exists):
        report = scaffold.initialise(root, host, committed=scope != "local")
    elif scope == "project":
        # This host may read another file of instructions than the first.
        scaffold.announce(Project(str(root)), host, report)
    elif scope == "user" and exists:
        report.notes += protocol.refresh(root)
    if (root / CONFIG).exists():
        merge_setup.refresh_attributes(Project(str(root)), tracked=scope != "local")
    return report


def _what_changes(host: Installer, root: Path, scope: str, *, privately: bool) -> list[str]:
    """What the user will notice under the present settings, each with the way to relax it."""
    config, said = protocol.settings(root), []
    elsewhere = scope == "user" and not (root / CONFIG).exists()
    in_git = elsewhere or bool(git.checkout_top(str(root)))
    commits = protocol.asks_for_commits(config, in_git=in_git)
    progress = "its private notes" if privately else Locations(str(root), config).progress().name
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
    names = [FOLDER, locations.shared("progress").name, locations.shared("decisions").name]
    inside = locations.inside([*names, host.instructions(root), ATTRIBUTES, *written])
    folded = dict.fromkeys(FOLDER if path.startswith(FOLDER) else path for path in inside)
    with contextlib.suppress(Fault):
        if project.repository:
            dirty = project.repository.status().dirty
            return [name for name in folded if any(path.startswith(name) for path in dirty)]
    return []


def uninstall(host: Installer, root: Path, scope: str | None, *, dry_run: bool) -> Iterator[str]:
    privately = bool(private_home_at(str(root)))
    scope = scope or (host.uncommitted_scope if privately else "project")
    plan = host.uninstall(root, scope)
    if plan.advice and not plan.changes:  # The hooks stay, and so does all that they use.
        yield from plan.advice
        return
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
    yield from plan.advice
    left = {name for other in installer.every() for name in other.scopes_installed(root)}
    left |= {"project" for other in installer.every() if other.has_plugin(root)}
    if not (dry_run or left & ({"user"} if scope == "user" else {"project", "local"})):
        yield from merge_setup.undefine(str(root), scope)
    if not (dry_run or left):
        tracked = scope == "project" and not privately
        config = protocol.settings(root)
        yield from merge_setup.remove_attributes(str(root), config, tracked=tracked)
    if not privately and scope != "local":
        yield from protocol.withdraw(root, host, scope, dry_run=dry_run)
    yield from _still_installed(host, root, scope)


def _still_installed(host: Installer, root: Path, scope: str) -> Iterator[str]:
    for name in host.scopes_installed(root):
        if name != scope:
            yield f"They are also in {name} scope; `--scope {name}` removes those."
    for other in installer.every():
        for name in other.scopes_installed(root) if other is not host else ():
            command = f"uninstall --host {other.name}" + f" --scope {name}" * (name != "project")
            yield f"{other.title} has them too; `memory-harness {command}` removes those."
