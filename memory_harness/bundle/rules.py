"""The rules as sections of the bundle. Each is given once, as it was written."""

import re
from collections import Counter
from typing import Any

from memory_harness.bundle.fit import ESSENTIAL, Section
from memory_harness.memory.extracts import Extract
from memory_harness.messages import bundle_messages
from memory_harness.project.project import Project
from memory_harness.rules import book
from memory_harness.text import display

# What stands around the words of a list item: a bullet and a date, and a rule's bracket.
_AROUND_WORDS = r"^[-*+•] (?:\d{4}-\d\d-\d\d: )?| \[R-\w{6};.*\]$"


def sections(project: Project) -> list[Section]:
    def cut() -> list[dict[str, Any]]:
        from memory_harness.rules import quoting  # The parser is loaded only on a cache miss.

        return quoting.extracts(project)

    made = []
    for stored in project.store.cached("rules-quoted", book.load(project).sources, cut):
        extract = Extract(**stored["extract"])
        title = stored["title"] or bundle_messages.file_title(extract.name)
        section = Section(title, display.path_name(extract.name), extract.total)
        made.append(section.quote(ESSENTIAL, extract.blocks))
    return made


def _words(piece: str) -> str:
    words = re.sub(_AROUND_WORDS, "", " ".join(piece.split()))
    return words.casefold().rstrip(".")


def give_once(rules: list[Section], older: list[tuple[Section, list[str] | None]]) -> None:
    """Leave out of the older places each item that has been given already.

    Beside each of their sections stand those of its lines that are rules, or None if all are.
    """
    given = {_words(piece) for section in rules for piece in section.own_pieces().values()}
    for section, lines in older:
        pieces = section.own_pieces().items()
        items = {n: _words(piece) for n, piece in pieces if piece.lstrip().startswith(("- ", "* "))}
        if lines is not None:
            # Words that stand twice here may be the next step too, and then both stay.
            counts = Counter(items.values())
            of_rules = {words for words in map(_words, lines) if counts[words] == 1}
            items = {number: words for number, words in items.items() if words in of_rules}
        section.omit({number for number, words in items.items() if words in given})
        given.update(items.values())
