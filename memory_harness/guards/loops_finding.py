"""For the loops guard: telling a loop from a wait, once a call has been repeated."""

from __future__ import annotations

import re

from memory_harness import messages
from memory_harness.checkpoints.places import keeping
from memory_harness.events import Call, Finding
from memory_harness.messages import guard_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.text import display

# What such calls look at changes by itself, so repeating them is waiting.
_POLLING = re.compile(
    r"(?i)(?<![a-z0-9])(?:(?<!git )status|wait|poll|watch|tail|(?<!git )logs?|output"
    r"|curl|wget|ping|nc"
    r"|ps|pgrep|jobs|lsof|health|ready|isready|gh|glab|kubectl|docker|systemctl|aws|gcloud|az"
    r"|screenshot|snapshot|click|press|scroll|test -[defs])(?![a-z0-9])"
)


def unless_polling(project: Project, session: Session, call: Call, signature: str) -> list[Finding]:
    is_polling = _POLLING.search(_subject(call).replace(project.root, ""))
    was_refused_by_us = messages.TAG in call.result
    if is_polling or was_refused_by_us:
        return []
    words = guard_messages.loop(display.clip(keeping.own_place(project, session).next, 300))
    named = display.clip(call.request, 100) if session.keeps_words(project.config) else call.kind
    return [Finding("loop", f"{named} {signature}", words)]


def _subject(call: Call) -> str:
    """The command, the file's extension or the tool's name."""
    if call.command:
        return call.command
    if call.paths:
        # Only the extension shows that a file is a log. Its folders could be called anything.
        return call.paths[0].rpartition(".")[2]
    return call.request.partition(" ")[0]
