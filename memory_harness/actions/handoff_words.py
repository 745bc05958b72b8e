"""Choosing what a handoff says of the files that it left out, and of what remains to be done."""

from __future__ import annotations

from typing import NamedTuple

from memory_harness.checkpoints import uncommitted
from memory_harness.gates.stop import Facts
from memory_harness.messages import guard_messages, handoff_messages
from memory_harness.work.choice import Choice
from memory_harness.work.claims import BROUGHT, CERTAIN
from memory_harness.work.work import Work


class Place(NamedTuple):
    """Where the caller is, and how it spells our command."""

    root: str
    folder: str
    command: str

    def command_for(self, paths: list[str], *, certain: bool) -> str:
        arguments = uncommitted.as_arguments(self.root, self.folder, paths, certain=certain)
        return handoff_messages.command_to_commit(self.command, arguments)


def left_out(chosen: Choice, others: list[str], work: Work, place: Place) -> list[str]:
    lines = handoff_messages.barred(chosen.barred)
    if chosen.unsettled:
        lines.append(handoff_messages.unsettled(sorted(chosen.unsettled)))
    brought = [path for path in chosen.no_work if work.claim(path) == BROUGHT]
    litter = [path for path in chosen.no_work if work.claim(path) != BROUGHT]
    can_be_named = [
        (handoff_messages.unnamed, chosen.unnamed),
        (handoff_messages.kept_back, chosen.kept_back),
        (handoff_messages.doubtful, chosen.doubtful),
        (handoff_messages.brought, brought),
    ]
    for message, paths in can_be_named:
        if paths:
            command = place.command_for(paths, certain=work.claim(paths[0]) in CERTAIN)
            lines.append(message(paths, command))
    if litter:
        lines.append(handoff_messages.litter(litter))
    if chosen.mixed:
        lines.append(handoff_messages.mixed(chosen.mixed))
    if chosen.named_others:
        lines.append(handoff_messages.named_but_not_yours(chosen.named_others))
    if unnamed_others := [path for path in others if path not in chosen.named_others]:
        lines.append(handoff_messages.left_alone(unnamed_others))
    return lines


def still_to_do(progress: str, facts: Facts, chosen: Choice) -> list[str]:
    """What the stop gate would ask for, apart from what has just been said."""
    lines = [finding.words for finding in facts.findings]
    if facts.unverified:
        lines.append(guard_messages.VERIFY)
    if facts.stale:
        lines.append(handoff_messages.not_covered(progress, facts.stale))
    if new := sorted({*facts.dirty, *facts.unsure} - set(chosen.unnamed)):
        lines.append(handoff_messages.still_uncommitted(new))
    return lines
