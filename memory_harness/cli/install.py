"""init, install and uninstall."""

from __future__ import annotations

import contextlib
import shlex
from pathlib import Path

import click

from memory_harness.cli import console
from memory_harness.errors import Fault
from memory_harness.hosts import wiring as wirings
from memory_harness.hosts.wiring import Wiring
from memory_harness.project.locations import CONFIG, FOLDER
from memory_harness.project.project import Project
from memory_harness.setup import executables, scaffold, skills, statusline
from memory_harness.setup.settings import SettingsFile, scopes_installed
from memory_harness.system import platform

scope_option = click.option(
    "--scope",
    type=click.Choice(wirings.SCOPES),
    default="project",
    show_default=True,
    help="project: committed, for the team. local: this checkout only. user: all your projects.",
)


def _initialise(root: Path, wiring: Wiring) -> list[str]:
    if root == Path.home().resolve():
        raise Fault("This is your home folder. Change to a project, or install with --scope user.")
    return _told(scaffold.initialise(root, wiring))


def _told(report: scaffold.Report) -> list[str]:
    for name in report.written:
        console.say(f"{'Appended to' if name in report.extended else 'Created'} {name}")
    for note in report.notes:
        console.say(note)
    return report.written


@click.command()
@console.host_option
def init(host: str) -> None:
    """Create the memory files that are missing.

    Overwrites nothing and asks nothing. It works in the current folder, so run it at the top of
    a repository, or in a subproject of a monorepo.

    \b
    Example:
      memory-harness init
    """
    if _initialise(Path(console.here()).resolve(), wirings.load(host)):
        console.say("Next: write the goal and next step down, and run `memory-harness install`.")
    else:
        console.say("Nothing is missing.")


def _settings_file(wiring: Wiring, root: Path, scope: str) -> SettingsFile:
    paths = wiring.settings(root)
    if scope not in paths:
        raise Fault(f"{wiring.title} has no {scope} scope. Use --scope {' or '.join(paths)}.")
    return SettingsFile(wiring, paths[scope])


@click.command()
@console.host_option
@scope_option
@console.dry_run_option
@click.option("--statusline", "with_status", is_flag=True, help="Also add a status line segment.")
def install(host: str, scope: str, dry_run: bool, with_status: bool) -> None:
    """Add the hooks to a host's settings.

    Adds only its own entries, and changes nothing when repeated. Runs `init` first if the
    project has no memory yet.

    \b
    Example:
      memory-harness install --scope user
    """
    root, wiring = console.project_root(), wirings.load(host)
    file = _settings_file(wiring, root, scope)
    elsewhere = [other for other in scopes_installed(wiring, root) if other != scope]
    if elsewhere and not wiring.runs_copies_once and not file.installed:
        raise Fault(
            f"The hooks are already in {elsewhere[0]} scope, and {wiring.title} would run both. "
            f"To move them, first run `memory-harness uninstall --host {host} "
            f"--scope {elsewhere[0]}`."
        )
    file.install()
    if with_status:
        statusline.add(wiring, root, scope)  # So that it fails before anything is written.
    needs_memory = scope != "user" and not (root / CONFIG).exists()
    if dry_run:
        console.say(
            f"Would run `init` in {root}" if needs_memory else "Would leave the memory as is"
        )
        console.say(f"Would {'add the hooks to' if file.changed else 'not change'} {file.path}")
        console.say(f"Would put four skills in {wiring.skills(root, scope)}")
        console.say(f"Would place the hook executables in {platform.data('hooks')}")
    else:
        written = []
        if needs_memory:
            written = _initialise(root, wiring)
        elif scope != "user":  # This host may read another file of instructions than the first.
            report = scaffold.Report()
            scaffold.add_protocol(Project(str(root)), wiring, report)
            written = _told(report)
        executables.place()
        file.save()
        written += map(str, skills.ship(wiring, root, scope))
        console.say(
            f"{'Added the hooks to' if file.changed else 'The hooks are already in'} {file.path}"
        )
        if with_status:
            _add_status_line(wiring, root, scope)
        if scope == "project":
            _list_files_to_commit(root, wiring, [*written, str(file.path)])
    _explain(wiring, scope, elsewhere)


def _add_status_line(wiring: Wiring, root: Path, scope: str) -> None:
    file = statusline.add(wiring, root, scope)
    file.save()
    console.say(f"The status line segment is in {file.path}")
    if file.path == wiring.settings(root)["project"]:
        console.say("Committed, it hides teammates' own status lines; `--scope user` would not.")


def _list_files_to_commit(root: Path, wiring: Wiring, written: list[str]) -> None:
    project = Project(str(root))
    names = [
        FOLDER,
        project.locations.progress().name,
        project.locations.decisions().name,
        wiring.instructions(root),
    ]
    names += [scaffold.ATTRIBUTES, *written]
    inside = [path for name in names if (path := project.locations.relative(name))]
    folded = dict.fromkeys(FOLDER if path.startswith(FOLDER) else path for path in inside)
    if project.repository:
        with contextlib.suppress(Fault):
            dirty = project.repository.status()[2]
            pending = [name for name in folded if any(p.startswith(name) for p in dirty)]
            if pending:
                console.say(f"Commit these, to share the memory: git add {shlex.join(pending)}")


def _explain(wiring: Wiring, scope: str, elsewhere: list[str]) -> None:
    if wiring.rules:
        console.say(f"Allowed without a prompt: memory-harness {', '.join(wirings.HARMLESS)}")
    if elsewhere and wiring.runs_copies_once:
        console.say(
            f"The same hooks are in {' and '.join(elsewhere)} scope. "
            f"{wiring.title} runs identical commands once, so nothing fires twice."
        )
    if scope == "user":
        console.say("The hooks act in each project where you have run `memory-harness init`.")
    elif not wiring.finds_hooks_from_subfolders and "user" not in elsewhere:
        console.say(
            f"Note: {wiring.title} skips project hooks when launched in a subfolder. "
            "`--scope user` avoids that."
        )
    if wiring.advice:
        console.say(wiring.advice)


@click.command()
@console.host_option
@scope_option
@console.dry_run_option
def uninstall(host: str, scope: str, dry_run: bool) -> None:
    """Take back what `install` added to a host's settings. The memory files stay.

    \b
    Example:
      memory-harness uninstall --scope user
    """
    root, wiring = console.project_root(), wirings.load(host)
    file = _settings_file(wiring, root, scope)
    if not file.installed:
        console.say(f"No hooks of ours are in {file.path}")
    elif dry_run:
        console.say(f"Would remove the hooks from {file.path}")
    else:
        for kept in skills.withdraw(wiring, root, scope):
            console.say(f"Kept {kept}, which has been edited.")
        statusline.remove(file)
        file.uninstall()
        file.save()
        if scope == "project" and wiring.status_line:
            # A personal status line is wrapped in the local file, even by a project install.
            local = _settings_file(wiring, root, "local")
            if not local.installed and statusline.remove(local):
                local.save()
        console.say(f"Removed the hooks from {file.path}")
        console.say(
            f"The memory files stay, as does the marked block in {wiring.instructions(root)}."
        )
    for other in scopes_installed(wiring, root):
        if other != scope:
            console.say(f"They are also in {other} scope; `--scope {other}` removes those.")
