"""What the stop gate asks for, and what a handoff takes. Both are pure, and go by the claims."""

from __future__ import annotations

from collections.abc import Collection

from memory_harness.work.claims import (
    AGENT,
    CERTAIN,
    CLEAN,
    DOUBTFUL,
    HOOK_MADE,
    KEPT_BACK,
    MIXED,
    NO_WORK,
    OTHERS,
    TAKEN_IF_NAMED,
    is_within,
)
from memory_harness.work.work import Work

ALL_IN_IT = "**"  # As in `gen/**`, for more generated files than can be named one by one.


def asked_for(work: Work, code: set[str], apart: Collection[str]) -> tuple[list[str], list[str]]:
    """The paths to commit, and those to name if they are the agent's.

    `code` has the uncommitted paths that are not memory files. Those `apart` are not asked for.
    """
    due = [path for path in work.dirty if path not in apart and not work.was_passed_over(path)]
    own = [path for path in due if work.claim(path) == AGENT]
    if code.isdisjoint(own) and _work_in_waiting(work, code):
        own = []  # The memory files are committed together with the work they describe.
    unsure = {*work.claimed(DOUBTFUL, HOOK_MADE), *code.intersection(work.claimed(KEPT_BACK))}
    return own, sorted(unsure.intersection(due, work.turn_paths))


def _work_in_waiting(work: Work, code: set[str]) -> list[str]:
    """The uncommitted work that the notes may well speak of."""
    this_turn = code.intersection(work.turn_paths)
    certain = code.intersection(work.claimed(*CERTAIN))
    return sorted(certain | this_turn.intersection(work.claimed(DOUBTFUL, MIXED)))


def wanted(work: Work, code: set[str], named: list[str], excused: Collection[str]) -> set[str]:
    """What a handoff would take, were nothing barred. `excused` paths are only taken if named."""
    paths = {path for name in named for path in _meant_by(work, name)}
    if not named:
        paths = code.intersection(work.claimed(AGENT)).difference(excused)
    for pair in work.renamed.items():  # Either half of a move brings the other along.
        if not paths.isdisjoint(pair):
            paths |= {path for path in pair if work.claim(path) in TAKEN_IF_NAMED}
    memory = set(work.claimed(*CERTAIN)) - code
    return paths | memory


def _meant_by(work: Work, name: str) -> list[str]:
    """The paths that one argument stands for. It may be a file, a `folder/**` or a folder."""
    if work.claim(name) in TAKEN_IF_NAMED:
        return [name]
    folder, _, last = name.rpartition("/")
    if last == ALL_IN_IT:
        return [p for p in work.claimed(AGENT, DOUBTFUL, HOOK_MADE) if is_within(p, folder)]
    return [path for path in work.claimed(*CERTAIN) if is_within(path, name)]


def half_moves(work: Work, barred: Collection[str]) -> dict[str, str]:
    """The paths whose other half no handoff can take, each with that other half."""
    found = {}
    for new, old in work.renamed.items():
        for path, other in ((new, old), (old, new)):
            is_free = work.claim(other) in (CLEAN, *TAKEN_IF_NAMED) and other not in barred
            stays = other.startswith("..") or not is_free
            if stays and work.claim(path) in TAKEN_IF_NAMED and path not in barred:
                found[path] = other
    return found


def _may_yet_be_the_agents(work: Work, path: str, named: list[str]) -> bool:
    if work.claim(path) not in (MIXED, OTHERS):
        return False
    claim_before = work.unsettled[path]
    return claim_before in CERTAIN or (claim_before == CLEAN and path in named)


class Choice:
    """The paths that a handoff commits, and those that it leaves out, grouped by the reason."""

    def __init__(
        self,
        work: Work,
        code: set[str],
        named: list[str],
        wanted: set[str],
        barred: dict[str, str],
    ) -> None:
        self.barred = barred
        paths = wanted - barred.keys()
        refused = [path for path in named if work.claim(path) != CLEAN and path not in paths]
        only_notes = code.isdisjoint(paths) and paths.isdisjoint(named)
        notes_wait = only_notes and (refused or _work_in_waiting(work, code))
        self.paths = [] if notes_wait else sorted(paths)
        self.waiting_notes = sorted(paths) if notes_wait else []

        left = work.tree.dirty.keys() - paths - barred.keys()
        # An earlier call of the step that is under way may yet turn out to have changed these.
        self.unsettled = [
            path
            for path in work.unsettled
            if path in left and _may_yet_be_the_agents(work, path, named)
        ]
        claims = {path: work.claim(path) for path in sorted(left.difference(self.unsettled))}
        self.unnamed = [path for path, claim in claims.items() if claim == AGENT]
        self.kept_back = [path for path, claim in claims.items() if claim == KEPT_BACK]
        self.doubtful = [path for path, claim in claims.items() if claim in (DOUBTFUL, HOOK_MADE)]
        self.no_work = [path for path, claim in claims.items() if claim in NO_WORK]
        self.mixed = [path for path, claim in claims.items() if claim == MIXED]
        self.others = [path for path, claim in claims.items() if claim == OTHERS]
        self.named_others = [path for path in self.others if path in named]
        # The agent was told that the user may have changed these, and has left them out.
        self._disowned = sorted(set(self.unnamed).intersection(work.reformatted))

    @property
    def needs_an_answer(self) -> bool:
        """Whether the caller can do something about what is left out."""
        can_be_named = self.unnamed or self.kept_back or self.doubtful
        return bool(can_be_named or self.barred or self.unsettled or self.named_others)

    @property
    def settled(self) -> list[str]:
        """Once the agent has been told why, the stop gate does not ask for these."""
        return [*self.kept_back, *self.doubtful, *self.barred, *self.waiting_notes, *self._disowned]
