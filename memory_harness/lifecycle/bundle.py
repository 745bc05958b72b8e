"""The bundle: the memory files and measured facts, fitted to the host's limit."""

from __future__ import annotations

from memory_harness import messages, redact, text
from memory_harness.lifecycle import facts
from memory_harness.memory import fit
from memory_harness.memory.fit import ESSENTIAL, Section
from memory_harness.memory.progress import Progress
from memory_harness.memory.sections import Reader
from memory_harness.recall import offer
from memory_harness.state.checkpoints import Latest
from memory_harness.state.work import Work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.scene import Scene

MOST = 10_000  # Even where a host takes more: every token here is paid for at every step.
_MARGIN = 250  # `fit` can only estimate the marks that it puts at gaps.


class Bundle:
    def __init__(self, content: str, sections: list[Section], problems: list[str]) -> None:
        self.text = content
        self.sections = sections
        self.problems = problems


def give(scene: Scene, occasion: str) -> None:
    compacted = occasion == "compact"
    built = build(scene, compacted=compacted)
    scene.faults += built.problems
    scene.verdict.context.insert(0, built.text)
    if not scene.event.subagent:
        scene.session.owed_bundle = ""
        offer.note_shown(scene, built.text, afresh=compacted)
        scene.log("compacted" if compacted else "bundle", occasion)


def build(scene: Scene, *, compacted: bool = False) -> Bundle:
    project, host = scene.project, scene.host
    reader, progress, latest = Reader(project), Progress(project), Latest(project.store)
    unsettled = facts.left_stale(scene, latest, progress)
    behind = scene.work.stale or (Work.load(project.store, unsettled.id).stale if unsettled else [])
    commits = project.repository is not None and scene.config.stop.dirty != "off"
    opening = messages.bundle_opening(progress.name, project.decisions, commits)
    scene.session.found_stale = bool(unsettled and behind)
    label = messages.out_of_date(behind) if behind else ""
    memory = [*reader.standing(), reader.requirements(), reader.progress(progress, label)]
    memory += [reader.tasks(), *reader.decisions(), *reader.learned()]
    freeze = reader.freeze()

    # The last lines are the first to be cut, so what a compaction has just lost comes first.
    lines = facts.of_session(scene) if compacted else []
    lines += [f"Tell the user: {problem}" for problem in reader.problems[:5]]
    if not progress.digest and not progress.problem:
        lines.append(f"{progress.name} says nothing yet. {label}".strip())
    if unsettled:
        how = "died" if unsettled.ended in ("", "died") else "ended"
        lines.append(f"The previous session {how} without a handoff, {text.age(unsettled.seen)}.")
    lines += facts.of_project(scene, progress, latest, memory)
    sections = [
        _own("", opening),
        *memory,
        _own("=== Measured facts ===", [f"- {line}" for line in lines]),
        *freeze,
    ]
    content = fit.fit(sections, min(host.limit, MOST) - _MARGIN, host.size)
    return Bundle(content, sections, reader.problems)


def _own(title: str, lines: list[str]) -> Section:
    return Section(title).claim(ESSENTIAL, list(enumerate(map(redact.redact, lines))))
