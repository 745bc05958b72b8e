"""Leaving out of a quotation the sentences that have become rules.

The bundle gives a rule that is in force, and one that was dropped must not come back in the user's
old words. Only the very words count: to match a paraphrase would be to guess.
"""

import contextlib
import re
import time
from collections.abc import Iterable

from memory_harness.errors import Fault
from memory_harness.journal import choice, sentences
from memory_harness.journal.entry import Entry
from memory_harness.messages import journal_messages
from memory_harness.project.project import Project
from memory_harness.rules import book, reading
from memory_harness.state import kinds
from memory_harness.system import files
from memory_harness.text import display, fastjson

_FRAME = r"also|and|please|ok|okay|oh|remember(?: that)?|from now on|going forward|in future"
_OPENING = rf"^(?:[-*•]\s+)?(?:(?:{_FRAME})\b[\s,:]*)*"
_ENDING = rf"(?:[\s,]{{1,3}}(?:{_FRAME})){{0,3}}[.!。！]{{0,3}}$"


def _key(sentence: str) -> str:
    words = reading.same_words(sentence.replace("`", "").replace("\u2019", "'"))
    return files.digest(re.sub(_ENDING, "", re.sub(_OPENING, "", words)))


def _keys(texts: Iterable[str]) -> set[str]:
    return {_key(sentence.text) for text in texts for sentence in sentences.cut(text)} - {_key("")}


def _noted(project: Project) -> dict[str, str]:
    stored = fastjson.table(project.journals.read(kinds.RULED.pattern).get("until"))
    return {key: fastjson.text(moment) for key, moment in stored.items()}


def note(project: Project, texts: list[str]) -> None:
    """Remember that these were rules until now at least. Only digests are kept."""
    now = display.timestamp(time.time())
    noted = _noted(project) | dict.fromkeys(_keys(texts), now)
    newest = sorted(noted, key=noted.__getitem__)[-kinds.RULED.most_items :]
    with contextlib.suppress(Fault):  # Writing the journal reports a folder that is unwritable.
        project.journals.write(kinds.RULED.pattern, {"until": {key: noted[key] for key in newest}})


class Ruled:
    def __init__(self, project: Project) -> None:
        rules = book.load(project).rules
        self._in_force = {key: rule.id for rule in rules for key in _keys([rule.text])}
        self._once = _noted(project)

    def left_of(self, entry: Entry) -> str:
        """Empty if nothing is left."""
        cut = list(sentences.cut(entry.text))
        kept = [sentence for sentence in cut if not self._covers(sentence.text, entry.time)]
        if len(kept) == len(cut):
            return entry.text
        # A rule's place among the words shows that it is later than those that it reverses.
        ids = dict.fromkeys(self._in_force.get(_key(sentence.text)) for sentence in cut)
        marks = [journal_messages.recorded_as(rule_id) for rule_id in ids if rule_id]
        return " ".join([choice.joined_with_gaps(entry.text, kept), *marks]).strip()

    def _covers(self, sentence: str, said_at: str) -> bool:
        """What is said again after its rule was dropped is news."""
        key = _key(sentence)
        return key in self._in_force or (key in self._once and said_at <= self._once[key])
