"""Whether an acceptance criterion asks for what a decision has turned down. It is a guess."""

from __future__ import annotations

from memory_harness.memory.decisions.facts import DecisionFacts
from memory_harness.text import words

_NEGATIONS = frozenset("no not avoid without 不 别 勿 没 禁 无".split())


def replaced_by(criterion: str, decision: DecisionFacts) -> bool:
    """It has all the words of a rejected option, and neither forbids that nor names the choice."""
    asked = _terms(criterion)
    chosen = _terms(decision.title)
    if chosen <= asked:
        return False
    for option in map(_terms, decision.rejected):
        is_forbidden = bool(asked & _NEGATIONS) and not option & _NEGATIONS
        if option - chosen and option <= asked and not is_forbidden:
            return True
    return False


def _terms(text: str) -> set[str]:
    kept = (word for word in words.runs(text) if word.lower() not in words.STOP_WORDS - _NEGATIONS)
    spelled_out = " ".join(kept) + (" not" if "n't" in text.replace("’", "'") else "")
    return set(words.gist(spelled_out))
