"""Rules and settings, which the agent may not change without the user's word."""

from __future__ import annotations

from memory_harness.calls import shell
from memory_harness.events import Finding
from memory_harness.guards import table
from memory_harness.messages import guard_messages
from memory_harness.project.locations import BOOT, BRANCH_FILES, BRANCHES, CONFIG, FREEZE, RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.work.tracker import Tracker
    from memory_harness.work.work import Work


_THE_AGENTS_OWN = (f"{BOOT}/30-", f"{BOOT}/40-")


def _is_protected(project: Project, path: str) -> bool:
    named = project.locations.plain(path).lower()
    in_boot = named.startswith(f"{BOOT}/") and not named.startswith(_THE_AGENTS_OWN)
    binds = in_boot or named in (RULES.lower(), CONFIG) or _is_freeze_list(named)
    return binds and named != project.locations.progress().name.lower()


def _is_freeze_list(name: str) -> bool:
    in_branch = name.startswith(f"{BRANCHES}/") and name.endswith(f"/{BRANCH_FILES['freeze']}")
    return in_branch or name == FREEZE


def before_edit(project: Project, paths: list[str]) -> Finding | None:
    found = [path for path in paths if _is_protected(project, path)]
    if not (found and project.config.guards.protected):
        return None
    from memory_harness.memory import blanks

    if not (found := [path for path in found if not blanks.is_blank(project, path)]):
        return None
    return Finding(
        "protected", f"asked about {found[-1]}", guard_messages.protected_edit(found[-1])
    )


def _contents(project: Project) -> dict[str, str]:
    locations = project.locations
    found = [*locations.rules(), locations.own(CONFIG), *locations.markdown_in(BOOT)]
    found += locations.layers("freeze")
    return {file.name: file.digest() for file in found if _is_protected(project, file.name)}


def watch(project: Project, tracker: Tracker) -> None:
    _seen(project, tracker, _contents(project) if project.config.guards.protected else {})


def _seen(project: Project, tracker: Tracker, contents: dict[str, str]) -> None:
    with tracker.changing() as session:
        session.guard_notes.protected_seen(contents if project.config.guards.protected else {})


def accept(project: Project, tracker: Tracker, approved: list[str]) -> None:
    watched = tracker.session.guard_notes.protected
    paths = [path for path in approved if watched and _is_protected(project, path)]
    if digests := {path: project.locations.named(path).digest() for path in paths}:
        with tracker.changing() as session:
            session.guard_notes.protected_seen(session.guard_notes.protected | digests)


def changes(project: Project, tracker: Tracker) -> list[Finding]:
    """Since they were last watched, which they now are again.

    This goes by the switch as it stood before the change, which may have been to turn it off.
    """
    work = tracker.look()
    before = tracker.session.guard_notes.protected
    if not (before or project.config.guards.protected):
        return []
    now = table.guarded("protected", lambda: _contents(project), before)
    if now != before or not project.config.guards.protected:
        _seen(project, tracker, now)
    return table.guarded("protected", lambda: _changes(project, before, now, work), [])


def _changes(
    project: Project, before: dict[str, str], now: dict[str, str], work: Work
) -> list[Finding]:
    repository = project.repository
    findings = []
    names = before.keys() | now.keys() if before else ()
    for name in sorted(n for n in names if before.get(n, "") != now.get(n, "")):
        from memory_harness.memory import amendments

        by_command = amendments.explain(
            project.store, name, before.get(name, ""), now.get(name, "")
        )
        if by_command and _is_freeze_list(project.locations.plain(name).lower()):
            continue  # `freeze` only tightens.
        # Older permissions let an agent run `config set` unasked, and it may have committed since.
        clean = not (
            by_command or work.git_failed or name in work.tree.dirty or name in work.uncommitted
        )
        gone_with_branch = name.startswith(BRANCHES) and not now.get(name)
        if repository and clean and (gone_with_branch or repository.tracked(name)):
            continue  # A pull or a branch switch brought it, or the user committed it.
        restore = f"memory-harness restore {shell.quoted(name)}" if before.get(name) else ""
        notice = guard_messages.protected_changed(name, restore)
        findings.append(Finding("protected", f"{name} changed", notice=notice))
    return findings
