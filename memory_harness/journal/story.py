"""What a journal's entries add up to: who said what, and what is still open."""

from __future__ import annotations

from memory_harness.journal import sentences
from memory_harness.journal.entry import (
    LAST_ANSWER,
    REQUESTS,
    USERS_WORDS,
    WAITING,
    WORKED,
    Entry,
)

_LONGEST_QUESTION = 160


def _first_state(entry: Entry) -> str:
    if entry.kind not in REQUESTS:
        return ""
    if not entry.origin:
        return "open"
    return entry.about if entry.about in ("open", "interrupted", "inherited") else "answered"


class Words:
    """One thing that the user said.

    Only a request has a `state`, which is one of these:

    open         It has not been answered.
    answered     Its turn has ended.
    interrupted  The user cut its turn off, and went on to something else.
    inherited    An earlier session left it open, and a later one has had a turn since.
    """

    def __init__(self, entry: Entry, last_reply: str) -> None:
        self.entry = entry
        self.is_request = entry.kind in REQUESTS
        self.state = _first_state(entry)
        self.is_past = bool(entry.origin)  # Its turn has ended.
        self.led_to_work = False
        self.answer = ""  # The agent's, if this was an earlier session's last request.
        self.last_reply = last_reply

    @property
    def is_job(self) -> bool:
        """In a language whose jobs we do not know, the agent's edits show one."""
        if sentences.names_a_job(self.entry.text):
            return True
        return self.led_to_work and not self.goes_on

    @property
    def goes_on(self) -> bool:
        """Whether it is a request such as "yes", which means nothing without the one before."""
        return self.is_request and sentences.goes_on_with(self.entry.text, self.last_reply)

    @property
    def in_reply_to(self) -> str:
        return self.last_reply if self.goes_on else ""

    @property
    def question(self) -> str:
        """What has to be shown with it: the agent's question, or the call that it is about."""
        if not self.is_request:
            return self.entry.about
        reply = self.in_reply_to
        if len(reply) > _LONGEST_QUESTION:
            return "…" + reply[1 - _LONGEST_QUESTION :]  # A reply ends with its question.
        return reply

    @property
    def is_unfinished(self) -> bool:
        """Whether it is an open request, or was said in the course of one."""
        return self.state == "open" if self.is_request else not self.is_past


