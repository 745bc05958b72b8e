"""`doctor`'s checks of the set-up, and its repair. Each fault comes with its fix."""

from __future__ import annotations

import contextlib
import os
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

from memory_harness.dispatch.run import ONLY_LOOK
from memory_harness.doctor import seen_checkup, settings_checkup
from memory_harness.doctor.diagnosis import Diagnosis, Fired, fault, ok, warning
from memory_harness.errors import Fault
from memory_harness.hosts import executables, installer
from memory_harness.hosts.condition import REPAIR
from memory_harness.hosts.installer import SCOPES, Installer
from memory_harness.project.config_schema import Config
from memory_harness.project.locations import FOLDER, STATE, Locations, journals_folder
from memory_harness.project.project import Project
from memory_harness.recall import index
from memory_harness.session import upgrade_notice
from memory_harness.session.session import Session
from memory_harness.setup import (
    merge_setup,
    placement,
    private,
    protocol,
    rehearsal,
    skills,
    unfinished,
)
from memory_harness.state.store import Store
from memory_harness.system import files, git, platform, versions

_LEAVE_NO_TRACE = (*ONLY_LOOK, "pre-call")  # That one does so only when a call meets a rule.
_MARK = "doctor-marker"
_OLDEST_GIT = (2, 26)


def repair(project: Project) -> None:
    """Restore the executables and any missing hook entry, the skills, merge driver and protocol."""
    executables.place()
    root = Path(project.root)
    for host in installer.every():
        host.repair(root, _own_scopes(project, host))
    for host, scope, uncommitted in _with_old_skills(project):
        skills.ship(host, root, scope, uncommitted=uncommitted)
    if merge_setup.lacks_driver(project):
        merge_setup.define(project.root, "local")
    merge_setup.refresh_attributes(project, tracked=True)
    if not project.locations.private:
        placement.mend(root)
    protocol.refresh(root)


def _own_scopes(project: Project, host: Installer) -> Sequence[str]:
    """With private memory, what is committed is the team's to change."""
    return (host.uncommitted_scope, "user") if project.locations.private else SCOPES


def _with_old_skills(project: Project) -> Iterator[tuple[Installer, str, bool]]:
    """Each host and scope that has some, and whether they are kept out of git."""
    root = Path(project.root)
    for host in installer.every():
        for scope in host.scopes_installed(root):
            uncommitted = scope == "local" or bool(project.locations.private)
            is_own = scope in _own_scopes(project, host)
            if is_own and skills.are_outdated(host, root, scope, uncommitted=uncommitted):
                yield host, scope, uncommitted


def half_done(root: Path) -> list[Diagnosis]:
    """This needs no project: a first install may not have got as far as making one."""
    return [
        fault("set-up", "a change of set-up is half done", f"Run `{change.command}` to finish it.")
        for change in unfinished.every(root)
    ]


def examine(project: Project) -> Iterator[Diagnosis]:
    root = Path(project.root)
    set_ups = (settings_checkup.examine(host, root) for host in installer.every())
    in_use = [set_up for set_up in set_ups if set_up.conditions]
    for set_up in in_use:
        yield seen_checkup.hooks(project, set_up, _failed_rehearsal(set_up.host))
    yield from _project(project)
    yield from _tools()
    for host, conditions, _ in in_use:
        for level, detail, fix in conditions:
            yield Diagnosis(check=f"{host.name} settings", level=level, detail=detail, fix=fix)
        yield seen_checkup.gauge(project, host.name)
    if in_use:
        yield from _executables()
    else:
        yield fault("hooks", "no host has the hooks installed", "Run `memory-harness install`.")
    for obstruction in placement.obstructions(root):
        # With private memory, no command changes a file of the repository's.
        fix = f"Delete {obstruction.file.name}." if project.locations.private else REPAIR
        if obstruction.referrer:
            fix = obstruction.manual_fix
        yield warning("instructions", str(obstruction), fix)
    for file in protocol.outdated(root):
        yield warning("protocol", f"the marked block in {file.name} is out of date", REPAIR)
    old_skills = (host.skills(root, scope) for host, scope, _ in _with_old_skills(project))
    for folder in dict.fromkeys(old_skills):  # Most hosts share one folder.
        yield warning("skills", f"our skills in {folder} are out of date", REPAIR)
    yield from _merging(project, has_hooks=bool(in_use))
    if os.environ.get("MEMORY_HARNESS") == "off":
        yield warning("switch", "MEMORY_HARNESS=off disables every hook", "Unset it.")


