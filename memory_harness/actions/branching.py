"""Making the branch that a handoff is to commit on."""

from __future__ import annotations

from memory_harness.checkpoints import uncommitted
from memory_harness.enforcing import handing_off
from memory_harness.errors import Fault
from memory_harness.messages import handoff_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.system.commit import CommitFailed, start_branch


def cut(project: Project, caller: Session | None, name: str) -> list[str]:
    """Nothing is done where no commit can follow, or on that very branch, as at a second try."""
    repository = project.repository
    if repository is None or repository.mid_operation() or uncommitted.obstacle(project, caller):
        return []
    if name and repository.branch() == name:
        return []
    if repository.lines("check-ref-format", "--branch", name) != [name]:
        raise Fault(handoff_messages.not_a_branch_name(name))
    if f"refs/heads/{name}" in repository.refs():
        raise Fault(handoff_messages.branch_exists(name))
    said = handing_off.before_new_branch(project, caller, name)
    try:
        start_branch(repository, name)
    except CommitFailed as failure:
        raise Fault(handoff_messages.branch_not_made(name, str(failure))) from None
    return said
