"""`doctor`'s checks of the set-up. Each fault comes with its fix."""

from __future__ import annotations

import os
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.gates import request
from memory_harness.hosts import wiring as wirings
from memory_harness.hosts.wiring import Wiring
from memory_harness.project.locations import FOLDER
from memory_harness.project.project import Project
from memory_harness.project.store import Store
from memory_harness.session import gauge
from memory_harness.session import session as sessions
from memory_harness.session.session import Session
from memory_harness.setup import executables, rehearsal
from memory_harness.setup.settings import SettingsFile
from memory_harness.system import files, platform

_MARK = "doctor-marker"


class Finding(BaseModel):
    check: str
    level: Literal["ok", "warning", "fault"]
    detail: str
    fix: str = ""


def ok(check: str, detail: str) -> Finding:
    return Finding(check=check, level="ok", detail=detail)


def warning(check: str, detail: str, fix: str) -> Finding:
    return Finding(check=check, level="warning", detail=detail, fix=fix)


def fault(check: str, detail: str, fix: str) -> Finding:
    return Finding(check=check, level="fault", detail=detail, fix=fix)


def examine(project: Project) -> Iterator[Finding]:
    yield from _project(project)
    wired = []
    for name in hosts.NAMES:
        findings = list(_settings(wirings.load(name), Path(project.root)))
        yield from findings
        wired += [name] * bool(findings)
    if not wired:
        yield fault("hooks", "no host has the hooks installed", "Run `memory-harness install`.")
    for name in wired:
        yield _firing(wirings.load(name))
        yield _window(project, name)
    stored = {name: files.read(platform.data(name)) for name in executables.expected()}
    if wired and all(stored.values()) and stored != executables.expected():
        detail = "the hooks run another installation of Memory Harness than this command"
        yield warning("executables", detail, "Run `memory-harness doctor --fix`.")
    if os.environ.get("MEMORY_HARNESS") == "off":
        yield warning("switch", "MEMORY_HARNESS=off disables every hook", "Unset it.")


def _project(project: Project) -> Iterator[Finding]:
    for problem in project.config_problems:
        yield fault("config", problem, "Correct it; until then the hooks use the default.")
    try:
        with project.store.lock("doctor"):
            project.store.write("cache/doctor.json", {})
    except (OSError, Fault) as error:
        fix = f"Make {FOLDER}/state a writable, uncommitted folder; it is safe to delete."
        yield fault("state", f"state cannot be saved, so every gate is open: {error}", fix)
    try:
        if project.repository is None:
            yield warning("git", "not a git repository: only file-tool edits are seen", "git init")
        else:
            project.repository.status()
            yield ok("git", f"reads {project.repository.top}")
    except Fault as error:
        yield fault("git", str(error), "Until then only file-tool edits count as work.")


def _settings(wiring: Wiring, root: Path) -> Iterator[Finding]:
    check, scopes = f"{wiring.name} settings", []
    by_file = {path.resolve(): (scope, path) for scope, path in wiring.settings(root).items()}
    for scope, path in by_file.values():
        try:
            file = SettingsFile(wiring, path)
        except (Fault, OSError) as error:
            # A broken file of a host that we were never added to is not ours to report.
            if wiring.name == hosts.NAMES[0] or wirings.MARK.encode() in path.read_bytes():
                yield fault(check, str(error), "Correct the file: the host ignores it as it is.")
            continue
        if not file.installed:
            continue
        scopes.append(scope)
        if missing := ", ".join(entry.event for entry in file.missing()):
            yield fault(check, f"{path} lacks {missing}", "Run `memory-harness doctor --fix`.")
        else:
            yield ok(check, f"{len(wiring.entries)} hooks in {path}")
    if len(scopes) > 1 and not wiring.runs_copies_once:
        fix = f"Run `memory-harness uninstall --host {wiring.name} --scope {scopes[0]}`."
        yield fault(check, f"hooks in both {' and '.join(scopes)} scope fire twice", fix)
    for scope in scopes[:1]:
        obstacles = wiring.obstacles(root, wiring.settings(root)[scope])
        yield from (fault(check, detail, fix) for detail, fix in obstacles)


def _firing(wiring: Wiring) -> Finding:
    """In a scratch project, so that the real one gains no session."""
    check, session = f"{wiring.name} hooks", f"doctor-{uuid.uuid4().hex}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        (folder / FOLDER).mkdir()
        (folder / "PROGRESS.md").write_text(f"Next: {_MARK}\n")
        said = ""
        try:
            for entry in wiring.entries:
                command = wirings.command(entry.hook, wiring.name)
                payload = {"session_id": session, "hook_event_name": entry.event}
                reply = rehearsal.fire(command, payload, folder, platform.home())
                said += reply
                state = Session.load(Store(str(folder)), session)
                if state is None or state.last_event != entry.hook or "systemMessage" in reply:
                    raise Fault(reply or "it did not run")
            if _MARK not in said:
                raise Fault("no hook gave the bundle")
        except Fault as error:
            return fault(check, f"{entry.event}: {error}", "Run `memory-harness doctor --fix`.")
        finally:
            files.remove(platform.data(f"sessions/{session}"))
    return ok(check, f"all {len(wiring.entries)} ran with PATH={rehearsal.DESKTOP_PATH}")


def _window(project: Project, name: str) -> Finding:
    last = next(
        (s for s in sessions.recent(project.store) if s.host == name and s.conversation.model), None
    )
    model, size = (last.conversation.model, last.conversation.model_window) if last else ("", 0)
    window = gauge.window_in_force(project, hosts.load(name), model, size)
    percent = project.config.gauge.percent
    threshold = request.threshold(window, percent)
    rule = f"gauge.percent, {percent}% of the window"
    if threshold < window.size * percent // 100:
        rule = f"kept short of compaction at {window.trigger:,}"
    detail = f"window {window.size:,} ({window.source}); threshold {threshold:,} ({rule})"
    return ok(f"{name} gauge", detail)
