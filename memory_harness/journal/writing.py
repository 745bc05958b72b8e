"""Making entries fit to store, and adding them to a journal.

Entries are appended, so a long day costs no more than a short one. Every prompt and stop runs
this module. The code that chooses among words is large and seldom needed, so it is imported then.
"""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.events import JournalItem, Reply
from memory_harness.journal import entries, erasing
from memory_harness.journal.entry import REQUESTS, TAKEN_BACK, WAITING, WORKED, Entry
from memory_harness.messages import fault_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.state import store_files
from memory_harness.text import display, redact

LONGEST_TEXT = 30_000
LONGEST_ABOUT = 300
_LONGEST_REPLY = 600


def masked(words: str) -> str:
    """Without secrets or control characters, and with plain line breaks."""
    words = redact.redact(words.replace("\r\n", "\n").replace("\r", "\n"))
    if display.printable(words) == words:
        return words
    # A control character can hide a secret, which shows once that is taken out.
    return redact.redact(display.printable(redact.without_colours(words)))


def as_entries(kind: str, heard: JournalItem, turn_id: str = "") -> list[Entry]:
    """One entry, or none if it would say nothing."""
    words = heard.text
    if len(words) > LONGEST_TEXT:
        from memory_harness.journal import choice

        words = choice.shorten(masked(choice.sampled(redact.redact(words))), LONGEST_TEXT)
    words = masked(words).strip()
    needs_words = not kind.startswith("todo") and kind not in TAKEN_BACK
    if needs_words and not words:
        return []
    entry = Entry(kind, words, display.clip(masked(heard.about), LONGEST_ABOUT))
    return [entry.changed(turn=turn_id) if kind in REQUESTS else entry]


def turn_ended(
    project: Project, session: Session, message: str | None, reply: Reply, *, worked: bool = False
) -> None:
    """`message` is the agent's last answer, or None if the turn was interrupted."""
    if not session.keeps_words(project.config):
        return
    if message is None:
        entry = Entry("interrupted")
    elif session.turn.awaits_agent:
        entry = Entry("reply", ends_of(message), WAITING)
    else:
        entry = Entry("reply", ends_of(message), WORKED if worked else "")
    append(project, session, [entry], reply)


def ends_of(answer: str) -> str:
    """An answer opens with what was done, and ends with any question."""
    opening = answer[:LONGEST_TEXT]
    ending = answer[LONGEST_TEXT:][-LONGEST_TEXT:]
    return both_ends(" ".join(masked(f"{opening} {ending}").split()), _LONGEST_REPLY)


def both_ends(line: str, length: int) -> str:
    if len(line) <= length:
        return line
    half = (length - len(" … ")) // 2
    return f"{line[:half]} … {line[-half:]}"


def append(project: Project, session: Session, new: list[Entry], reply: Reply) -> None:
    """A journal that cannot be written is reported, and stops nothing."""
    if not new:
        return
    branch = _branch_now(project, session)
    new = [entry.changed(branch=branch) if entry.has_a_branch else entry for entry in new]
    try:
        if any(entry.kind in TAKEN_BACK for entry in new):
            _rewrite_with_marks(project, session.id, new)
            return
        is_too_large = entries.append(project, session.id, new)
        if is_too_large:
            from memory_harness.journal import upkeep

            upkeep.shrink(project, session.id)
    except Fault as fault:
        reply.fault(fault_messages.gates_open(fault))


def _branch_now(project: Project, session: Session) -> str:
    """The session is locked, so git cannot be asked."""
    branch = project.checkout.branch_in_file() if project.checkout else ""
    return session.conversation.journal.branch if branch is None else branch


def _rewrite_with_marks(project: Project, session_id: str, new: list[Entry]) -> None:
    """What was taken back leaves the disk, and so do the files that may quote it."""
    entries.replace(project, session_id, erasing.applied(entries.read(project, session_id) + new))
    for store in project.stores().values():
        for name in store_files.quoting_journals(store):
            store.remove(name)
