"""The journal as the model gets it back."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from memory_harness.bundle import fit
from memory_harness.bundle.fit import Section
from memory_harness.errors import Fault
from memory_harness.events import Event, Host, Reply
from memory_harness.journal import carry, choice, current, entries
from memory_harness.journal.choice import Message
from memory_harness.journal.entry import IN_PART, Entry
from memory_harness.journal.sentences import GAP
from memory_harness.journal.story import Story, Words
from memory_harness.messages import journal_messages
from memory_harness.project.project import Project
from memory_harness.text import display
from memory_harness.work.tracker import Tracker

# By occasion, in characters.
_ROOM_FOR_WORDS = {"compact": 4_500, "clear": 1_500, "startup": 1_500}
_ROOM_FOR_THE_REST = {"compact": 1_500, "clear": 900, "startup": 900}
_ROOM_IN_A_SUBAGENT = 1_500
_LEAST_ROOM = 50
_LEFT_FREE = 1_500  # Of a reply that may also ask for a checkpoint.
_LONGEST_QUESTION = 160
_PRESSING_BONUS = 2


class JournalText(NamedTuple):
    text: str = ""
    given: str = ""  # Which of the user's words it has, as the text of a `given` entry.


def give(
    project: Project, session_id: str, journal: JournalText, occasion: str, reply: Reply
) -> None:
    if journal.text:
        reply.tell_model(journal.text)
        with contextlib.suppress(Fault):  # Only the report would miss the entry.
            entries.append(project, session_id, [Entry("given", journal.given, occasion)])


def give_if_owed(project: Project, event: Event, tracker: Tracker, reply: Reply) -> None:
    """After a manual compaction, on a host that shows only now what the user took back."""
    with tracker.changing() as session:
        conversation = session.conversation
        is_due = conversation.journal.delivery.falls_due(
            conversation.compactions, event.turn_id, at_prompt=event.kind == "prompt"
        )
    if not is_due:
        return
    journal = current.for_session(project, session)
    prompts = [entry for entry in journal if entry.kind == "prompt"]
    brings_a_prompt = any(heard.kind == "prompt" for heard in event.for_journal)
    if brings_a_prompt and prompts and prompts[-1].turn == event.turn_id:
        journal.remove(prompts[-1])  # The model is about to read it.
    room = event.host.limit - event.host.size("\n\n".join(reply.context)) - _LEFT_FREE
    text = journal_text(project, event, journal, "compact", room)
    give(project, session.id, text, "compact", reply)


def journal_text(
    project: Project, event: Event, journal: list[Entry], occasion: str, limit: int
) -> JournalText:
    """What the occasion calls for, within a limit in the host's own measure."""
    if occasion != "compact":
        # Where the bundle waits for the first prompt, the journal has that prompt already.
        journal = [entry for entry in journal if entry.origin]
    if not (journal and project.config.bundle.requests and occasion in _ROOM_FOR_WORDS):
        return JournalText()
    if event.subagent:
        return for_subagent(journal, _ROOM_IN_A_SUBAGENT)

    host = event.host
    story = Story(journal)
    rest_room = _ROOM_FOR_THE_REST[occasion]
    if host.size("字" * rest_room) >= limit // 2:  # A host that counts bytes makes Chinese costly.
        rest_room = limit // 10
    rest = _not_the_users(story, host, rest_room)
    room = _ROOM_FOR_WORDS[occasion]
    if occasion != "compact":  # A new session gets less, but the words keep two thirds of theirs.
        room -= min(len("\n".join(rest)), room // 3)
    opening = journal_messages.JOURNAL_OPENINGS[occasion]
    return _fitted(story, opening, rest, room, lambda text: host.size(text) <= limit)


def for_subagent(journal: list[Entry], room: int) -> JournalText:
    story = Story(carry.standing(Story(journal)))
    opening = journal_messages.JOURNAL_OPENINGS["subagent"]
    return _fitted(story, opening, [], room, lambda text: len(text) <= room, overheard=True)


def weighed(story: Story, *, overheard: bool = False) -> list[Message]:
    """A message to choose from for each of the story's words. A subagent has `overheard` them."""
    with_opening = [] if overheard else _main_requests(story)
    messages = []
    for words in story.words:
        weight = carry.weight(words.entry)
        # An open request has yet to be met, and an answer or a rejection settled a question.
        if words.state == "open" or not words.is_request:
            weight += _PRESSING_BONUS
        message = Message(
            words.entry.text,
            keeps_opening=words in with_opening,
            weight=weight,
            extra=len(words.in_reply_to[-_LONGEST_QUESTION:]),
        )
        messages.append(message)
    return choice.with_jobs(story, messages)


def _main_requests(story: Story) -> list[Words]:
    """The session's first request and those in hand, unless an earlier session finished them."""
    main = [words for words in story.words if words.entry.is_own_request][:1]
    for words in story.request_in_hand()[-3:]:
        if words.state in ("open", "context") or not words.entry.origin:
            main.append(words)
    return main


def _fitted(
    story: Story,
    opening: str,
    rest: list[str],
    room: int,
    fits: Callable[[str], bool],
    *,
    overheard: bool = False,
) -> JournalText:
    """The room is for the words alone. It shrinks if their labels take the whole past its limit."""
    if not (story.words or rest):
        return JournalText()
    messages = weighed(story, overheard=overheard)
    room_for_all = sum(len(message.text) + message.extra for message in messages)
    while True:
        lines, given = _quotations(story, choice.choose(messages, room), overheard)
        whole = display.inert("\n".join([opening, *lines, *rest]))
        if fits(whole):
            return JournalText(whole, " ".join(given))
        if room < _LEAST_ROOM:
            return JournalText()
        room = min(room, room_for_all) * 3 // 4


def _quotations(story: Story, chosen: list[str], overheard: bool) -> tuple[list[str], list[str]]:
    """The lines that quote what was chosen of each of the story's words, and the ids of those."""
    lines = []
    given = []
    for words, text in zip(story.words, chosen, strict=True):
        if text:
            lines += [_label(words, overheard), *_marked(text, ">")]
            given.append(words.entry.id if text == words.entry.text else words.entry.id + IN_PART)
    if chosen != [words.entry.text for words in story.words]:
        lines.append(journal_messages.JOURNAL_REST)
    return lines, given


def _label(words: Words, overheard: bool) -> str:
    entry = words.entry
    if not words.is_request:
        return journal_messages.remark_label(entry.kind, entry.about, is_past=words.is_past)
    question = words.in_reply_to
    if len(question) > _LONGEST_QUESTION:
        question = "…" + question[-_LONGEST_QUESTION:]  # A reply ends with its question.
    state = "overheard" if overheard else words.state
    return journal_messages.request_label(state, question, is_inherited=bool(entry.origin))


def _marked(text: str, mark: str) -> list[str]:
    """Every line is marked, so that none can pass for one of ours."""
    return [f"{mark} {line}".rstrip() for line in text.splitlines()]


def _not_the_users(story: Story, host: Host, room: int) -> list[str]:
    """The plan, the todos, the failures and the agent's last answers."""
    plan_is_in_use = story.plan_is_open or bool(story.todos)
    failures = [
        display.clip(journal_messages.failure(entry.text, entry.telling_line), 300)
        for entry in reversed(story.failures)
    ]
    parts = {
        journal_messages.plan_title(is_in_use=plan_is_in_use): _plan_lines(story.plan, host),
        journal_messages.TODOS_TITLE: story.todos,
        journal_messages.FAILURES_TITLE: failures,
        journal_messages.ANSWERS_TITLE: list(reversed(story.replies[-2:])),
    }
    sections = [
        Section(title).add_lines(fit.ESSENTIAL, _marked("\n".join(lines), "|"))
        for title, lines in parts.items()
    ]
    fit.share(sections, room, len)
    shown = []
    for section in sections:
        if section.kept:
            shown.append(section.render() if section.is_whole else f"{section.render()}\n| {GAP}")
    return [journal_messages.NOT_THE_USERS, *shown] if shown else []


def _plan_lines(plan: Entry | None, host: Host) -> list[str]:
    if plan is None:
        return []
    has_a_file = bool(plan.about)
    if host.keeps_plan and has_a_file and not plan.origin:
        return []  # The host gives it back itself.
    return plan.text.splitlines()
