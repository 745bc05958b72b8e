"""`doctor`'s report of what a host has been seen to do here. Settings alone prove nothing."""

from __future__ import annotations

import os
import time

from memory_harness import hosts
from memory_harness.doctor.diagnosis import Diagnosis, Fired, ok, unseen, warning
from memory_harness.doctor.settings_checkup import SetUp
from memory_harness.gates import request
from memory_harness.hosts import fingerprints
from memory_harness.hosts.installer import Installer
from memory_harness.project.project import Project
from memory_harness.session import lookup, sightings, trail, window_size
from memory_harness.session.conversation import Conversation
from memory_harness.session.sightings import Sighting
from memory_harness.system import files, platform, versions
from memory_harness.text import display

NOT_SEEN = "not seen to run yet"
_RECENT_SECONDS = 3600


def hooks(project: Project, set_up: SetUp, failed_rehearsal: Diagnosis | None) -> Fired:
    """What a host once did is beside the point if the hooks fail now."""
    name = set_up.host.name
    sighting = sightings.last(project, name)
    return Fired(
        **(failed_rehearsal or _judge(set_up, sighting)).model_dump(),
        host=name,
        last_fired=display.timestamp(sighting.time) if sighting else None,
        client_version=(sighting.client_version or None) if sighting else None,
    )


def _judge(set_up: SetUp, sighting: Sighting | None) -> Diagnosis:
    host = set_up.host
    check = f"{host.name} hooks"
    if sighting is None:
        return unseen(check, f"{host.title} is {NOT_SEEN} in this folder", _how_to_see(set_up))
    client = f"{host.title} {sighting.client_version or '(version unknown)'}"
    fired = f"{client} last fired a hook here {display.age(sighting.time)}"
    if change := _new_major_version(sighting, set_up) or _changed_settings(sighting):
        return unseen(check, f"{NOT_SEEN} {change}. {fired}", _how_to_see(set_up))
    if sighting.failed:
        log = platform.data(trail.FAULT_LOG)
        fix = f"Read the cause in {log}. A new session clears this warning."
        return warning(check, f"{fired}, but its {sighting.failed} hook has failed", fix)
    if any(condition.level == "fault" for condition in set_up.conditions):
        return warning(check, f"{fired}, but its set-up has a fault", _see_below(host))
    version = versions.read(sighting.client_version)
    if version and (condition := host.client.judge(version, "that version")).level != "ok":
        # What is wrong with that client is no fault, as it may have been replaced since.
        return warning(check, f"{fired}; {condition.detail}", condition.fix)
    if time.time() - sighting.time > _RECENT_SECONDS:
        # Only the user knows whether the host has been idle, or has dropped the hooks.
        fired += f". If you have used it here since, look for {host.reasons_to_skip}"
    return ok(check, fired)


def _new_major_version(sighting: Sighting, set_up: SetUp) -> str:
    """Smaller updates do not count. They come daily, and an editor's own copy lags behind."""
    on_path = set_up.on_path
    if on_path is None or on_path.version is None:
        return ""
    if seen := versions.read(sighting.client_version):
        is_new = on_path.version[0] > seen[0]
    else:
        installed = files.changed_at(os.path.realpath(on_path.path))
        has_earlier_major = on_path.version[0] > set_up.host.client.oldest_supported[0]
        is_new = has_earlier_major and installed > sighting.began
    return f"with {versions.shown(on_path.version)}, the version on PATH" if is_new else ""


def _changed_settings(sighting: Sighting) -> str:
    """It goes by the paths that the hook saw, as a client's variables may differ from ours."""
    for path, fingerprint in sighting.settings.items():
        if fingerprints.of_file(path) != fingerprint:
            return f"since the hook settings in {path} changed"
    return ""


def _see_below(host: Installer) -> str:
    return f"See `{host.name} settings` below."


def _how_to_see(set_up: SetUp) -> str:
    host = set_up.host
    steps = (
        f"a new `{host.client.program}` session here, send a prompt, and run `memory-harness "
        f"doctor` again. If this stays, look for {host.reasons_to_skip}."
    )
    if all(condition.level == "ok" for condition in set_up.conditions):
        return f"Start {steps}"
    return f"{_see_below(host)} Then start {steps}"


def gauge(project: Project, name: str) -> Diagnosis:
    conversations = [s.conversation for s in lookup.recent(project.store) if s.host == name]
    latest = next((one for one in conversations if one.model), Conversation())
    limits = _limits(project, name, latest)
    check = f"{name} gauge"
    cycle = next((one.cycle for one in conversations if one.cycle.tokens), None)
    if cycle is None:
        return unseen(check, f"no reading yet; {limits}")
    if cycle.estimated:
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
