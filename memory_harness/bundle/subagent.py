"""What binds a subagent: the rules, the freeze list, constraints and the user's instructions."""

from __future__ import annotations

from memory_harness.bundle import earlier, fit
from memory_harness.bundle.fit import ESSENTIAL, Section
from memory_harness.bundle.sections import Reader, title
from memory_harness.memory import extracts
from memory_harness.messages import journal_messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.journal.entries import Entry
    from memory_harness.project.project import Project


ROOM = 2_000
_FOR_THE_USERS_WORDS = 900


def build(project: Project, found: list[Entry]) -> str:
    locations = project.locations
    reader = Reader(project)
    said = earlier.for_subagent(found, _FOR_THE_USERS_WORDS).text
    rules = extracts.from_top(project, "rules", locations.rules())
    constraints = [f"- {line}" for line in extracts.constraints(project)]
    sections = [
        *(Section(title(r.name), r.name, r.total).quote(ESSENTIAL, r.blocks) for r in rules),
        Section("=== Constraints ===", "the constraints").claim(
            ESSENTIAL, [*enumerate(constraints)]
        ),
        reader.freeze(),
    ]
    fit.share(sections, ROOM - len(said) - len(journal_messages.SUBAGENT_OPENING) - 150, len)
    parts = [section.render() for section in sections if section.kept]
    if short := fit.left_out(sections):
        parts.append(f"Left out for length: {', '.join(short)}.")
    parts += [said] * bool(said)
    return "\n\n".join([journal_messages.SUBAGENT_OPENING, *parts]) if parts else ""
