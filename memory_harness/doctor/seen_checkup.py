"""`doctor`'s report of what a host has been seen to do here. Settings alone prove nothing."""

from __future__ import annotations

import os
from pathlib import Path

from memory_harness import hosts
from memory_harness.doctor.diagnosis import Diagnosis, Fired, ok, unseen, warning
from memory_harness.doctor.settings_checkup import SetUp
from memory_harness.gates import request
from memory_harness.hosts.installer import Installer
from memory_harness.project.project import Project
from memory_harness.session import lookup, sightings, window_size
from memory_harness.session.conversation import Conversation
from memory_harness.session.sightings import Sighting
from memory_harness.system import files, versions
from memory_harness.text import display

NOT_SEEN = "not seen to run yet"


def hooks(project: Project, set_up: SetUp) -> Fired:
    name = set_up.host.name
    sighting = sightings.last(project, name)
    return Fired(
        **_judge(Path(project.root), set_up, sighting).model_dump(),
        host=name,
        last_fired=display.timestamp(sighting.time) if sighting else None,
        client_version=(sighting.client_version or None) if sighting else None,
    )


def _judge(root: Path, set_up: SetUp, sighting: Sighting | None) -> Diagnosis:
    host = set_up.host
    check = f"{host.name} hooks"
    if sighting is None:
        return unseen(check, f"{host.title} is {NOT_SEEN} in this folder", _how_to_see(host))
    client = f"{host.title} {sighting.client_version or '(version unknown)'}"
    detail = f"{client} last fired a hook here {display.age(sighting.time)}"
    version = versions.read(sighting.client_version)
    fix = ""
    if version and (condition := host.client.judge(version, "that version")).level != "ok":
        detail += f"; {condition.detail}"
        fix = condition.fix
    if change := _change_since(sighting, root, set_up):
        return unseen(check, f"{NOT_SEEN} {change}. {detail}", _how_to_see(host))
    # What is wrong with that client is no fault, as it may have been replaced since.
    return warning(check, detail, fix) if fix else ok(check, detail)


def _change_since(sighting: Sighting, root: Path, set_up: SetUp) -> str:
    """Why the sighting does not vouch for the set-up as it is now, if it does not."""

    def is_newer(path: str | Path) -> bool:
        return files.changed_at(os.path.realpath(path)) > sighting.time

    if on_path := set_up.on_path:
        seen = versions.read(sighting.client_version)
        if seen and on_path.version:
            if seen != on_path.version:
                return f"with {versions.shown(on_path.version)}, the version on PATH"
        elif is_newer(on_path.path):
            return f"since {on_path.path} was installed"
    changed = next(filter(is_newer, set_up.host.paths(root).values()), None)
    return f"since {changed} changed" if changed else ""


def _how_to_see(host: Installer) -> str:
    return (
        f"Start `{host.client.program}` here, trust the folder and the hooks if it asks, send a "
        "prompt, and run `memory-harness doctor` again. If this stays, its settings, flags or "
        "environment turn hooks off."
    )


def gauge(project: Project, name: str) -> Diagnosis:
    conversations = [s.conversation for s in lookup.recent(project.store) if s.host == name]
    latest = next((one for one in conversations if one.model), Conversation())
    limits = _limits(project, name, latest)
    check = f"{name} gauge"
    cycle = next((one.cycle for one in conversations if one.cycle.tokens), None)
    if cycle is None:
        return unseen(check, f"no reading yet; {limits}")
    if cycle.estimated or not cycle.reported:
        detail = f"the host gave no count, so {cycle.tokens:,} tokens is an estimate; {limits}"
        return warning(check, detail, "If the checkpoint request comes late, lower gauge.percent.")
    return ok(check, f"last read {cycle.tokens:,} tokens; {limits}")


def _limits(project: Project, name: str, seen: Conversation) -> str:
    window = window_size.window_in_force(
        project, hosts.load(name), seen.model, seen.model_window, seen.tokens_reached
    )
    percent = project.config.gauge.percent
    threshold = request.threshold(window, percent)
    rule = f"gauge.percent, {percent}% of the window"
    if threshold < window.size * percent // 100:
        rule = f"kept short of compaction at {window.trigger:,}"
    return f"window {window.size:,} ({window.source}); threshold {threshold:,} ({rule})"
