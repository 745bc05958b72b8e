"""On a resume or a fork the host replays the old bundle, so only what has changed is given."""

from __future__ import annotations

from memory_harness.bundle.facts import Fact
from memory_harness.bundle.fit import Section
from memory_harness.messages import bundle_messages
from memory_harness.system import files
from memory_harness.text import display


class Parts:
    """A bundle as parts that can be compared with those of an earlier one.

    A session stores their digests: a section's under its title, and a fact's under that digest
    itself. A fact that has only grown older is the same part.
    """

    def __init__(self, sections: list[Section], facts: list[Fact]) -> None:
        self._sections = {section.title: section.render() for section in sections if section.kept}
        self._facts_text = self._sections.pop(bundle_messages.FACTS_TITLE, "")
        self._fact_digests = [fact.digest() for fact in facts]
        self.digests = {title: files.digest(text) for title, text in self._sections.items()}
        self.digests |= {digest: digest for digest in self._fact_digests}

    def changes_since(self, given: dict[str, str], whole_bundle: str) -> str:
        """`given` has the digests of what the model was last given, if that is known."""
        if not given:
            return f"{whole_bundle}\n{bundle_messages.NEWER_BUNDLE}"
        changed = [
            text
            for title, text in self._sections.items()
            if given.get(title) != self.digests[title]
        ]
        gone = [name for name in given if name not in self.digests]
        for name in gone:
            if name.startswith(bundle_messages.TITLE_MARK):
                changed.append(f"{name}\n{bundle_messages.NOW_EMPTY}")
        # A fact that is no longer true is withdrawn by giving all the facts again.
        if gone or any(digest not in given for digest in self._fact_digests):
            changed.append(self._facts_text)
        return "\n\n".join([bundle_messages.RESUMED, *changed]) if changed else ""


def mark_of(text: str) -> str:
    """A bundle or an update is known by this, at the head of a reply that may say more."""
    sent = display.inert(text)
    return f"{len(sent)} {files.digest(sent)}"


def are_all_in(marks: list[str], contexts: list[str]) -> bool:
    """Whether each mark's text opens one of the contexts, and in the same order."""
    unread = iter(contexts)
    return bool(marks) and all(any(_opens(mark, text) for text in unread) for mark in marks)


def _opens(mark: str, context: str) -> bool:
    length = mark.partition(" ")[0]
    return length.isdecimal() and mark_of(context[: int(length)]) == mark