class Story:
    def __init__(self, journal: list[Entry]) -> None:
        self.words: list[Words] = []
        self.replies: list[str] = []
        self.last_answer: Entry | None = None  # Of this session, unless a request has followed it.
        self.has_ended_a_turn = False
        self.lacks_earlier_words = False
        self.plan: Entry | None = None
        self.plan_is_open = False
        self._todos: dict[str, Entry] = {}
        self._closed: set[str] = set()
        self._failures: dict[str, Entry] = {}
        self._unanswered: list[Words] = []
        self._undelivered: list[Words] = []  # Typed in mid-turn, and not yet given to the model.
        self._cut_off: list[Words] = []
        self._this_turn: list[Words] = []
        self._last_reply = ""
        for entry in journal:
            self._take(entry)

    @property
    def todos(self) -> list[str]:
        return [entry.text for key, entry in self._todos.items() if key not in self._closed]

    @property
    def failures(self) -> list[Entry]:
        return list(self._failures.values())

    def jobs(self) -> dict[Words, list[Words]]:
        """For each thing said, the requests without which it could be taken for more than it was.

        "You may push" was said of one job, and would pass for a standing permission by itself.
        """
        by_id = {words.entry.id: words for words in self.words}
        jobs: dict[Words, list[Words]] = {}
        last_job: list[Words] = []  # These two hold one request at most.
        last_request: list[Words] = []
        for words in self.words:
            entry = words.entry
            if entry.jobs or entry.origin:
                jobs[words] = [by_id[job] for job in entry.jobs.split() if job in by_id]
            elif words.is_request:
                jobs[words] = last_job if sentences.needs_a_job(entry.text) else []
            elif entry.kind == "compact":
                jobs[words] = []
            else:
                jobs[words] = list(dict.fromkeys(last_job + last_request))

            was_finished_earlier = entry.origin and words.state in ("answered", "interrupted")
            if words.is_request and not was_finished_earlier:
                last_request = [words]
                if not last_job or words.is_job:
                    last_job = [words]

        # A permission that opens a session is for the job that follows it.
        own = [words for words in self.words if words.entry.is_own_request]
        if len(own) > 1 and not jobs[own[0]] and sentences.grants_without_a_job(own[0].entry.text):
            jobs[own[0]] = [own[1]]
        return jobs

    def request_in_hand(self) -> list[Words]:
        """The open requests, or else the last. A mere "yes" comes with the one that led to it."""
        requests = [words for words in self.words if words.is_request]
        in_hand = [words for words in requests if words.state == "open"] or requests[-1:]
        if in_hand and in_hand[0].goes_on:
            earlier = requests[: requests.index(in_hand[0])]
            for words in reversed(earlier):
                if not words.goes_on:
                    return [words, *in_hand]
        return in_hand

    def _take(self, entry: Entry) -> None:
        kind = entry.kind
        if kind in USERS_WORDS and entry.text:
            self._take_words(entry)
        elif kind == "left-out":
            self.lacks_earlier_words = True
        elif kind == "delivered":
            self._undelivered = []
        elif kind == "interrupted":
            self._cut_off = self._awaiting_answer()
        elif kind == "reply":
            self._take_reply(entry)
        elif kind == "plan":
            self.plan = entry
            self.plan_is_open = True
        elif kind.startswith("todo"):
            self._take_todo(entry)
        elif kind in ("failed", "passed", "test"):
            self._take_command(entry)

    def _awaiting_answer(self) -> list[Words]:
        """The open requests that the model has been given."""
        return [words for words in self._unanswered if words not in self._undelivered]

    def _take_words(self, entry: Entry) -> None:
        words = Words(entry, self._last_reply)
        self.words.append(words)
        self._this_turn.append(words)
        if words.state == "open":
            self._unanswered.append(words)
        if entry.kind == "queued":
            self._undelivered.append(words)
        if self._cut_off and words.goes_on and not sentences.declines(entry.text):
            self._cut_off = []  # "Go on" takes up the interrupted request again.
        if words.is_request:
            self._last_reply = ""
            self.last_answer = None

    def _take_reply(self, entry: Entry) -> None:
        if entry.about == LAST_ANSWER:
            if self.words:
                self.words[-1].answer = entry.text
            return
        self._last_reply = entry.text
        if entry.origin:
            return
        if entry.text:
            self.replies.append(entry.text)
            self.last_answer = entry
        if entry.about != WAITING:
            self._end_turn(worked=entry.about == WORKED)

    def _end_turn(self, *, worked: bool) -> None:
        self.has_ended_a_turn = True
        for words in self._this_turn:
            words.is_past = True
            words.led_to_work = worked
        for words in self._awaiting_answer():
            if words.entry.origin:
                words.state = "inherited"
            elif words in self._cut_off:
                words.state = "interrupted"
            else:
                words.state = "answered"
        # What was typed during the answer begins the next turn.
        self._this_turn = self._undelivered
        self._unanswered = [words for words in self._unanswered if words.state == "open"]
        self._undelivered = []
        self._cut_off = []
        self.plan_is_open = False
        # An earlier session's list cannot be ticked off here, so it lasts for one turn.
        self._todos = {key: todo for key, todo in self._todos.items() if not todo.origin}

    def _take_todo(self, entry: Entry) -> None:
        if entry.kind == "todos":
            lines = [line for line in entry.text.split("\n") if line]
            self._todos = {f"line {n}": entry.changed(text=line) for n, line in enumerate(lines)}
            self._closed = set()
            return
        todo_id = entry.about
        if entry.text:
            self._todos[todo_id] = entry
        if entry.kind == "todo-closed":
            self._closed.add(todo_id)
        elif entry.kind != "todo-renamed":
            self._closed.discard(todo_id)

    def _take_command(self, entry: Entry) -> None:
        self._failures.pop(entry.text, None)
        if entry.is_failure:
            self._failures[entry.text] = entry
        elif entry.about == "passed":
            # A run of all the tests settles an earlier run of a few, whose command has more words.
            passed = {word for word in entry.text.split() if not word.startswith("-")}
            for command, failure in list(self._failures.items()):
                if failure.kind == "test" and passed <= set(command.split()):
                    del self._failures[command]
