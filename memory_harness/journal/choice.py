"""Choosing among the user's words when not all of them fit."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_harness.events import PASTE_BEGIN, PASTE_END
from memory_harness.journal import sentences
from memory_harness.journal.sentences import GAP, LONG_MESSAGE, Sentence
from memory_harness.journal.story import Story, Words

_VERY_LONG_MESSAGE = 2_000
_OPENING = 300
_NEAR = 6  # Sentences.
_GAP_COST = len(GAP) + 2
LINE_COST = 3  # The mark that opens a quoted line, and its end.

# What is added to or taken from a sentence's rank. Its wording gives up to 3.
_RANK_OF_AN_OPENING = 100
_MAY_STAND_BONUS = 0.5
_PRESSING_BONUS = 2
_QUESTION_PENALTY = 2
_PASTE_PENALTY = 3.5
_UNMARKED_PASTE_PENALTY = 1.5

_END_OF_HUGE = 60_000
_FINDS_OF_EACH = 20
_SOUGHT = (
    PASTE_BEGIN,
    PASTE_END,
    "do not",
    *"never always must don't only keep 不要 必须 一律".split(),
)


class Message(NamedTuple):
    """One text of the user's to choose from."""

    text: str
    keeps_opening: bool = False  # Its opening is kept, whatever it says.
    weight: int = 0  # Added to the rank of each of its sentences.
    extra: int = 0  # Room for what has to be shown with it.
    jobs: tuple[int, ...] = ()  # The places of earlier messages that have to come with it.


class _Candidate(NamedTuple):
    rank: float
    place: int  # Of its message.
    sentence: Sentence


def messages_of(story: Story, texts: dict[Words, str], with_opening: list[Words]) -> list[Message]:
    """A message for each of the story's words. It is empty unless `texts` has something of it."""
    messages = []
    for words in story.words:
        text = texts.get(words, "")
        # An open request has yet to be met, and an answer or a rejection settled a question.
        is_pressing = words.state == "open" or not words.is_request
        message = Message(
            text,
            keeps_opening=words in with_opening,
            weight=_PRESSING_BONUS if is_pressing else 0,
            extra=len(words.question) if text else 0,
        )
        messages.append(message)
    return with_jobs(story, messages)


def quoted_size(text: str) -> int:
    return sum(len(line) + LINE_COST for line in text.splitlines())


def room_for_all(messages: list[Message]) -> int:
    return sum(quoted_size(message.text) + message.extra for message in messages)


def with_jobs(story: Story, messages: list[Message]) -> list[Message]:
    """The messages, one for each of the story's words, each tied to the messages of its jobs."""
    places = {words: place for place, words in enumerate(story.words)}
    jobs = story.jobs()
    return [
        message._replace(jobs=tuple(places[job] for job in jobs[words]))
        for words, message in zip(story.words, messages, strict=True)
    ]


def shorten(text: str, room: int) -> str:
    return choose([Message(text, keeps_opening=True)], room)[0]


def choose(messages: list[Message], room: int) -> list[str]:
    """What to show of each message, as written and in its order; empty if nothing."""
    if room_for_all(messages) <= room:
        return [message.text for message in messages]
    cuts = [list(sentences.cut(message.text)) for message in messages]
    candidates: list[_Candidate] = []
    seen: set[str] = set()
    for place in reversed(range(len(messages))):  # A repeated sentence counts where it is newest.
        candidates += _candidates(place, messages[place], cuts[place], seen)
    candidates.sort(key=lambda candidate: (-candidate.rank, -candidate.place))

    kept: list[set[Sentence]] = [set() for _ in messages]
    for _, place, sentence in candidates:
        if sentence in kept[place] or len(sentence.text) > room:
            continue
        needed = _with_context(messages, cuts, place, sentence)
        cost = sum(_cost(messages[at], needed[at], kept[at]) for at in needed)
        if cost <= room:
            room -= cost
            for at in needed:
                kept[at].update(needed[at])
    return [
        joined_with_gaps(message.text, list(chosen))
        for message, chosen in zip(messages, kept, strict=True)
    ]


