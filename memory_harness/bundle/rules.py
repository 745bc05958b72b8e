"""The rules as sections of the bundle. Each is given once, as it was written."""

import re
from typing import Any

from memory_harness.bundle.fit import ESSENTIAL, Section
from memory_harness.memory.extracts import Extract
from memory_harness.messages import bundle_messages
from memory_harness.project.project import Project
from memory_harness.rules import book
from memory_harness.text import display

# What stands around the words of a list item: a bullet, a date, a rule's bracket, keywords.
_AROUND_WORDS = r"^\s*[-*+•]\s+(?:\d{4}-\d\d-\d\d: )?|\s*(?:\[R-\w{6};.*|\(keywords: .*)?$"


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
    return " ".join(re.sub(_AROUND_WORDS, "", " ".join(piece.split())).casefold().split()).rstrip(
        "."
    )


def give_once(rules: list[Section], older: list[tuple[Section, list[str] | None]]) -> None:
    """Leave out of the older places each item that has been given already.

    Beside each of their sections stand those of its lines that are rules, or None if all are.
    """
    given = {_words(piece) for section in rules for piece in section.own_pieces().values()}
    for section, lines in older:
        rule_like = None if lines is None else set(map(_words, lines))
        repeats = set()
        for number, piece in section.own_pieces().items():
            words = _words(piece)
            is_item = piece.lstrip().startswith(("- ", "* "))
            if is_item and (rule_like is None or words in rule_like):
                if words in given:
                    repeats.add(number)
                given.add(words)
        section.omit(repeats)
