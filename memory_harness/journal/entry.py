"""One entry of a journal, and what its fields mean for each kind."""

from __future__ import annotations

import os
import time

from memory_harness.project.record import Record
from memory_harness.text import display

REQUESTS = ("prompt", "queued")
USERS_WORDS = (*REQUESTS, "answer", "rejection", "approval", "compact")
TAKEN_BACK = ("withdrawn", "blocked", "rewound", "rewound-from", "rewound-since", "reworded")

# The `about` of a reply.
WORKED = "worked"  # The turn changed files.
WAITING = "waiting"  # The agent is waiting for another one, so the turn is not over.
LAST_ANSWER = "last"  # It was carried over as the answer to the words before it.

IN_PART = "~"  # In a `given` entry, it follows the id of words that were shortened.


class Entry(Record):
    """What `text` and `about` hold depends on `kind`.

    kind           text                             about
    -------------  -------------------------------  ------------------------------------------
    prompt         typed at the prompt              if carried over: its state then
    queued         typed in mid-turn                the same
    compact        typed with a compaction
    answer         the user's answer                the agent's question
    rejection      typed on rejecting something     what was rejected
    approval       typed on approving something     what was approved
    delivered      (the model has now been given the queued prompts)
    plan           the plan as accepted             its file, if it has one
    todos          all open todos, one a line
    todo           a todo that was added or opened  its id
    todo-renamed   its new text                     its id
    todo-closed    its text, if the host gives it   its id
    reply          both ends of the last answer     WORKED, WAITING, LAST_ANSWER or nothing
    interrupted    (the turn was cut off)
    failed         a command                        the most telling line of its output
    passed         a command that had failed
    test           a test command                   the outcome; after "failed", a telling line
    left-out       (not all of an earlier session's words fitted)
    given          the ids of the words given back  the occasion, such as "compact"

    The kinds in TAKEN_BACK are marks. A mark erases or changes earlier entries, and is not kept.

    mark           meaning                                             about
    -------------  --------------------------------------------------  -----------------------
    withdrawn      the last words with this text were never sent       their turn's id
    blocked        a hook stopped the prompt with this text            the next turn's id
    rewound        the user took back this prompt and what came of it  its turn's id
    rewound-from   the same, and all that came later                   its turn's id
    rewound-since  the same, where a turn's id is "TIME NAME"          its NAME, or any time
    reworded       a request is to read like this text                 its turn's id

    A host may leave out a mark's text or its turn. `erasing` says which entry is meant then.
    """

    def __init__(self, kind: str = "", text: str = "", about: str = "") -> None:
        now = time.time()
        self.id = os.urandom(4).hex()
        self.time = display.timestamp(now)
        self.ms = int(now % 1 * 1000)  # Past `time`. A script can run two sessions in one second.
        self.kind = kind
        self.text = text
        self.about = about
        self.origin = ""  # The session that it was carried over from.
        self.turn = ""  # Of a request: the host's id for the turn, if it has one.
        self.copied_from = ""  # The session in which it was written, if this one is a fork.
        self.branch = ""  # At the time. Only what `has_a_branch` has one, if git was on one.
        self.jobs = ""  # If it was carried over: the ids of the entries that must come with it.

    def changed(self, **fields: str) -> Entry:
        return Entry().restore(self.stored() | fields)

    @property
    def is_own_request(self) -> bool:
        """Whether it is a request that was made in this conversation, and not carried over."""
        return self.kind in REQUESTS and not self.origin

    @property
    def has_a_branch(self) -> bool:
        """Whether it begins or ends a turn of this conversation."""
        return self.kind in (*REQUESTS, "reply", "interrupted") and not self.origin

    @property
    def is_failure(self) -> bool:
        """Of a command or a test run."""
        return self.kind == "failed" or self.about.startswith("failed")

    @property
    def telling_line(self) -> str:
        """Of a failure."""
        return self.about.removeprefix("failed ")
