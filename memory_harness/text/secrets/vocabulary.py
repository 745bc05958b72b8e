"""Ruling most cues out of a long text at once. There are some 200, and each would take a pass."""

from __future__ import annotations

_LONG = 200_000
_LONGEST_CUE = 100


class Vocabulary:
    """The distinct words of a text, which are far fewer than its words."""

    def __init__(self, lowered: str = "") -> None:
        self._words: str | None = None  # None: the text is short, so nothing is ruled out.
        if len(lowered) > _LONG:
            words: set[str] = set()
            for start in range(0, len(lowered), _LONG):
                words.update(lowered[start : start + _LONG + _LONGEST_CUE].split())
            self._words = " ".join(words)

    def may_have(self, cue: str) -> bool:
        words = self._words
        return words is None or all(part in words for part in cue.lower().split())
