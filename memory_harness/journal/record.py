"""Writing down what an event shows. It only appends, so a long day costs no more."""

from __future__ import annotations

from memory_harness.calls import shell
from memory_harness.errors import Fault
from memory_harness.journal import entries
from memory_harness.journal.entries import LONGEST, REQUESTS, TAKEN_BACK, USERS_WORDS, Entry
from memory_harness.messages import fault_messages, stop_messages
from memory_harness.state import kinds
from memory_harness.text import display, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event, Heard, Reply
    from memory_harness.project.project import Project
    from memory_harness.session.notes import JournalNotes
    from memory_harness.session.session import Session


_ABOUT = 300
_REPLY = 600
_SUBAGENTS_KINDS = ("answer", "rejection", "approval")
_TROUBLE = ("error", "fail", "fatal", "panic", "exception", "cannot", "not found", "denied")


def record_event(project: Project, session: Session, event: Event, reply: Reply) -> None:
    """The user's words, plans and todos."""
    notes = session.conversation.journal
    found = []
    if not session.keeps_words(project.config):
        return
    if not event.subagent:
        event.heard[:0] = _never_sent(project, session, event)
    if event.kind == "step" and notes.has_queued and not event.subagent:
        notes.queue_seen(waiting=False)
        found.append(Entry("delivered"))
    for said in event.heard:
        kind = said.kind
        if kind == "prompt" and _is_in_mid_turn(session, event):
            kind = "queued"
        if not _is_machines(said, notes) and (kind in _SUBAGENTS_KINDS or not event.subagent):
            found += as_entries(kind, said, event.turn_id)
            notes.queue_seen(waiting=notes.has_queued or kind == "queued")
            if said.kind == "prompt":
                notes.prompt_kept(said.text)
                notes.doubt(event.turn_id, in_mid_turn=kind == "queued")
            elif said.kind == "withdrawn":
                notes.prompt_withdrawn(said.text)
            elif said.kind == "rewound":
                notes.turn_rewound(said.about, session.conversation.compactions)
    if event.opened_by and notes.last_prompt_disowned_by(event.opened_by):
        found.append(Entry("withdrawn"))
    if kinds := [entry.kind for entry in found if entry.kind in USERS_WORDS]:
        reply.log("said", " ".join(kinds))
    if not event.subagent:
        notes.in_turn(event.turn_id or notes.turn_id)
        notes.event_heard(prompted=event.kind == "prompt" and "prompt" in kinds)
        if event.scheduled is not None:
            notes.schedule_seen(event.scheduled)
    append(project, session.id, found, reply)


def _is_in_mid_turn(session: Session, event: Event) -> bool:
    is_same_turn = event.turn_id == session.conversation.journal.turn_id
    return bool(event.turn_id) and is_same_turn and session.turn.open


def _never_sent(project: Project, session: Session, event: Event) -> list[Heard]:
    """Prompts in the journal that the transcript shows the conversation to lack."""
    notes = session.conversation.journal
    found = []
    if notes.parent_transcript:
        left = event.host.left_behind(event, notes.parent_transcript)
        if left is not None:
            notes.compare_with("")
            found += left
    # At a prompt, another may be on its way to the model and not yet in the transcript. For the
    # same reason, the turn that is under way is looked at only once it is over.
    under_way = "" if event.kind == "session-end" else event.turn_id
    if event.kind in ("step", "stop") and not under_way:
        under_way = notes.turn_id  # Some hosts name the turn only at its prompt.
    if event.kind != "prompt" and set(notes.doubted_turns) - {under_way}:
        from memory_harness.journal import current

        rows = entries.read(project.store, session.id)
        found += current.never_sent(event.host, session, rows, but=under_way)
        notes.turns_checked(but=under_way)
    if event.kind in ("step", "stop"):
        notes.model_answered(under_way)
    return found


def commands_ended(
    project: Project, session: Session, readings: list[Reading], reply: Reply
) -> None:
    if session.keeps_words(project.config):
        ran = [reading for reading in readings if reading.call.command and reading.call.ran]
        notes = session.conversation.journal
        append(project, session.id, [e for r in ran for e in _of_command(notes, r)], reply)


