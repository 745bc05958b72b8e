"""At the end of a turn: refuse while the tree is dirty or PROGRESS.md is stale, up to a limit."""

from __future__ import annotations

from memory_harness import hosts
from memory_harness.guards import boundaries
from memory_harness.lifecycle import gauge, sealing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.scene import Scene


class Facts:
    def __init__(self) -> None:
        self.stale: list[str] = []
        self.dirty: list[str] = []
        self.excused: list[str] = []  # Dirty, but named under `Uncommitted`.
        self.unverified = False
        self.concerns: list[str] = []  # The guards' words, each said only once.
        self.exemption = ""
        self.refusals = 0
        self.most_refusals = 0


def judge(facts: Facts) -> tuple[str, str]:
    """The verdict (allow, refuse or release) and its reason."""
    wrong = ["dirty"] * bool(facts.dirty) + ["stale"] * bool(facts.stale)
    wrong += ["unverified"] * facts.unverified + ["guarded"] * bool(facts.concerns)
    if facts.exemption or not facts.most_refusals:
        return "allow", facts.exemption or "the stop gate is off"
    if not wrong:
        return "allow", "nothing is dirty or stale"
    return "refuse" if facts.refusals < facts.most_refusals else "release", " and ".join(wrong)


def gather(scene: Scene) -> Facts:
    facts, work, config = Facts(), scene.work, scene.config.stop
    facts.refusals, facts.most_refusals = scene.session.refusals, config.max_refusals
    facts.exemption = _exemption(scene)
    facts.stale = work.stale if config.stale else []
    if scene.blind:
        return facts
    if scene.config.verify.before_stop and scene.turn_work:
        from memory_harness.guards import evidence

        facts.unverified = evidence.lacks_green_run(scene)
    if config.dirty == "strict":
        facts.dirty = sorted(
            path for path in work.tree.dirty if not path.startswith(hosts.SETTINGS)
        )
    elif config.dirty == "session":
        facts.excused = _excused(scene, work.dirty) if work.dirty else []
        facts.dirty = sorted(set(work.dirty) - set(facts.excused))
    return facts


def _exemption(scene: Scene) -> str:
    repository, work = scene.project.repository, scene.work
    if not work.turn_paths:
        return "this turn changed nothing"
    if scene.session.was_asked and not work.did_work:
        return "the session only read, and wrote the checkpoint it was asked for"
    if scene.event.planning:
        return "plan mode"
    if scene.event.background_agent:
        return "a background agent is running"
    return "a merge or rebase is under way" if repository and repository.mid_operation() else ""


def _excused(scene: Scene, dirty: list[str]) -> list[str]:
    from memory_harness.memory.progress import Progress, entry_covers

    entries, work = Progress(scene.project).uncommitted, scene.work
    if set(entries) - set(work.declared):
        inherited = sealing.committed_entries(scene, work.tree.head)
        entries = [entry for entry in entries if entry in work.declared or entry not in inherited]
    named = {path for path in dirty if any(entry_covers(entry, path) for entry in entries)}
    others = set(scene.project.work_among(dirty))
    return [path for path in dirty if path in named or path not in others] if named else []


def handle(scene: Scene) -> None:
    event, session = scene.event, scene.session
    if event.subagent:
        return
    gauge.read(scene, len(event.message))
    boundaries.report_protected(scene)
    touched_frozen = boundaries.frozen_changes(scene)
    scene.work.turn_paths = sorted({*scene.work.turn_paths, *touched_frozen})
    facts = gather(scene)
    # A file that is to be put back is not also to be committed.
    facts.dirty = [path for path in facts.dirty if path not in touched_frozen]
    facts.stale = [path for path in facts.stale if path not in touched_frozen]
    if not facts.exemption and facts.refusals < facts.most_refusals:
        _add_concerns(scene, facts, touched_frozen)
    verdict, reason = judge(facts)
    if verdict == "refuse":
        session.refusals += 1
        scene.verdict.refusal = _refusal(scene, facts)
    else:
        _tell_user(scene, facts, verdict, touched_frozen)
        session.ran_shell = False
        if not event.background_agent:  # Its work belongs to this turn.
            scene.work.close_turn()
            session.close_turn()
    scene.log(verdict, reason)


def _add_concerns(scene: Scene, facts: Facts, touched_frozen: list[str]) -> None:
    from memory_harness.guards import evidence, removals, secrets

    facts.concerns = boundaries.frozen_concerns(scene, touched_frozen)
    facts.concerns += secrets.concerns(scene, scene.work.dirty)
    facts.concerns += removals.concerns(scene) + evidence.concerns(scene)


def _refusal(scene: Scene, facts: Facts) -> str:
    from memory_harness import messages

    certain = set(scene.work.exact)
    exact = [path for path in facts.dirty if path in certain]
    loose = [path for path in facts.dirty if path not in certain]
    strict = scene.config.stop.dirty == "strict"
    progress, repository = scene.project.progress, scene.project.repository
    # It is about to be dirty, and naming it now saves a second refusal. git may ignore it, though.
    if (
        exact
        and facts.stale
        and progress not in facts.dirty
        and repository
        and repository.tracked(progress)
    ):
        exact.insert(0, progress)
    lines = messages.stop_refusal(progress, facts.stale, exact, loose, strict)
    return messages.stop_message(facts.concerns + [messages.VERIFY] * facts.unverified + lines)


def _tell_user(scene: Scene, facts: Facts, verdict: str, touched_frozen: list[str]) -> None:
    from memory_harness import messages

    progress, notices = scene.project.progress, scene.verdict.notices
    if touched_frozen:
        notices.append(messages.frozen_left(touched_frozen))
    if verdict == "release":
        scene.snapshot("stop gate released")
        notices.append(
            messages.stop_released(
                progress, facts.refusals, facts.stale, facts.dirty, facts.unverified
            )
        )
    elif facts.excused and not facts.exemption and facts.excused != scene.work.announced:
        scene.work.announced = facts.excused
        notices.append(messages.left_uncommitted(progress, facts.excused))
