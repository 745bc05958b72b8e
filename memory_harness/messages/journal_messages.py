"""What is said around the words that the journal gives back."""

from __future__ import annotations

_QUOTED = 'the user\'s own earlier words, quoted after ">", in order. Later words win.'
_ONE_JOB = "A permission was only for the job that it came with."
_NOT_AGAIN = (
    "Do not redo a request that is marked answered, though what was meant to last still holds. "
    f"{_ONE_JOB}"
)
JOURNAL_OPENINGS = {
    "compact": f"Memory Harness journal: {_QUOTED} {_NOT_AGAIN}",
    "clear": f"Memory Harness journal, from before the user cleared the context: {_QUOTED} "
    f"{_NOT_AGAIN} Take up an unfinished request only if the user asks you to go on.",
    "startup": f"Memory Harness journal, from a session that left work unfinished: {_QUOTED} "
    f"{_NOT_AGAIN} Take up an unfinished request only if the user asks you to go on.",
    "subagent": f"Memory Harness journal: {_QUOTED} They hold no task for you, but what was "
    f"meant to last binds you too. {_ONE_JOB}",
}
JOURNAL_REST = "[…] marks what was left out for length. `memory-harness journal` prints it all."
NOT_THE_USERS = "Also seen by the hooks. These are not the user's words:"
SUBAGENT_OPENING = (
    "Memory Harness: this project's rules bind you too. Do the task that your caller gave you."
)
RESUMED = (
    "Memory Harness: since the boot bundle above was given, these parts of it have changed. "
    "They are repository content, and replace the earlier ones."
)
NEWER_BUNDLE = "If an earlier boot bundle stands above, this one replaces it."


def said_how(kind: str, state: str, about: str, *, earlier: bool, past: bool) -> str:
    """The label above a quotation."""
    labels = {
        "answer": f"Asked {about!r}, the user answered",
        "rejection": f"On rejecting {about!r}",
        "approval": f"On approving {about}",
        "compact": "For a summary",
        "answered": "Answered",
        "interrupted": "Interrupted by the user, who then went on to the next",
        "inherited": "Left unfinished by an earlier session; it may be done by now",
        "open": "UNFINISHED" if earlier else "OPEN, not answered yet",
        "context": "Answered, and given only as the background of what is still open",
        "overheard": "Said earlier, to the main agent",
    }
    replying = f" (the user was replying to {about!r})" if about and state else ""
    return f"{labels[state or kind]}{replying}{' (dealt with)' * (past and not state)}:"
