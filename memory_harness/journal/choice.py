"""Choosing among the user's words when not all of them fit."""

from __future__ import annotations

import re

from memory_harness.journal import sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.journal.sentences import Sentence


GAP = "[…]"
_LONG_MESSAGE = 500
_VERY_LONG_MESSAGE = 2_000
_OPENING = 300


class Message:
    def __init__(self, text: str, *, opens: bool = False, weight: int = 0) -> None:
        self.text = text
        self.opens = opens  # Its opening is kept whatever it says.
        self.weight = weight


def shorten(text: str, room: int) -> str:
    return choose([Message(text, opens=True)], room)[0]


def choose(messages: list[Message], room: int) -> list[str]:
    """What to show of each message, as written and in its order; empty if nothing."""
    if sum(len(message.text) for message in messages) <= room:
        return [message.text for message in messages]
    ranked, seen = [], set[str]()
    for number in reversed(range(len(messages))):  # Of repeats, the newest stands.
        ranked += _ranked(number, messages[number], seen)
    kept: list[list[Sentence]] = [[] for _ in messages]
    for _, number, sentence in sorted(ranked, key=lambda entry: (-entry[0], -entry[1])):
        if (cost := len(sentence.text) + len(GAP) + 2) <= room:
            room -= cost
            kept[number].append(sentence)
    return [joined(m.text, chosen) for m, chosen in zip(messages, kept, strict=True)]


def _ranked(number: int, message: Message, seen: set[str]) -> list[tuple[float, int, Sentence]]:
    """Cues rank; they never filter."""
    long, very_long = (len(message.text) > n for n in (_LONG_MESSAGE, _VERY_LONG_MESSAGE))
    found: list[tuple[float, int, Sentence]] = []
    opening = _OPENING if message.opens else 0
    for sentence in sentences.cut(message.text):
        said = " ".join(sentence.text.lower().split())
        said = (
            re.sub(r"\d+", "0", said) if very_long else said
        )  # A log repeats but for its numbers.
        is_opening = opening > 0 and not sentence.marked and (sentence.prose or not long)
        if not is_opening and (said in seen or (long and not sentence.prose)):
            continue
        seen.add(said)
        # Who pastes without marks says what is wanted at one end.
        at_an_end = sentence.start < 200 or sentence.end > len(message.text) - 200
        rank: float = message.weight + sentence.cue - 2 * sentence.is_question
        rank -= 3.5 if sentence.marked else 1.5 * (very_long and not at_an_end)
        rank += 0.5 * sentence.may_stand
        found.append((100 if is_opening else rank, number, sentence))
        opening -= len(sentence.text) + 100 if is_opening else 0
    return found


def joined(text: str, chosen: list[Sentence]) -> str:
    """The sentences as they stood in the text, with a mark at each gap."""
    parts, at = [], 0
    for sentence in sorted(chosen, key=lambda sentence: sentence.start):
        between = text[at : sentence.start]
        if between.strip():
            edge = "\n" if "\n" in between else " "
            between = f"{edge}{GAP}{edge}"
        parts += [between, text[sentence.start : sentence.end]]
        at = sentence.end
    tail = f" {GAP}" if parts and text[at:].strip() else ""
    return "".join(parts).replace(f"  {GAP}", f" {GAP}").strip() + tail


def standing(text: str) -> str:
    """The part of a finished request that may still bind."""
    return joined(text, [sentence for sentence in sentences.cut(text) if sentence.may_stand])