def conclusion(findings: list[Diagnosis]) -> str:
    faults = [finding for finding in findings if finding.level == "fault"]
    warnings = [f for f in findings if f.level == "warning" and not f.unseen]
    words = f"Found {_counted(len(faults), 'fault')}"
    if warnings:
        words += f" and {_counted(len(warnings), 'warning')}"
    unseen = [installer.load(f.host).title for f in findings if isinstance(f, Fired) and f.unseen]
    if unseen:
        *others, last = unseen
        subject = f"{', '.join(others)} and {last} are" if others else f"{last} is"
        words += f". {subject} {seen_checkup.NOT_SEEN}"
    return f"{words}."


def _counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number or 'no'} {noun}s"


def _executables() -> Iterator[Diagnosis]:
    if executables.run_another_installation():
        detail = "the hooks run another installation of Memory Harness than this command"
        yield warning("executables", detail, REPAIR)
    elif executables.are_outdated():
        detail = "some hook executables are missing or out of date, so rules may not be enforced"
        yield warning("executables", detail, REPAIR)


def _merging(project: Project, *, has_hooks: bool) -> Iterator[Diagnosis]:
    with contextlib.suppress(Fault):  # A git that fails has been reported.
        if has_hooks and (
            merge_setup.lacks_driver(project) or merge_setup.lacks_attributes(project)
        ):
            detail = "git's merge driver is missing or out of date, so memory files can conflict"
            yield warning("merging", detail, REPAIR)
    for name in merge_setup.files_with_unions(project):
        detail = f"{name} still has merge=union, which brings deleted entries back in a merge"
        yield warning("merging", detail, REPAIR)


def _project(project: Project) -> Iterator[Diagnosis]:
    for problem in project.config_problems:
        yield fault("config", problem, "Correct it; until then the hooks use the default.")
    try:
        with project.store.lock("doctor"):
            project.store.write("cache/doctor.json", {})
    except (OSError, Fault) as error:
        fix = f"Make {STATE} a writable, uncommitted folder."
        yield fault("state", f"state cannot be saved, so every gate is open: {error}", fix)
    if project.config.bundle.requests and project.checkout:
        # It is made when it is first needed.
        upwards = platform.upwards(journals_folder(project.root, project.checkout))
        nearest = next(filter(os.path.lexists, upwards))
        if not (os.path.isdir(nearest) and platform.is_writable(nearest)):
            detail = f"your words cannot be kept, as {nearest} is not a writable folder"
            yield fault("journal", detail, "Make it one.")
    try:
        if project.repository is None:
            yield warning("git", "not a git repository: only file-tool edits are seen", "git init")
        else:
            project.repository.status()
            yield ok("git", f"reads {project.repository.top}")
            if project.locations.private and (cause := private.why_shown(project.repository, [])):
                yield fault("private", f"git shows {cause}", "Until then, do not `git add -A`.")
    except Fault as error:
        yield fault("git", str(error), "Until then only file-tool edits count as work.")


def _tools() -> Iterator[Diagnosis]:
    with contextlib.suppress(Fault):  # A git that fails has been reported.
        version = versions.version_of(git.program())
        if version < _OLDEST_GIT:
            name = f"git {versions.shown(version)}"
            detail = f"{name} is older than any tested, so work may be missed"
            yield warning("git", detail, f"Update it to {versions.shown(_OLDEST_GIT)} or newer.")
    if not index.has_fts5():
        yield fault("recall", index.NO_FTS5, index.NO_FTS5_FIX)


def _failed_rehearsal(host: Installer) -> Diagnosis | None:
    """Fire each hook in a scratch project, so that the real one gains no session or sighting.

    Only a failure is reported. That the hooks work for us does not show that the host runs them.
    """
    session = f"doctor-{uuid.uuid4().hex}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        (folder / FOLDER).mkdir()
        Locations(str(folder), Config()).progress().write(f"Next: {_MARK}\n")
        # Other checks report an installation that is out of date, so its hooks need not.
        upgrade_notice.take(Project(str(folder)), host.name)
        replies = ""
        probes = host.probes(folder, session)
        try:
            for probe in probes:
                reply = rehearsal.fire(probe.command, probe.payload, folder, platform.home())
                replies += reply
                state = Session.load(Store(str(folder)), session)
                ran = probe.hook in _LEAVE_NO_TRACE or (state and state.last_event == probe.hook)
                if not ran or probe.complaint in reply:
                    raise Fault(reply or "it did not run")
            if _MARK not in replies:
                raise Fault("no hook gave the bundle")
        except Fault as error:
            return fault(f"{host.name} hooks", f"{probe.event}: {error}", REPAIR)
        finally:
            files.remove(platform.data(f"sessions/{session}"))
    return None
