"""The main progress file as it was before a branch's or the private one was copied from it.

With that for a base, what either has taken out stays out when they become one file again. A base
that is too old costs at most that. One that is too new would drop entries, so in doubt there is
none.
"""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.merging import progress
from memory_harness.project.lineage import Lineage
from memory_harness.project.locations import vault
from memory_harness.project.project import Project
from memory_harness.system import files
from memory_harness.system.git import Repository
from memory_harness.text import decoding, redact


def record_path(repository: Repository) -> str:
    """This file holds the commit that the default branch was on when the memory became private."""
    return f"{vault(repository)}/began"


def record(project: Project) -> None:
    """Record the default branch's commit, as long as private memory has no progress of its own."""
    repository = project.repository
    locations = project.locations
    if repository is None or locations.main("progress").stamp():
        return
    if any(folder.startswith(locations.private) for folder in locations.branch_folders()):
        return
    shared = locations.shared("progress")
    if not (shared.stamp() and repository.tracked(shared.name)):
        return  # The private one will not start as a copy.
    default = f"refs/heads/{locations.branch().default}"
    if commit := repository.run("rev-parse", "--quiet", "--verify", default):
        files.replace(record_path(repository), commit, durable=True)


def of_progress(project: Project) -> str:
    """The text that the progress file in force was copied from. Empty if it is not known."""
    repository = project.repository
    shared = project.locations.shared("progress")
    if repository is None or not shared.in_tree:
        return ""
    commits = []
    if project.locations.private:
        commits.append((files.read(record_path(repository)) or b"").decode().strip())
    if project.locations.branch().folder:
        commits.append(_cut_at(repository, project.locations.branch().default))
    if not (commits and all(commits)):
        return ""
    try:
        oldest = repository.lines("merge-base", "--octopus", *commits)
        data = repository.checked_out(oldest[0], shared.in_tree) if oldest else None
        return decoding.decode(data or b"", shared.name)
    except Fault:
        return ""


def what_was_lifted(name: str, before: str, merged: str) -> list[str]:
    """A notice for each constraint that the merge took out."""
    lifted = map(redact.redact, progress.lifted_constraints(before, merged))
    return [f"Took a constraint out of {name}, as you had in your own copy: {c}" for c in lifted]


def _cut_at(repository: Repository, default: str) -> str:
    """Empty unless this branch was cut from the default one: another's progress may be older."""
    name = repository.branch()
    lineage = Lineage(repository, repository.refs())
    if not name or lineage.parent(name) != default or lineage.former_names(name):
        return ""
    beginning = lineage.beginning(name)
    return beginning.commit if beginning else ""
