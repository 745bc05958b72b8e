"""The journal as the model gets it back."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from memory_harness.bundle import fit
from memory_harness.bundle.fit import Section
from memory_harness.errors import Fault
from memory_harness.events import Event, Host, Reply
from memory_harness.journal import choice, current, entries, last_words
from memory_harness.journal.choice import Message
from memory_harness.journal.entry import IN_PART, Entry
from memory_harness.journal.ruled import Ruled
from memory_harness.journal.sentences import GAP
from memory_harness.journal.story import Story, Words
from memory_harness.messages import journal_messages
from memory_harness.project.project import Project
from memory_harness.text import display
from memory_harness.work.tracker import Tracker

# In characters.
_WORDS_AFTER_A_COMPACTION = 4_500
_REST_AFTER_A_COMPACTION = 1_500
_ROOM_IN_A_SUBAGENT = 1_500
_LEAST_ROOM = 50
_AROUND_A_TITLE = 2
_LEFT_FREE = 1_500  # Of a reply that may also ask for a checkpoint.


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
    tracker.end_batch()  # Reading the rules may run git.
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
    has_an_opening = occasion in journal_messages.JOURNAL_OPENINGS
    if not (journal and project.config.bundle.requests and has_an_opening):
        return JournalText()
    if event.subagent:
        return for_subagent(project, journal, _ROOM_IN_A_SUBAGENT)

    host = event.host
    story = Story(journal)
    messages = _messages(project, story, _main_requests(story))
    if occasion == "compact":
        room = _WORDS_AFTER_A_COMPACTION
        rest_room = _REST_AFTER_A_COMPACTION
    else:
        room = last_words.ROOM
        answers = sum(choice.quoted_size(words.answer) for words in story.words)
        rest_room = room - choice.room_for_all(messages) - answers
    if host.size("字" * rest_room) >= limit // 2:  # A host that counts bytes makes Chinese costly.
        rest_room = limit // 10
    rest = _not_the_users(story, host, rest_room, is_new_session=occasion != "compact")
    return _fitted(story, messages, occasion, rest, room, lambda text: host.size(text) <= limit)


def for_subagent(project: Project, journal: list[Entry], room: int) -> JournalText:
    story = Story([entry for entry in journal if entry.kind != "compact"])
    if not story.words:
        return JournalText()
    messages = _messages(project, story, [])
    return _fitted(story, messages, "subagent", [], room, lambda text: len(text) <= room)


def _messages(project: Project, story: Story, with_opening: list[Words]) -> list[Message]:
    ruled = Ruled(project)
    texts = {words: ruled.left_of(words.entry) for words in story.words}
    return choice.messages_of(story, texts, with_opening)


def _main_requests(story: Story) -> list[Words]:
    """The session's first request and those in hand, unless an earlier session finished them."""
    main = [words for words in story.words if words.entry.is_own_request][:1]
    in_hand = story.request_in_hand()[-3:]
    if any(words.state == "open" or not words.entry.origin for words in in_hand):
        main += in_hand
    return main


def _fitted(
    story: Story,
    messages: list[Message],
    occasion: str,
    rest: list[str],
    room: int,
    fits: Callable[[str], bool],
) -> JournalText:
    """The room is for the words alone. It shrinks if their labels take the whole past its limit."""
    if not (choice.room_for_all(messages) or rest):
        return JournalText()
    opening = journal_messages.JOURNAL_OPENINGS[occasion]
    while True:
        chosen = choice.choose(messages, room)
        lines, given = _quotations(story, chosen, overheard=occasion == "subagent")
        if chosen != [message.text for message in messages]:
            lines.append(journal_messages.JOURNAL_REST)
        elif story.lacks_earlier_words:
            lines.append(journal_messages.EARLIER_REST)
        whole = display.inert("\n".join([opening, *lines, *rest]))
        if fits(whole):
            return JournalText(whole, " ".join(given))
        if room < _LEAST_ROOM:
            return JournalText()
        room = min(room, choice.room_for_all(messages)) * 3 // 4


def _quotations(story: Story, chosen: list[str], *, overheard: bool) -> tuple[list[str], list[str]]:
    """The lines that quote what was chosen of each of the story's words, and the ids of those."""
    lines = []
    given = []
    speaker = ("", journal_messages.THIS_SESSION)  # Its heading is needed only after another's.
    for words, text in zip(story.words, chosen, strict=True):
        if not text:
            continue
        heading = _heading(words.entry)
        if (words.entry.origin, heading) != speaker:
            speaker = (words.entry.origin, heading)
            lines.append(heading)
        lines += [_label(words, overheard), *_marked(text, ">")]
        if words.answer and not overheard:
            lines += [journal_messages.AGENT_ANSWERED, *_marked(words.answer, "|")]
        given.append(words.entry.id if text == words.entry.text else words.entry.id + IN_PART)
    return lines, given


def _heading(entry: Entry) -> str:
    if not entry.origin:
        return journal_messages.THIS_SESSION
    return journal_messages.earlier_session(display.day(entry.time), entry.branch)


def _label(words: Words, overheard: bool) -> str:
    entry = words.entry
    if not words.is_request:
        return journal_messages.remark_label(entry.kind, entry.about, is_past=words.is_past)
    state = "overheard" if overheard else words.state
    return journal_messages.request_label(state, words.question, is_inherited=bool(entry.origin))


def _marked(text: str, mark: str) -> list[str]:
    """Every line is marked, so that none can pass for one of ours."""
    return [f"{mark} {line}".rstrip() for line in text.splitlines()]


def _not_the_users(story: Story, host: Host, room: int, *, is_new_session: bool) -> list[str]:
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
    if is_new_session:  # The room is for what is quoted.
        room += sum(len(title) + _AROUND_A_TITLE for title, lines in parts.items() if lines)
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
