"""The steps of `install`. Each yields what to tell the user, as it happens."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts import executables, installer
from memory_harness.hosts import receipt as receipts
from memory_harness.hosts.installer import Installer, Plan
from memory_harness.memory import backup
from memory_harness.memory.footprint import ATTRIBUTES
from memory_harness.project.locations import CONFIG, FOLDER, private_home_at
from memory_harness.project.project import Project
from memory_harness.rules import editing
from memory_harness.setup import (
    branch_rule,
    empties,
    hiding,
    host_change,
    merge_setup,
    placement,
    private,
    protocol,
    scaffold,
    skills,
    unfinished,
    what_changes,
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
    """If `privately` is None, the memory stays as it is, or as an interrupted run was making it.

    The scope's default follows from that. Every refusal comes before the first write.
    """
    interrupted = unfinished.note_on(root, unfinished.MEMORY)
    was_private = bool(private_home_at(str(root)))
    if privately is None:
        privately = interrupted.private if interrupted else was_private
    given_scope = scope
    if scope is None:
        scope = host.uncommitted_scope if privately else "project"
    plan = host.install(root, scope, status_line=status_line)
    if scope == "local" or (privately and scope == "project"):
        _refuse_tracked(host, plan, privately=privately)
    if privately:
        private.refuse_what_would_show(root, _to_hide(root, plan))
    has_memory = was_private or (root / CONFIG).exists()
    creates = scope != "user" and not has_memory
    if dry_run:
        yield f"Would run `init` in {root}" if creates else "Would leave the memory as is"
        if privately != was_private:
            yield f"Would make it {'private' if privately else 'shared'}"
        if scope != "local" and not privately:
            for obstruction in placement.obstructions(root):
                if not obstruction.referrer:
                    yield f"Would remove {obstruction.file.name}, which hides {obstruction.hidden}"
        yield f"Would {'add the hooks to' if plan.changes else 'not change'} {plan.path}"
        yield f"Would put five skills in {host.skills(root, scope)}"
        yield f"Would place the hook executables in {platform.data('hooks')}"
    else:
        # Half-made memory looks like whole memory, so the note says that it has to be finished.
        changes_memory = creates or privately != was_private or interrupted is not None
        if changes_memory or privately:
            scaffold.refuse_unusable(root)
        if was_private and not privately:
            Project(str(root))  # It refuses if the private memory is gone.
        command = host.typed("install", given_scope)
        if privately:
            command += " --private"
        elif was_private or interrupted:
            command += " --no-private"
        if status_line:
            command += " --statusline"
        change = unfinished.Change(command=command, private=privately)
        subject = unfinished.MEMORY if changes_memory else host_change.subject(host, scope)
        unfinished_before = unfinished.note_on(root, subject)
        with unfinished.noted(root, subject, change, host_change.places(host, root, scope, plan)):
            if unfinished_before is None:  # What a cut-off run left empty is not the user's.
                empties.note(empties.places(host, root, scope))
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
    yield from what_changes.describe(host, root, scope, privately=privately)


def _install_private(
    host: Installer, root: Path, scope: str, plan: Plan, *, entering: bool
) -> Iterator[str]:
    repository = private.repository_at(root)
    settings = _to_hide(root, plan)
    yield from private.enter(root)
    if entering:
        yield from private.take_uncommitted(root)
    yield from _prepare_memory(host, root, scope, anew=True).summary()
    editing.take_record_private(Project(str(root)))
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
    if not anew and (root / CONFIG).exists():
        # A teammate's install leaves nothing to commit. An upgrade changes the hooks anyway.
        may_write = plan.changes and scope == "project"
        report.notes += branch_rule.for_existing_memory(Project(str(root)), may_write=may_write)
    yield from report.summary()
    yield from _add_hooks(plan)
    shipped = skills.ship(host, root, scope, uncommitted=scope == "local")
    yield from merge_setup.define(str(root), scope)
    written = [*report.written, *report.mended, *map(str, shipped), str(plan.path)]
    if scope == "project" and (pending := _to_commit(root, written)):
        yield f"Commit these, to share the memory: git add {shlex.join(pending)}"


def _add_hooks(plan: Plan) -> Iterator[str]:
    executables.place()
    also_done = plan.apply()
    if plan.changes:
        yield f"Added the hooks to {plan.path}"
    else:
        yield f"The hooks are already in {plan.path}"
    yield from also_done


def _to_hide(root: Path, plan: Plan) -> list[str]:
    """The host's settings, if they are in the project and not the repository's own."""
    path = plan.path.resolve()
    if path.is_relative_to(root) and not git.is_tracked(str(path)):
        return [str(path.relative_to(root))]
    return []


def _commits_hooks(path: Path) -> bool:
    """Whether the committed version of the file has our hooks."""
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
    """Take out hooks that were installed for the team but never committed, as git shows them."""
    for host in installer.every():
        if "project" in host.scopes_installed(root):
            plan = host.uninstall(root, "project")
            if plan.changes and plan.path != wanted.path and not _commits_hooks(plan.path):
                skills.withdraw(host, root, "project")
                yield from plan.apply()
                yield f"Removed the hooks from {plan.path}"
        elif not host.path(root, "project").exists():
            receipts.drop(host.path(root, "project"))  # A run may have been cut off just before.


def _prepare_memory(host: Installer, root: Path, scope: str, *, anew: bool) -> scaffold.Report:
    report = scaffold.Report()
    if anew:
        report = scaffold.initialise(root, host, committed=scope != "local")
    elif scope == "project":
        # This host may read another file of instructions than the host that came first.
        scaffold.announce(Project(str(root)), host, report)
    elif scope == "user" and (root / CONFIG).exists():
        scaffold.mend(root, report)
        report.notes += protocol.refresh(root)
    if (root / CONFIG).exists():
        merge_setup.refresh_attributes(Project(str(root)), tracked=scope != "local")
    return report


def _to_commit(root: Path, written: list[str]) -> list[str]:
    """Our files that differ from the last commit, with the memory's folder named as one."""
    project = Project(str(root))
    if project.repository is None:
        return []
    try:
        dirty = project.repository.status().dirty
    except Fault:
        return []
    locations = project.locations
    memory = [FOLDER, locations.shared("progress").name, locations.shared("decisions").name]
    with_block = [file.in_tree or file.name for file, _ in protocol.files_with_block(root)]
    inside = locations.inside([*memory, *with_block, ATTRIBUTES, *written])
    names = dict.fromkeys(FOLDER if path.startswith(FOLDER) else path for path in inside)
    return [name for name in names if any(path.startswith(name) for path in dirty)]
