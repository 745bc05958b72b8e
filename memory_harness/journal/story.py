"""What a journal's rows add up to: who said what, and what is still open."""

from __future__ import annotations

from memory_harness.journal import sentences
from memory_harness.journal.entries import REQUESTS, USERS_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.journal.entries import Entry


class Words:
    """One thing that the user said."""

    def __init__(self, entry: Entry, last_reply: str) -> None:
        self.entry = entry
        self.is_request = entry.kind in REQUESTS
        # Of a request: "open", "answered", "interrupted", "inherited", or an open one's "context".
        self.state = "open" if self.is_request else ""
        if entry.origin and self.is_request:
            self.state = entry.about if entry.about in ("open", "context") else "answered"
        self.is_past = bool(entry.origin)  # Its turn has ended.
        self.led_to_work = False
        self._last_reply = last_reply

    @property
    def is_job(self) -> bool:
        """In a language whose jobs we do not know, the agent's edits show one."""
        if sentences.names_a_job(self.entry.text):
            return True
        return self.led_to_work and not self.goes_on

    @property
    def goes_on(self) -> bool:
        return self.is_request and sentences.goes_on_with(self.entry.text, self._last_reply)

    @property
    def in_reply_to(self) -> str:
        return self._last_reply if self.goes_on else ""


class Story:
    def __init__(self, found: list[Entry]) -> None:
        self.words: list[Words] = []
        self.replies: list[str] = []
        self.plan: Entry | None = None
        self.plan_is_open = False
        self._todos: dict[str, Entry] = {}
        self._closed: set[str] = set()
        self._failures: dict[str, Entry] = {}
        self._unanswered: list[Words] = []
        self._undelivered: list[Words] = []
        self._cut_off: list[Words] = []
        self._this_turn: list[Words] = []
        self._last_reply = ""
        for entry in found:
            self._take(entry)

    @property
    def todos(self) -> list[str]:
        return [entry.text for key, entry in self._todos.items() if key not in self._closed]

    @property
    def failures(self) -> list[Entry]:
        return list(self._failures.values())

    @property
    def is_unfinished(self) -> bool:
        return bool(self._unanswered or self.todos or self.plan_is_open)

    def jobs(self) -> dict[Words, list[Words]]:
        """For each message, the requests without which it could be taken for more than it was."""
        by_id = {said.entry.id: said for said in self.words}
        found: dict[Words, list[Words]] = {}
        last_job: list[Words] = []
        last_request: list[Words] = []
        for said in self.words:
            entry = said.entry
            if entry.jobs or entry.origin:
                found[said] = [by_id[name] for name in entry.jobs.split() if name in by_id]
                if entry.origin and said.state not in ("open", "context", "inherited"):
                    continue
            elif said.is_request:
                found[said] = last_job if sentences.needs_a_job(entry.text) else []
            elif entry.kind == "compact":
                found[said] = []
            else:
                found[said] = list(dict.fromkeys(last_job + last_request))
            if said.is_request:
                last_request = [said]
                if not last_job or said.is_job:
                    last_job = [said]
        return found

    def request_in_hand(self) -> list[Words]:
        """Those that are open, or else the last; and for a mere "yes", the one that led to it."""
        requests = [said for said in self.words if said.is_request]
        chosen = [said for said in requests if said.state == "open"] or requests[-1:]
        if chosen and chosen[0].goes_on:
            earlier = requests[: requests.index(chosen[0])]
            return [said for said in earlier if not said.goes_on][-1:] + chosen
        return chosen

    def _take(self, entry: Entry) -> None:
        kind = entry.kind
        if kind in USERS_WORDS and entry.text:
            said = Words(entry, self._last_reply)
            self.words.append(said)
            self._unanswered += [said] * (said.state == "open")
            self._this_turn.append(said)
            if self._cut_off and said.goes_on and not sentences.declines(entry.text):
                self._cut_off = []
            self._undelivered += [said] * (kind == "queued")
            self._last_reply = "" if said.is_request else self._last_reply
        elif kind == "delivered":
            self._undelivered = []
        elif kind == "interrupted":
            self._cut_off = [said for said in self._unanswered if said not in self._undelivered]
        elif kind == "reply":
            self._reply(entry)
        elif kind == "plan":
            self.plan = entry
            self.plan_is_open = True
        elif kind.startswith("todo"):
            self._todo(entry)
        elif kind in ("failed", "passed", "test"):
            self._command(entry)

    def _reply(self, entry: Entry) -> None:
        self._last_reply = entry.text
        self.replies += [entry.text] * bool(entry.text and not entry.origin)
        if entry.about == "waiting" or entry.origin:
            return
        for said in self._this_turn:
            said.is_past = True
            said.led_to_work = entry.about == "worked"
        self._this_turn = list(self._undelivered)
        # What was typed during the answer begins the next turn.
        for said in self._unanswered:
            if said not in self._undelivered:
                said.state = "interrupted" if said in self._cut_off else "answered"
                said.state = "inherited" if said.entry.origin else said.state
        self._unanswered = [said for said in self._unanswered if said.state == "open"]
        self._undelivered = []
        self._cut_off = []
        self.plan_is_open = False
        # An earlier session's list cannot be ticked off here, so it lasts for one turn.
        self._todos = {key: todo for key, todo in self._todos.items() if not todo.origin}

    def _todo(self, entry: Entry) -> None:
        if entry.kind == "todos":
            lines = enumerate(filter(None, entry.text.split("\n")))
            self._todos = {f"line {n}": entry.changed(text=t) for n, t in lines}
            self._closed = set()
            return
        if entry.text:
            self._todos[entry.about] = entry
        if entry.kind != "todo-renamed":
            (self._closed.add if entry.kind == "todo-closed" else self._closed.discard)(entry.about)

    def _command(self, entry: Entry) -> None:
        self._failures.pop(entry.text, None)
        if entry.kind == "failed" or entry.about.startswith("failed"):
            self._failures[entry.text] = entry
        elif entry.about == "passed":
            # A run of all the tests settles an earlier one of a few.
            ran = {word for word in entry.text.split() if word[0] != "-"}
            self._failures = {
                command: failure
                for command, failure in self._failures.items()
                if failure.kind != "test" or not ran <= set(command.split())
            }
