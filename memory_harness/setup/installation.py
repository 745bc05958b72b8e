"""The steps of `install`. Each yields what to tell the user, as it happens."""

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
from memory_harness.project.locations import (
    CONFIG,
    FOLDER,
    STATE,
    Locations,
    private_home_at,
)
from memory_harness.project.project import Project
from memory_harness.setup import (
    executables,
    hiding,
    host_change,
    merge_setup,
    private,
    protocol,
    scaffold,
    skills,
    unfinished,
)
from memory_harness.system import git, git_files, platform


def install(
    host: Installer,
    root: Path,
    scope: str | None,
    *,
    privately: bool | None,
    dry_run: bool,
    status_line: bool,
) -> Iterator[str]:
    """With `privately` None, the memory stays as it is, or as an interrupted run was making it.

    The scope's default follows from that. Whatever is refused is refused before the first write.
    """
    interrupted = unfinished.of(root, unfinished.MEMORY)
    was_private = bool(private_home_at(str(root)))
    if privately is None:
        privately = interrupted.private if interrupted else was_private
    given_scope = scope
    scope = scope or (host.uncommitted_scope if privately else "project")
    plan = host.install(root, scope, status_line=status_line)
    if scope == "local" or (privately and scope == "project"):
        _refuse_tracked(host, plan, privately=privately)
    if privately:
        private.refuse_what_would_show(root, _to_hide(root, plan))
    creates = scope != "user" and not (was_private or (root / CONFIG).exists())
    if dry_run:
        yield f"Would run `init` in {root}" if creates else "Would leave the memory as is"
        if privately != was_private:
            yield f"Would make it {'private' if privately else 'shared'}"
        yield f"Would {'add the hooks to' if plan.changes else 'not change'} {plan.path}"
        yield f"Would put four skills in {host.skills(root, scope)}"
        yield f"Would place the hook executables in {platform.data('hooks')}"
    else:
        # Half-made memory looks like whole memory, so the note says that it has to be finished.
        changes_memory = creates or privately != was_private or interrupted is not None
        if changes_memory or privately:
            scaffold.refuse_unusable(root)
        if was_private and not privately:
            Project(str(root))  # It refuses if the private memory is gone.
        command = host_change.command("install", host, given_scope)
        if privately:
            command += " --private"
        elif was_private or interrupted:
            command += " --no-private"
        if status_line:
            command += " --statusline"
        change = unfinished.Change(command=command, private=privately)
        subject = unfinished.MEMORY if changes_memory else host_change.subject(host, scope)
        with unfinished.noted(root, subject, change, host_change.places(host, root, scope, plan)):
            if privately and changes_memory:
                yield from _withdraw_uncommitted(root, plan)
                plan = host.install(root, scope, status_line=status_line)  # Without those hooks.
            if privately:
                yield from _install_private(host, root, scope, plan, entering=changes_memory)
            else:
                yield from _install_shared(host, root, scope, plan, anew=changes_memory)
            if changes_memory:  # This run has finished any other change of these hooks.
                unfinished.drop(root, host_change.subject(host, scope))
    yield from plan.advice
    yield from _what_changes(host, root, scope, privately=privately)


def _install_private(
    host: Installer, root: Path, scope: str, plan: Plan, *, entering: bool
) -> Iterator[str]:
    repository = private.repository_at(root)
    settings = _to_hide(root, plan)
    yield from private.enter(root)
    if entering:
        yield from private.take_uncommitted(root)
    yield from _prepare_memory(host, root, scope, anew=True).summary()
    hiding.hide(repository, settings)
    yield from _add_hooks(plan)
    skills.ship(host, root, scope, uncommitted=True)
    backup.refresh(Project(str(root)))
    if cause := private.why_shown(repository, settings):
        raise Fault(f"The memory is not private yet, as git shows {cause}")
    yield "git shows none of this. After `git clean -x`, install again for the hooks."


def _install_shared(
    host: Installer, root: Path, scope: str, plan: Plan, *, anew: bool
) -> Iterator[str]:
    if private_home_at(str(root)):
        yield from private.leave(root)
    private.remove_what_was_left(root)
    report = _prepare_memory(host, root, scope, anew=anew)
    yield from report.summary()
    yield from _add_hooks(plan)
    shipped = skills.ship(host, root, scope, uncommitted=scope == "local")
    yield from merge_setup.define(str(root), scope)
    written = [*report.written, *map(str, shipped), str(plan.path)]
    if scope == "project" and (pending := _to_commit(host, root, written)):
        yield f"Commit these, to share the memory: git add {shlex.join(pending)}"


def _add_hooks(plan: Plan) -> Iterator[str]:
    executables.place()
    also = plan.apply()
    yield f"{'Added the hooks to' if plan.changes else 'The hooks are already in'} {plan.path}"
    yield from also


def _to_hide(root: Path, plan: Plan) -> list[str]:
    """The host's settings, if they are in the project and not the repository's own."""
    path = plan.path.resolve()
    if path.is_relative_to(root) and not git.is_tracked(str(path)):
        return [str(path.relative_to(root))]
    return []


def _commits_hooks(path: Path) -> bool:
    real = path.resolve()
    if top := git_files.checkout_top(str(real.parent)):
        committed = git.Repository(top, top).show("HEAD", str(real.relative_to(top)))
        return installer.MARK.encode() in (committed or b"")
    return False


def _refuse_tracked(host: Installer, plan: Plan, *, privately: bool) -> None:
    would_show = plan.changes or (privately and not _commits_hooks(plan.path))
    if would_show and git.is_tracked(str(plan.path)):
        raise Fault(
            f"{plan.path} is committed, and {host.title} has no other place for this project's "
            "hooks. Use --scope user; they then act only in projects that have memory."
        )


def _withdraw_uncommitted(root: Path, wanted: Plan) -> Iterator[str]:
    """An earlier install for the team, which git would go on showing."""
    for host in installer.every():
        if "project" in host.scopes_installed(root):
            plan = host.uninstall(root, "project")
            if plan.changes and plan.path != wanted.path and not _commits_hooks(plan.path):
                skills.withdraw(host, root, "project")
                yield from plan.apply()
                yield f"Removed the hooks from {plan.path}"


def _prepare_memory(host: Installer, root: Path, scope: str, *, anew: bool) -> scaffold.Report:
    report = scaffold.Report()
    if anew:
        report = scaffold.initialise(root, host, committed=scope != "local")
    elif scope == "project":
        # This host may read another file of instructions than the first.
        scaffold.announce(Project(str(root)), host, report)
    elif scope == "user" and (root / CONFIG).exists():
        report.notes += protocol.refresh(root)
    if (root / CONFIG).exists():
        merge_setup.refresh_attributes(Project(str(root)), tracked=scope != "local")
    return report


def _what_changes(host: Installer, root: Path, scope: str, *, privately: bool) -> list[str]:
    """What the user will notice under the present settings, each with the way to relax it."""
    config = protocol.settings(root)
    said = []
    elsewhere = scope == "user" and not (root / CONFIG).exists()
    in_git = elsewhere or bool(git_files.checkout_top(str(root)))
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
