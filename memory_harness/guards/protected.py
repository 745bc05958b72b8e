"""Rules and settings, which the agent may edit only with the user's approval.

`protected_changes` reports the changes that nobody was asked about.
"""

from __future__ import annotations

from memory_harness.events import Finding
from memory_harness.project.locations import BOOT, BRANCH_FILES, BRANCHES, CONFIG, FREEZE, RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session

_THE_AGENTS_OWN = (f"{BOOT}/30-", f"{BOOT}/40-")


def is_protected(project: Project, path: str) -> bool:
    name = project.locations.plain(path).lower()
    in_boot = name.startswith(f"{BOOT}/") and not name.startswith(_THE_AGENTS_OWN)
    binds = in_boot or name == CONFIG or holds_rules(name)
    return binds and name != project.locations.progress().name.lower()


def holds_rules(name: str) -> bool:
    """Whether it is a RULES.md or a freeze list. The name is in lower case."""
    endings = (f"/{BRANCH_FILES['freeze']}", f"/{BRANCH_FILES['rules'].lower()}")
    in_branch = name.startswith(f"{BRANCHES}/") and name.endswith(endings)
    return in_branch or name in (FREEZE, RULES.lower())


def ask_about_call(project: Project, paths: list[str]) -> list[Finding]:
    protected = [path for path in paths if is_protected(project, path)]
    if not (protected and project.config.guards.protected):
        return []
    from memory_harness.memory import blanks
    from memory_harness.messages import guard_messages

    written_by_user = [path for path in protected if not blanks.is_blank(project, path)]
    if not written_by_user:
        return []
    path = written_by_user[-1]
    return [Finding("protected", f"asked about {path}", guard_messages.protected_edit(path))]


def note_edits(project: Project, session: Session, event: Event, edits: list[str]) -> None:
    """The user approved these edits. Where the host cannot ask, they are reported afterwards."""
    notes = session.guard_notes
    approved = [path for path in edits if is_protected(project, path)]
    if not (approved and notes.protected and event.host.can_ask(event)):
        return
    digests = {path: project.locations.named(path).digest() for path in approved}
    notes.protected_seen(notes.protected | digests)