def _candidates(
    place: int, message: Message, cut: list[Sentence], seen: set[str]
) -> Iterator[_Candidate]:
    """The message's sentences, less repeats and the code in a long one. Adds them to `seen`."""
    is_long = len(message.text) > LONG_MESSAGE
    opening_left = _OPENING if message.keeps_opening else 0
    for sentence in cut:
        if is_long and not sentence.is_prose:
            continue
        gist = " ".join(sentence.text.lower().split())
        if len(message.text) > _VERY_LONG_MESSAGE:
            gist = re.sub(r"\d+", "0", gist)  # The lines of a log differ only in their numbers.
        if opening_left > 0 and not sentence.is_pasted:
            opening_left -= len(sentence.text) + 100
            yield _Candidate(_RANK_OF_AN_OPENING, place, sentence)
        elif gist not in seen:
            yield _Candidate(_rank(sentence, message), place, sentence)
        seen.add(gist)


def _rank(sentence: Sentence, message: Message) -> float:
    """Wording changes the order only. No sentence is dropped for lack of a cue."""
    rank: float = message.weight + sentence.cue
    if sentence.may_stand:
        rank += _MAY_STAND_BONUS
    if sentence.is_question:
        rank -= _QUESTION_PENALTY
    # Where the host does not mark a paste, the user's own words are at one end of the message.
    is_at_an_end = sentence.start < 200 or sentence.end > len(message.text) - 200
    if sentence.is_pasted or sentence.text == PASTE_END:
        rank -= _PASTE_PENALTY
    elif len(message.text) > _VERY_LONG_MESSAGE and not is_at_an_end:
        rank -= _UNMARKED_PASTE_PENALTY
    return rank


def _with_context(
    messages: list[Message], cuts: list[list[Sentence]], place: int, sentence: Sentence
) -> dict[int, list[Sentence]]:
    """What has to be shown for the sentence not to mislead, by the place of each message."""
    message = messages[place]
    needed = {job: _least_of(messages[job], cuts[job]) for job in message.jobs}
    needed[place] = [sentence, *_least_of(message, cuts[place])]
    if len(message.text) > LONG_MESSAGE:
        needed[place] += _job_it_may_be_for(sentence, cuts[place])
    return needed


def _least_of(message: Message, cut: list[Sentence]) -> list[Sentence]:
    """All of a short message, and of a long one the opening, which most often is the job."""
    if len(message.text) <= LONG_MESSAGE:
        return cut
    for sentence in cut:
        if sentence.is_prose and not sentence.is_pasted:
            return [sentence, *_job_it_may_be_for(sentence, cut)]
    return []


def _job_it_may_be_for(sentence: Sentence, cut: list[Sentence]) -> list[Sentence]:
    """If the sentence may give a permission: the nearest job before it, or else after it."""
    if not sentence.may_grant:
        return []
    at = bisect.bisect_left(cut, sentence.start, key=lambda other: other.start)
    before = cut[max(at - _NEAR, 0) : at]
    after = cut[at + 1 : at + _NEAR]
    for other in [*reversed(before), *after]:
        if other.is_job:
            return [other]
    return []


def _cost(message: Message, needed: list[Sentence], kept: set[Sentence]) -> int:
    if len(message.text) <= LONG_MESSAGE:
        return 0 if kept else quoted_size(message.text) + message.extra
    cost = sum(len(sentence.text) + _GAP_COST for sentence in set(needed) - kept)
    return cost if kept else cost + message.extra


def joined_with_gaps(text: str, chosen: list[Sentence]) -> str:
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


def sampled(text: str) -> str:
    """Of a text too long to weigh in a hook's time: its ends, and what is around a firm word."""
    if len(text) <= 3 * _END_OF_HUGE:
        return text
    spans = [(0, _END_OF_HUGE), (len(text) - _END_OF_HUGE, len(text)), *_around_firm_words(text)]
    parts = []
    reached = 0
    for start, end in sorted(spans):
        if start > reached:
            parts.append(f"\n{GAP}\n")
        parts.append(text[max(start, reached) : end])
        reached = max(reached, end)
    return "".join(parts)


def _around_firm_words(text: str) -> Iterator[tuple[int, int]]:
    """The span of each one's line, or of 500 characters each way in a very long line."""
    lower = text.lower()
    for word in _SOUGHT:
        at = _END_OF_HUGE
        for _ in range(_FINDS_OF_EACH):
            at = lower.find(word, at + 1)
            if at < 0:
                break
            break_before = text.rfind("\n", at - 500, at)
            break_after = text.find("\n", at + 30, at + 500)
            start = break_before + 1 if break_before >= 0 else at - 500
            end = break_after if break_after >= 0 else at + 500
            yield start, end
