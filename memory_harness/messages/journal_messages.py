"""What is said around the words that the journal gives back."""

from __future__ import annotations

from memory_harness.text.display import path_name

_QUOTED = 'the user\'s own earlier words, quoted after ">", in order. Later words win.'
_ONE_JOB = "A permission was only for the job that it came with."
_NOT_AGAIN = (
    "Do not redo a request that is marked answered, though what was meant to last still holds. "
    f"{_ONE_JOB}"
)
_LAST_WORDS = (
    f"{_QUOTED} These requests are finished unless they are marked otherwise: do not redo them, "
    f"though what was meant to last still holds. {_ONE_JOB} Take up a plan for later, or an "
    "unfinished request, only if the user asks you to go on."
)
JOURNAL_OPENINGS = {
    "compact": f"Memory Harness journal: {_QUOTED} {_NOT_AGAIN}",
    "clear": f"Memory Harness journal, from before the user cleared the context: {_LAST_WORDS}",
    "startup": f"Memory Harness journal, from earlier sessions: {_LAST_WORDS}",
    "subagent": f"Memory Harness journal: {_QUOTED} They hold no task for you, but what was "
    f"meant to last binds you too. {_ONE_JOB}",
}
JOURNAL_REST = "[…] marks what was left out for length. `memory-harness journal` prints it all."
EARLIER_REST = (
    "Some earlier words did not fit, and may have changed what is quoted. "
    "`memory-harness history --words` has them."
)
NOT_THE_USERS = "Also seen by the hooks. These are not the user's words:"
TODOS_TITLE = "Open todos:"
FAILURES_TITLE = "Failed, and not seen to pass since, latest first:"
ANSWERS_TITLE = "Your last answers, latest first:"
AGENT_ANSWERED = "The agent's answer, which is not the user's words:"
THIS_SESSION = "[This session]"


def earlier_session(day: str, branch: str) -> str:
    where = f", on branch {path_name(branch)}" if branch else ""
    return f"[An earlier session, {day}{where}]"


def recorded_as(rule_id: str) -> str:
    return f"[recorded as {rule_id}]"


def plan_title(*, is_in_use: bool) -> str:
    since = "" if is_in_use else "; it has been worked on since"
    return f"The plan that the user accepted{since}:"


def failure(command: str, telling_line: str) -> str:
    return f"`{command}`: {telling_line}"


def request_label(state: str, question: str, *, is_inherited: bool) -> str:
    """The line above a quoted request. `question` is the agent's, if the request replied to one."""
    labels = {
        "answered": "Answered",
        "interrupted": "Interrupted by the user, who then went on to the next",
        "inherited": "Left unfinished by an earlier session; it may be done by now",
        "open": "UNFINISHED" if is_inherited else "OPEN, not answered yet",
        "overheard": "Said earlier, to the main agent",
    }
    replying = f" (the user was replying to {question!r})" if question else ""
    return f"{labels[state]}{replying}:"


def remark_label(kind: str, about: str, *, is_past: bool) -> str:
    """The line above the user's other words."""
    labels = {
        "answer": f"Asked {about!r}, the user answered",
        "rejection": f"On rejecting {about!r}",
        "approval": f"On approving {about}",
        "compact": "For a summary",
    }
    return f"{labels[kind]} (dealt with):" if is_past else f"{labels[kind]}:"
