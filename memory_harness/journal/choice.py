"""Choosing among the user's words when not all of them fit."""

from __future__ import annotations

import bisect

from memory_harness.events import PASTE_BEGIN, PASTE_END
from memory_harness.journal import sentences
from memory_harness.journal.sentences import GAP, LONG_MESSAGE
from memory_harness.text.pattern import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memory_harness.journal.sentences import Sentence
    from memory_harness.journal.story import Story


_NUMBER = pattern(r"\d+")
_VERY_LONG_MESSAGE = 2_000
_OPENING = 300
_NEAR = 6  # Sentences.
_END_OF_HUGE = 60_000
_SOUGHT = (
    PASTE_BEGIN,
    PASTE_END,
    "do not",
    *"never always must don't only keep 不要 必须 一律".split(),
)


class Message:
    def __init__(self, text: str, *, opens: bool = False, weight: int = 0, extra: int = 0) -> None:
        self.text = text
        self.opens = opens  # Its opening is kept whatever it says.
        self.weight = weight
        self.extra = extra  # Room for what has to be shown with it.
        self.jobs: list[int] = []  # The places of earlier messages that have to come with it.

    def tie_to(self, places: list[int]) -> None:
        self.jobs = places


def sampled(text: str) -> str:
    """Of a text too long to weigh in a hook's time: its ends, and what is around a firm word."""
    if len(text) <= 3 * _END_OF_HUGE:
        return text
    lower = text.lower()
    spans = [(0, _END_OF_HUGE), (len(text) - _END_OF_HUGE, len(text))]
    for word in _SOUGHT:
        at = _END_OF_HUGE
        for _ in range(20):
            if (at := lower.find(word, at + 1)) < 0:
                break
            before = text.rfind("\n", at - 500, at)
            after = text.find("\n", at + 30, at + 500)
            spans.append((before + 1 or at - 500, after if after > 0 else at + 500))
    parts = []
    reached = 0
    for start, end in sorted(spans):
        parts += [f"\n{GAP}\n" * (start > reached), text[max(start, reached) : end]]
        reached = max(reached, end)
    return "".join(parts)


def shorten(text: str, room: int) -> str:
    return choose([Message(text, opens=True)], room)[0]


def choose(messages: list[Message], room: int) -> list[str]:
    """What to show of each message, as written and in its order; empty if nothing."""
    if sum(len(message.text) + message.extra for message in messages) <= room:
        return [message.text for message in messages]
    cuts = [list(sentences.cut(message.text)) for message in messages]
    ranked = []
    seen = set[str]()
    for number in reversed(range(len(messages))):  # Of repeats, the newest stands.
        ranked += _ranked(number, messages[number], cuts[number], seen)
    kept: list[set[Sentence]] = [set() for _ in messages]
    for _, number, sentence in sorted(ranked, key=lambda entry: (-entry[0], -entry[1])):
        if sentence in kept[number] or len(sentence.text) > room:
            continue
        needed = _with_context(messages, cuts, number, sentence)
        cost = sum(_cost(messages[n], needed[n], kept[n]) for n in needed)
        if cost <= room:
            room -= cost
            for n in needed:
                kept[n].update(needed[n])
    return [joined(m.text, list(chosen)) for m, chosen in zip(messages, kept, strict=True)]


def _with_context(
    messages: list[Message], cuts: list[list[Sentence]], number: int, sentence: Sentence
) -> dict[int, list[Sentence]]:
    """What has to be shown for the sentence not to mislead, by message."""
    needed = {job: _least_of(messages[job], cuts[job]) for job in messages[number].jobs}
    needed[number] = [sentence, *_least_of(messages[number], cuts[number])]
    if len(messages[number].text) > LONG_MESSAGE and sentence.may_grant:
        needed[number] += _job_near(sentence, cuts[number])
    return needed


def _least_of(message: Message, cut: list[Sentence]) -> list[Sentence]:
    """All of a short message, and of a long one the opening, which most often is the job."""
    if len(message.text) <= LONG_MESSAGE:
        return cut
    for sentence in cut:
        if sentence.prose and not sentence.marked:
            return [sentence, *(_job_near(sentence, cut) if sentence.may_grant else ())]
    return []


def _job_near(sentence: Sentence, cut: list[Sentence]) -> list[Sentence]:
    """The nearest before it, or else after it."""
    at = bisect.bisect_left(cut, sentence.start, key=lambda other: other.start)
    before = cut[max(at - _NEAR, 0) : at]
    for other in (*reversed(before), *cut[at + 1 : at + _NEAR]):
        if other.is_job:
            return [other]
    return []


def _cost(message: Message, needed: list[Sentence], kept: set[Sentence]) -> int:
    if len(message.text) <= LONG_MESSAGE:
        return 0 if kept else len(message.text) + len(GAP) + 2 + message.extra
    cost = sum(len(sentence.text) + len(GAP) + 2 for sentence in set(needed) - kept)
    return cost if kept else cost + message.extra


def _ranked(
    number: int, message: Message, cut: list[Sentence], seen: set[str]
) -> list[tuple[float, int, Sentence]]:
    """Cues rank; they never filter."""
    long, very_long = (len(message.text) > n for n in (LONG_MESSAGE, _VERY_LONG_MESSAGE))
    found: list[tuple[float, int, Sentence]] = []
    opening = _OPENING if message.opens else 0
    for sentence in cut:
        said = " ".join(sentence.text.lower().split())
        said = _NUMBER.sub("0", said) if very_long else said  # A log repeats but for its numbers.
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
    parts = []
    at = 0
    for sentence in sorted(chosen, key=lambda sentence: sentence.start):
        between = text[at : sentence.start]
        if between.strip():
            edge = "\n" if "\n" in between else " "
            between = f"{edge}{GAP}{edge}"
        parts += [between, text[sentence.start : sentence.end]]
        at = sentence.end
    tail = f" {GAP}" if parts and text[at:].strip() else ""
    return "".join(parts).replace(f"  {GAP}", f" {GAP}").strip() + tail


def standing(text: str) -> Iterator[Sentence]:
    """The sentences for whose sake a finished request is still worth quoting."""
    # A brief paste may be a style guide, and one odd line a list of versions.
    is_brief = len(text) < _VERY_LONG_MESSAGE
    is_one_line = is_brief and len(list(sentences.cut(text))) == 1
    for sentence in sentences.cut(text):
        is_said = is_brief or not sentence.marked or sentence.is_firm
        if (sentence.prose or is_one_line) and is_said and sentence.may_stand:
            yield sentence


def with_jobs(story: Story, messages: list[Message]) -> list[Message]:
    """Tie the message for each of the story's words to those of its jobs."""
    places = {said: place for place, said in enumerate(story.words)}
    for said, jobs in story.jobs().items():
        messages[places[said]].tie_to([places[job] for job in jobs])
    return messages
