"""Whether a turn may end."""

from typing import Literal, NamedTuple

from memory_harness.events import Finding

MOST_FORGIVEN = 50
SETTLED = "nothing is dirty or stale"


class Facts:
    def __init__(self, refusals: int, most_refusals: int) -> None:
        self.refusals = refusals
        self.most_refusals = most_refusals
        self.exemption = ""
        self.stale: list[str] = []
        self.dirty: list[str] = []
        self.excused: list[str] = []  # Dirty, and allowed to stay so.
        self.unsure: list[str] = []  # The agent is asked once whether these are its own.
        self.barred: dict[str, str] = {}  # Why no commit of ours can take them.
        self.no_commit = ""  # Why no commit is asked for.
        self.needs_branch = False  # A rule is against committing on this one.
        self.rules: list[str] = []  # What the rules say about the commit that is asked for.
        self.rule_ids: list[str] = []  # Of the rules among the findings.
        self.capped = False
        self.obeyed = False  # All that the last refusal asked for was done.
        self.frozen: list[str] = []  # Changed, and to be put back.
        self.unverified = False
        self.findings: list[Finding] = []  # Each refuses only once.
        self.problems: list[str] = []


class Verdict(NamedTuple):
    kind: Literal["allow", "refuse", "release"]
    reason: str


def exemption(
    *, changed: bool, only_read: bool, planning: bool, waiting: bool, merging: bool
) -> str:
    """Why this stop is not to be judged at all, if it is not."""
    reasons = {
        "this turn changed nothing": not changed,
        "the session only read, and wrote the checkpoint it was asked for": only_read,
        "plan mode": planning,
        "a background agent is running": waiting,
        "a merge or rebase is under way": merging,
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


def may_refuse(facts: Facts) -> bool:
    """A refusal that the agent has obeyed does not count towards the limit."""
    counted = facts.refusals - 1 if facts.obeyed else facts.refusals
    return not facts.capped and counted < facts.most_refusals


def was_obeyed(*, refusals: int, forgiven: int, owed: bool) -> bool:
    """Each refusal may be obeyed and yet lead to the next, so forgiving has its limit too."""
    return refusals > 0 and not owed and forgiven < MOST_FORGIVEN


def judge(facts: Facts) -> Verdict:
    faults = {
        "dirty": facts.dirty or facts.unsure,
        "stale": facts.stale,
        "unverified": facts.unverified,
        "guarded": facts.findings,
    }
    wrong = [name for name, found in faults.items() if found]
    if facts.exemption or not facts.most_refusals:
        return Verdict("allow", facts.exemption or "the stop gate is off")
    if not wrong:
        return Verdict("allow", SETTLED)
    return Verdict("refuse" if may_refuse(facts) else "release", " and ".join(wrong))
