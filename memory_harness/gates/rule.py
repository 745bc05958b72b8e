"""What becomes of a call that meets a rule."""

from typing import Literal

# `wait` stands in for `ask` where the host cannot put a call to the user.
Verdict = Literal["pass", "ask", "remind", "wait", "deny"]


def judge(action: str, *, reminded: bool, can_ask: bool, answered: bool) -> Verdict:
    """`reminded`: in this cycle. `answered`: the user has had their say on it for this turn."""
    if action == "deny":
        return "deny"
    if action == "remind":
        return "pass" if reminded else "remind"
    if answered:
        return "pass"
    return "ask" if can_ask else "wait"


def deciding(verdicts: list[Verdict]) -> tuple[Verdict, ...]:
    """Which of several rules' verdicts are given now. The others keep for the next try."""
    for together in (("deny",), ("remind", "wait"), ("ask",)):
        if any(verdict in together for verdict in verdicts):
            return together
    return ()
