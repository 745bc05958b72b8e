"""The journal as the model gets it back."""

from __future__ import annotations

from memory_harness.bundle import fit
from memory_harness.bundle.fit import Section
from memory_harness.errors import Fault
from memory_harness.journal import carry, choice, current, entries
from memory_harness.journal.choice import Message
from memory_harness.journal.entries import Entry
from memory_harness.journal.sentences import GAP
from memory_harness.journal.story import Story
from memory_harness.messages import journal_messages
from memory_harness.text import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memory_harness.events import Event, Host, Reply
    from memory_harness.journal.story import Words
    from memory_harness.project.project import Project
    from memory_harness.work.tracker import Tracker


# In characters: the user's words, and all else.
_ROOM = {"compact": (4_500, 1_500), "clear": (1_500, 900), "startup": (1_500, 900)}
_QUESTION = 160
_FOR_THE_REST = 1_500  # Of a reply that may also ask for a checkpoint.


class Earlier:
    def __init__(self, text: str = "", given: str = "") -> None:
        self.text = text
        self.given = given  # As the journal's `given` row has it.


def give(project: Project, session_id: str, earlier: Earlier, occasion: str, reply: Reply) -> None:
    if earlier.text:
        reply.tell_model(earlier.text)
        try:
            entries.append(project.store, session_id, [Entry("given", earlier.given, occasion)])
        except Fault:
            pass  # Only the report misses it.


def give_if_owed(project: Project, event: Event, tracker: Tracker, reply: Reply) -> None:
    """After a manual compaction, on a host that shows only now what the user took back."""
    with tracker.changing() as session:
        conversation = session.conversation
        is_due = conversation.journal.falls_due(
            conversation.compactions, event.turn_id, at_prompt=event.kind == "prompt"
        )
    if not is_due:
        return
    found = current.of(project.store, session)
    prompts = [entry for entry in found if entry.kind == "prompt"]
    is_just_said = any(said.kind == "prompt" for said in event.heard)
    if is_just_said and prompts and prompts[-1].turn == event.turn_id:
        found.remove(prompts[-1])  # The model is about to read it.
    room = event.host.limit - event.host.size("\n\n".join(reply.context)) - _FOR_THE_REST
    give(
        project, session.id, journal_text(project, event, found, "compact", room), "compact", reply
    )


def journal_text(
    project: Project, event: Event, found: list[Entry], occasion: str, limit: int
) -> Earlier:
    """What the occasion calls for, within a limit in the host's own measure."""
    # Where the bundle waits for the first prompt, the journal has that prompt already.
    host = event.host
    found = [e for e in found if e.origin or occasion == "compact"]
    if not (found and project.config.bundle.requests and occasion in _ROOM):
        return Earlier()
    if event.subagent:
        return for_subagent(found, _ROOM["clear"][0])
    story = Story(found)
    (room, rest_room) = _ROOM[occasion]
    rest = _rest(
        story, host, rest_room if host.size("字" * rest_room) < limit // 2 else limit // 10
    )
    if occasion != "compact":  # There the two share the room, and the request comes first.
        room -= min(len("\n".join(rest)), room // 3)
    opening = journal_messages.JOURNAL_OPENINGS[occasion]
    return _fitted(story, opening, rest, room, lambda text: host.size(text) <= limit)


def for_subagent(found: list[Entry], room: int) -> Earlier:
    story = Story(carry.standing(Story(found)))
    opening = journal_messages.JOURNAL_OPENINGS["subagent"]
    return _fitted(story, opening, [], room, lambda text: len(text) <= room, overheard=True)


def _fitted(
    story: Story,
    opening: str,
    rest: list[str],
    room: int,
    fits: Callable[[str], bool],
    *,
    overheard: bool = False,
) -> Earlier:
    """The room is for the words alone. It shrinks if their labels take the whole past its limit."""
    requests = [said for said in story.words if said.is_request and not said.entry.origin]
    opens = [] if overheard else [*requests[:1], *story.request_in_hand()[-3:]]
    opens = [said for said in opens if said.state in ("open", "context") or not said.entry.origin]
    weights = (
        2 * (said.state == "open" or not said.is_request) + carry.weight(said.entry)
        for said in story.words
    )
    said = [
        Message(
            words.entry.text,
            opens=words in opens,
            weight=weight,
            extra=len(words.in_reply_to[-_QUESTION:]),
        )
        for words, weight in zip(story.words, weights, strict=True)
    ]
    said = choice.with_jobs(story, said)
    while story.words or rest:
        lines = [opening]
        given = []
        for words, text in zip(story.words, choice.choose(said, room), strict=True):
            if text:
                lines += [_label(words, overheard), *_quoted(text)]
                given.append(words.entry.id + "~" * (text != words.entry.text))
        is_cut = len(given) < len(said) or any(name.endswith("~") for name in given)
        whole = display.inert("\n".join(lines + [journal_messages.JOURNAL_REST] * is_cut + rest))
        if fits(whole):
            return Earlier(whole, " ".join(given))
        if room < 50:
            break
        room = min(room, sum(len(message.text) + message.extra for message in said)) * 3 // 4
    return Earlier()


def _label(words: Words, overheard: bool) -> str:
    entry = words.entry
    about = words.in_reply_to if words.is_request else words.entry.about
    # A reply ends with its question.
    about = "…" * (len(about) > _QUESTION) + about[-_QUESTION:] if words.is_request else about
    state = "overheard" if overheard and words.is_request else words.state
    return journal_messages.said_how(
        entry.kind, state, about, earlier=bool(entry.origin), past=words.is_past
    )


def _quoted(text: str, mark: str = ">") -> list[str]:
    """Every line is marked, so that none can pass for one of ours."""
    return [f"{mark} {line}".rstrip() for line in text.splitlines()]


def _rest(story: Story, host: Host, room: int) -> list[str]:
    plan = story.plan
    host_has_it = plan and host.keeps_plan and plan.about and not plan.origin
    failures = [f"`{f.text}`: {f.about.removeprefix('failed ')}" for f in story.failures[::-1]]
    plan_title = "The plan that the user accepted" + (
        "" if story.plan_is_open or story.todos else "; it has been worked on since"
    )
    parts = {
        plan_title: plan.text.splitlines() if plan and not host_has_it else [],
        "Open todos": story.todos,
        "Failed, and not seen to pass since, latest first": [
            display.clip(f, 300) for f in failures
        ],
        "Your last answers, latest first": story.replies[:-3:-1],
    }
    sections = [
        Section(f"{title}:").claim(fit.ESSENTIAL, list(enumerate(_quoted("\n".join(lines), "|"))))
        for title, lines in parts.items()
    ]
    fit.share(sections, room, len)
    shown = [s.render() + f"\n| {GAP}" * (not s.whole) for s in sections if s.kept]
    return [journal_messages.NOT_THE_USERS, *shown] if shown else []
