"""A refusal for the model, or what the user is to know once a turn ends."""

from __future__ import annotations

from memory_harness.checkpoints import uncommitted
from memory_harness.events import Reply
from memory_harness.gates.stop import Facts
from memory_harness.messages import commit_messages, guard_messages, stop_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.state import kinds
from memory_harness.state.store import Store
from memory_harness.work import litter
from memory_harness.work.claims import AGENT, KEPT_BACK, MIXED
from memory_harness.work.work import Work

_MOST_BARRED = 5
_LITTER_NAMED = "litter.json"


def refusal(
    project: Project, session: Session, work: Work, facts: Facts, progress: str, folder: str
) -> str:
    strict = project.config.stop.dirty == "strict"
    own = [path for path in facts.dirty if work.claim(path) == AGENT]
    lines = [finding.words for finding in facts.findings]
    if facts.unverified:
        lines.append(guard_messages.VERIFY)
    lines += stop_messages.stop_refusal(
        progress,
        stale=facts.stale,
        own=own,
        doubtful=[path for path in facts.unsure if work.claim(path) != KEPT_BACK],
        kept_back=[path for path in facts.unsure if work.claim(path) == KEPT_BACK],
        others=[path for path in facts.dirty if work.claim(path) != AGENT],
    )
    for path, why in sorted(facts.barred.items())[:_MOST_BARRED]:
        lines.append(commit_messages.barred(path, why))
    commits = uncommitted.gate_wants_commits(project) and not (facts.no_commit or work.git_failed)
    # With work that has to stay uncommitted, a handoff would only wait for it.
    all_must_stay = bool(work.dirty) and not (facts.dirty or facts.unsure)
    if facts.stale and (all_must_stay or not commits):
        lines.append(stop_messages.run_checkpoint(session.command))
    elif facts.stale or facts.dirty or facts.unsure:
        code = project.locations.work_among(own)
        certain = uncommitted.as_arguments(project.root, folder, code, certain=True)
        unsure = uncommitted.as_arguments(project.root, folder, facts.unsure)
        lines += facts.rules
        lines += stop_messages.way_out(
            session.command,
            certain if own or not facts.unsure else None,
            unsure,
            stale=bool(facts.stale),
            strict=strict,
            on_new_branch=facts.needs_branch,
        )
    return stop_messages.stop_message(lines)


def tell_user(
    project: Project,
    session: Session,
    work: Work,
    facts: Facts,
    progress: str,
    released: bool,
    reply: Reply,
) -> None:
    if facts.frozen:
        reply.tell_user(guard_messages.frozen_left(facts.frozen))
    if released:
        refusals = None if facts.capped else session.turn.refusals
        reply.tell_user(
            stop_messages.stop_released(
                progress, refusals, facts.stale, facts.dirty, facts.unverified
            )
        )
    if project.config.stop.dirty != "off" and not (facts.exemption or work.git_failed):
        _name_what_stays(project, work, facts, progress, reply)
    if new := _litter_not_yet_named(project.store, work.litter):
        reply.tell_user(stop_messages.litter_left(new))


def _name_what_stays(
    project: Project, work: Work, facts: Facts, progress: str, reply: Reply
) -> None:
    staying = sorted(set(work.dirty) - {*facts.dirty, *facts.frozen})
    is_news = not set(staying) <= set(work.announced)
    if facts.no_commit:
        if staying and not work.announced:
            reply.tell_user(stop_messages.commits_banned(facts.no_commit, staying))
    elif is_news:
        code = project.locations.work_among(staying)
        noted = [path for path in facts.excused if work.claim(path) != MIXED]
        mixed = [path for path in staying if work.claim(path) == MIXED]
        rest = sorted(set(code) - {*noted, *mixed, *facts.barred})
        reply.tell_user(*stop_messages.left_uncommitted(progress, noted, mixed, facts.barred, rest))
    if staying:
        work.user_told_of(staying)


def _litter_not_yet_named(store: Store, roots: list[str]) -> list[str]:
    """The user hears of each kind of litter only once in a checkout."""
    if not roots:
        return []
    stored = store.read(_LITTER_NAMED).get("shapes")
    named = (stored if isinstance(stored, str) else "").split("\n")
    new = {shape: name for shape, name in litter.by_shape(roots).items() if shape not in named}
    if new:
        kept = [*named, *new][-kinds.LITTER.most_items :]
        store.write(_LITTER_NAMED, {"shapes": "\n".join(kept)})
    return sorted(new.values())
