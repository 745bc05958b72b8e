"""`doctor`'s checks of the set-up, and its repair. Each fault comes with its fix."""

from __future__ import annotations

import contextlib
import os
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

from memory_harness import hosts
from memory_harness.dispatch.run import ONLY_LOOK
from memory_harness.doctor.diagnosis import Diagnosis, fault, ok, warning
from memory_harness.errors import Fault
from memory_harness.gates import request
from memory_harness.hosts import executables, installer
from memory_harness.hosts.condition import REPAIR
from memory_harness.hosts.installer import SCOPES, Installer
from memory_harness.project.config_schema import Config
from memory_harness.project.locations import FOLDER, STATE, Locations, journals_folder
from memory_harness.project.project import Project
from memory_harness.recall import index
from memory_harness.session import lookup, upgrade_notice, window_size
from memory_harness.session.conversation import Conversation
from memory_harness.session.session import Session
from memory_harness.setup import merge_setup, placement, private, protocol, rehearsal, unfinished
from memory_harness.state.store import Store
from memory_harness.system import files, git, platform, programs, versions

_LEAVE_NO_TRACE = (*ONLY_LOOK, "pre-call")  # That one does so only when a call meets a rule.
_MARK = "doctor-marker"
_OLDEST_GIT = (2, 26)


def repair(project: Project) -> None:
    """Restore the executables and any missing hook entry, the merge driver and the protocol."""
    executables.place()
    root = Path(project.root)
    for host in installer.every():
        scopes = (host.uncommitted_scope, "user") if project.locations.private else SCOPES
        host.repair(root, scopes)
    if merge_setup.lacks_driver(project):
        merge_setup.define(project.root, "local")
    merge_setup.refresh_attributes(project, tracked=True)
    if not project.locations.private:
        placement.mend(root)
    protocol.refresh(root)


def half_done(root: Path) -> list[Diagnosis]:
    """This needs no project: a first install may not have got as far as making one."""
    return [
        fault("set-up", "a change of set-up is half done", f"Run `{change.command}` to finish it.")
        for change in unfinished.every(root)
    ]


def examine(project: Project) -> Iterator[Diagnosis]:
    root = Path(project.root)
    yield from _project(project)
    yield from _tools()
    in_use = []
    for host in installer.every():
        conditions = host.check(root)
        if conditions:
            in_use.append(host)
        for level, detail, fix in conditions:
            yield Diagnosis(check=f"{host.name} settings", level=level, detail=detail, fix=fix)
    for host in in_use:
        yield _firing(host)
        yield _window(project, host.name)
    if in_use:
        yield from _executables()
    else:
        yield fault("hooks", "no host has the hooks installed", "Run `memory-harness install`.")
    for obstruction in placement.obstructions(root):
        # With private memory, no command changes a file of the repository's.
        fix = f"Delete {obstruction.file.name}." if project.locations.private else REPAIR
        yield warning("instructions", str(obstruction), fix)
    for file in protocol.outdated(root):
        yield warning("protocol", f"the marked block in {file.name} is out of date", REPAIR)
    yield from _merging(project, has_hooks=bool(in_use))
    if os.environ.get("MEMORY_HARNESS") == "off":
        yield warning("switch", "MEMORY_HARNESS=off disables every hook", "Unset it.")


def _executables() -> Iterator[Diagnosis]:
    if executables.run_another_installation():
        detail = "the hooks run another installation of Memory Harness than this command"
        yield warning("executables", detail, REPAIR)
    elif executables.are_outdated():
        yield warning("executables", "some of the hook executables are missing", REPAIR)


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


def _firing(host: Installer) -> Diagnosis:
    """Fire each hook in a scratch project, so that the real one gains no session."""
    check = f"{host.name} hooks"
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
            return fault(check, f"{probe.event}: {error}", REPAIR)
        finally:
            files.remove(platform.data(f"sessions/{session}"))
    return ok(check, f"all {len(probes)} ran with PATH={programs.DESKTOP_PATH}")


def _window(project: Project, name: str) -> Diagnosis:
    conversations = (s.conversation for s in lookup.recent(project.store) if s.host == name)
    seen = next((one for one in conversations if one.model), Conversation())
    window = window_size.window_in_force(
        project, hosts.load(name), seen.model, seen.model_window, seen.tokens_reached
    )
    percent = project.config.gauge.percent
    threshold = request.threshold(window, percent)
    rule = f"gauge.percent, {percent}% of the window"
    if threshold < window.size * percent // 100:
        rule = f"kept short of compaction at {window.trigger:,}"
    detail = f"window {window.size:,} ({window.source}); threshold {threshold:,} ({rule})"
    return ok(f"{name} gauge", detail)