def turn_ended(
    project: Project, session: Session, message: str | None, reply: Reply, *, worked: bool = False
) -> None:
    """With no message, it was cut off."""
    if not session.keeps_words(project.config):
        return
    entry = Entry("interrupted")
    if message is not None:
        said = " ".join(_safe(message[:LONGEST] + " " + message[LONGEST:][-LONGEST:]).split())
        # An answer opens with what was done, and ends with any question.
        said = said if len(said) <= _REPLY else f"{said[: _REPLY // 2]} … {said[-_REPLY // 2 :]}"
        entry = Entry("reply", said, "waiting" if session.turn.awaits_agent else "worked" * worked)
    append(project, session.id, [entry], reply)


def as_entries(kind: str, said: Heard, turn_id: str = "") -> list[Entry]:
    words = said.text
    if len(words) > LONGEST:
        from memory_harness.journal import choice

        words = choice.shorten(_safe(choice.sampled(redact.redact(words))), LONGEST)
    words = _safe(words).strip()
    if not (words or kind.startswith("todo") or kind in TAKEN_BACK):
        return []
    entry = Entry(kind, words, display.clip(_safe(said.about), _ABOUT))
    return [entry.changed(turn=turn_id) if kind in REQUESTS else entry]


def _safe(words: str) -> str:
    return display.printable(redact.redact(words.replace("\r\n", "\n").replace("\r", "\n")))


def _is_machines(said: Heard, notes: JournalNotes) -> bool:
    """A scheduled prompt and our own refusal come as bare text, which no adapter can tell."""
    own = (
        said.text.startswith(stop_messages.BEFORE_STOP)
        and stop_messages.AFTER_STOP in said.text[-200:]
    )
    return said.kind == "prompt" and (own or notes.is_scheduled(said.text))


def _of_command(notes: JournalNotes, reading: Reading) -> list[Entry]:
    call = reading.call
    run = reading.tests
    if run is None:
        return _of_failure(notes, reading)
    telling = _telling_line(call.result) if run.outcome == "failed" else ""
    command = display.clip(" ".join(map(shell.quoted, run.command.words)), _ABOUT)
    tested = Entry("test", _safe(command), f"{run.outcome} {telling}".strip())
    # A script can also fail, and be mended, outside its tests. A filter's exit code says nothing.
    told = call.failed and (run.outcome == "failed" or run.command.then == "|")
    return [tested] if told else [tested, *_of_failure(notes, reading)]


def _of_failure(notes: JournalNotes, reading: Reading) -> list[Entry]:
    call = reading.call
    # A search or a listing that finds nothing is an answer, not a failure.
    if not ((call.failed or notes.failing) and reading.may_change_files):
        return []
    command = _safe(display.clip(call.command, _ABOUT))
    if notes.command_ended(command, failed=call.failed) and not call.failed:
        return [Entry("passed", command)]
    return [Entry("failed", command, _telling_line(call.result))] if call.failed else []


def _telling_line(output: str) -> str:
    lines = [line for line in _safe(output[-20_000:]).split("\n") if line.strip()]
    troubled = (line for line in reversed(lines) if any(w in line.lower() for w in _TROUBLE))
    named = (line for line in lines if line.startswith(("FAILED ", "FAIL ", "--- FAIL", "(fail)")))
    return display.clip(next(named, "") or next(troubled, "") or "".join(lines[-1:]), 200)


def append(project: Project, session_id: str, found: list[Entry], reply: Reply) -> None:
    try:
        if any(entry.kind in TAKEN_BACK for entry in found):
            from memory_harness.journal import erasing

            rows = erasing.applied(entries.read(project.store, session_id) + found)
            entries.replace(project.store, session_id, rows)
            for name in project.store.names(""):
                if kinds.of(name) in kinds.QUOTE_JOURNALS:
                    project.store.remove(name)
        elif entries.append(project.store, session_id, found):
            from memory_harness.journal import upkeep

            upkeep.shrink(project.store, session_id)
    except Fault as fault:
        reply.fault(fault_messages.gates_open(fault))
