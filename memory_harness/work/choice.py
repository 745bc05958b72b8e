"""What the stop gate asks for, and what a handoff takes. Both are pure, and go by the claims."""

from __future__ import annotations

from memory_harness.work.claims import (
    AGENT,
    CERTAIN,
    CLEAN,
    DOUBTFUL,
    HELD,
    HOOK_MADE,
    MIXED,
    NO_WORK,
    OTHERS,
    TAKEN_IF_NAMED,
    is_within,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from memory_harness.work.work import Work


def asked_for(work: Work, code: set[str], apart: Collection[str]) -> tuple[list[str], list[str]]:
    """The paths to commit, and those to name if they are the agent's.

    `code` has the uncommitted paths that are no memory files. Those `apart` are to stay so.
    """
    due = [path for path in work.dirty if path not in apart and not work.was_passed_over(path)]
    own = [path for path in due if work.claim(path) == AGENT]
    if code.isdisjoint(own) and _waiting(work, code):
        own = []  # Notes wait with their work.
    unsure = {*work.claimed(DOUBTFUL, HOOK_MADE), *code.intersection(work.claimed(HELD))}
    return own, sorted(unsure.intersection(due, work.turn_paths))


def _waiting(work: Work, code: set[str]) -> list[str]:
    """The uncommitted work that the notes may well speak of."""
    this_turn = code.intersection(work.turn_paths)
    return [
        path
        for path in work.claimed(*CERTAIN, DOUBTFUL, MIXED)
        if path in this_turn or (path in code and work.claim(path) in CERTAIN)
    ]


def wanted(work: Work, code: set[str], named: list[str], excused: Collection[str]) -> set[str]:
    """What a handoff would take, were nothing barred. `excused` paths are only taken if named."""
    if named:
        paths = {path for path in named if work.claim(path) in TAKEN_IF_NAMED}
        paths |= {p for p in work.claimed(*CERTAIN) if any(is_within(p, place) for place in named)}
    else:
        paths = code.intersection(work.claimed(AGENT)).difference(excused)
    for pair in work.renamed.items():
        if not paths.isdisjoint(pair):
            paths |= {path for path in pair if work.claim(path) in TAKEN_IF_NAMED}
    return paths | (set(work.claimed(*CERTAIN)) - code)


class Choice:
    """A handoff's paths, and all that it leaves out by the reason."""

    def __init__(
        self,
        work: Work,
        code: set[str],
        named: list[str],
        wanted: set[str],
        barred: dict[str, str],
    ) -> None:
        self.barred = barred
        self.split: dict[str, str] = {}  # Half a move, with the other half.
        paths = wanted - barred.keys()
        for new, old in work.renamed.items():
            for path, other in ((new, old), (old, new)):
                stays = other.startswith("..") or (
                    work.claim(other) != CLEAN and other not in paths
                )
                if path in paths and stays:
                    self.split[path] = other
        paths -= self.split.keys()

        refused = [path for path in named if work.claim(path) != CLEAN and path not in paths]
        only_notes = code.isdisjoint(paths) and paths.isdisjoint(named)
        self.notes_wait = bool(paths and only_notes and (refused or _waiting(work, code)))
        self.paths = [] if self.notes_wait else sorted(paths)
        self._waiting_notes = sorted(paths) if self.notes_wait else []

        left = work.tree.dirty.keys() - paths - barred.keys() - self.split.keys()
        claims = {path: work.claim(path) for path in sorted(left)}
        self.unnamed = [path for path, claim in claims.items() if claim == AGENT]
        self.held = [path for path, claim in claims.items() if claim == HELD]
        self.doubtful = [path for path, claim in claims.items() if claim in (DOUBTFUL, HOOK_MADE)]
        self.no_work = [path for path, claim in claims.items() if claim in NO_WORK]
        self.mixed = [path for path, claim in claims.items() if claim == MIXED]
        self.others = [path for path, claim in claims.items() if claim == OTHERS]

    @property
    def needs_an_answer(self) -> bool:
        """Whether the caller can do something about what is left out."""
        return bool(self.unnamed or self.held or self.doubtful or self.barred or self.split)

    @property
    def settled(self) -> list[str]:
        """Once the agent has been told why, the stop gate does not ask for these."""
        return [*self.held, *self.doubtful, *self.barred, *self.split, *self._waiting_notes]
