"""An edit or an install command that brings in an option which a decision rejected.

Only imports, dependency lists and install commands count. A rejected name anywhere else (a
comment, a variable, the docs) is far more often talk about it than use of it.
"""

from __future__ import annotations

from memory_harness.calls import dependencies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Finding
    from memory_harness.project.locations import Locations
    from memory_harness.project.project import Project
    from memory_harness.work.tracker import Tracker


def after_imports(project: Project, tracker: Tracker, readings: list[Reading]) -> list[Finding]:
    names = {name for reading in readings for name in _brought_in(project.locations, reading)}
    if not names:
        return []
    from memory_harness.project import inventory

    sources = inventory.decision_files(project.locations)
    if any(file.check_ignored for file in sources):
        tracker.end_batch()  # The stamp of such a file may ask git.
    rejected = project.store.cached("rejected", sources, lambda: _list_rejected(project))
    findings = []
    for name in sorted(names):
        _, is_listed, rest = rejected.partition(f"\n{name}\t")
        if is_listed:
            from memory_harness.guards import reversal_finding

            decision_id = rest.partition("\n")[0]
            tracker.end_batch()
            findings += reversal_finding.unless_said(project, tracker.session, name, decision_id)
    return findings


def _brought_in(locations: Locations, reading: Reading) -> set[str]:
    if not reading.may_bring_library:
        return set()
    call = reading.call
    names = dependencies.names_installed(reading.commands)
    if call.added and not call.failed:
        for path in locations.work_among(locations.inside(call.paths)):
            had = dependencies.names_brought(path, call.removed)
            names |= dependencies.names_brought(path, call.added) - had
    return names


def _list_rejected(project: Project) -> str:
    """A line for each rejected name, with its decision. One string loads quicker than a table."""
    from memory_harness.guards import reversal_finding

    rejected = reversal_finding.rejected_names(project)
    return "".join(f"\n{name}\t{decision_id}" for name, decision_id in rejected.items())
