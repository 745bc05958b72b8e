"""Telling the user of a change to the rules or settings that they did not approve."""

from __future__ import annotations

from memory_harness.calls import shell
from memory_harness.events import Finding
from memory_harness.guards.protected import holds_rules, is_protected
from memory_harness.memory import amendments
from memory_harness.messages import guard_messages
from memory_harness.project import inventory
from memory_harness.project.locations import BOOT, BRANCHES, CONFIG
from memory_harness.project.project import Project
from memory_harness.system import deadline
from memory_harness.work.tracker import Tracker
from memory_harness.work.work import Work

_NAME = "the protected guard"


def at_start(project: Project, tracker: Tracker) -> None:
    digests = _digests(project) if project.config.guards.protected else {}
    with tracker.changing() as session:
        session.guard_notes.protected_seen(digests)


def between_turns(project: Project, tracker: Tracker) -> list[Finding]:
    """What has changed since the last time.

    This goes by the switch as it stood before the change, which may have been to turn it off.
    """
    work = tracker.look()
    before = tracker.session.guard_notes.protected
    is_on = project.config.guards.protected
    if not (before or is_on):
        return []
    now = deadline.extra(_NAME, lambda: _digests(project), before)
    if now != before or not is_on:
        with tracker.changing() as session:
            session.guard_notes.protected_seen(now if is_on else {})
    if not before:
        return []
    return deadline.extra(_NAME, lambda: _findings(project, before, now, work), [])


def _digests(project: Project) -> dict[str, str]:
    locations = project.locations
    files = [
        *inventory.rules(locations),
        locations.own(CONFIG),
        *inventory.markdown_in(locations, BOOT),
    ]
    files += locations.layers("freeze")
    return {file.name: file.digest() for file in files if is_protected(project, file.name)}


def _findings(
    project: Project, before: dict[str, str], now: dict[str, str], work: Work
) -> list[Finding]:
    findings = []
    for name in sorted(before.keys() | now.keys()):
        old = before.get(name, "")
        new = now.get(name, "")
        if old == new or _needs_no_notice(project, work, name, old, new):
            continue
        restore = f"memory-harness restore {shell.quoted(name)}" if old else ""
        notice = guard_messages.protected_changed(name, restore)
        findings.append(Finding("protected", f"{name} changed", notice=notice))
    return findings


def _needs_no_notice(project: Project, work: Work, name: str, old: str, new: str) -> bool:
    if amendments.explain(project.store, name, old, new):
        # `freeze` only tightens, and each rule has a notice of its own. But the user's permissions
        # may let an agent run `config set` unasked, and commit the result.
        return holds_rules(project.locations.plain(name).lower())
    is_uncommitted = name in work.tree.dirty or name in work.uncommitted
    if project.repository is None or work.git_failed or is_uncommitted:
        return False
    # A pull or a branch switch brought the change, or the user committed it.
    went_with_branch = name.startswith(BRANCHES) and not new
    return went_with_branch or bool(project.repository.tracked(name))
