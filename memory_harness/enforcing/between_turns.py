"""The rules' part in a session's start and in a prompt."""

import re

from memory_harness.errors import Fault
from memory_harness.events import Event, Reply
from memory_harness.messages import rule_messages
from memory_harness.project.project import Project
from memory_harness.rules import book, cues
from memory_harness.work.tracker import Tracker

# These only bring a reminder to the model, which is the one to know whether a rule was meant.
_FIRM_CUES = (
    *("from now on", "going forward", "in future", "in the future", "from here on", "every time"),
    *("don't ever", "do not ever", "as a rule", "remember to", "remember that", "i told you"),
    *("i keep telling", "how many times", "stop using", "stop doing", "ab jetzt", "ab sofort"),
    *("a partir de ahora", "désormais", "以后", "今後", "앞으로"),
)
# Only as an order: "it always fails" and "I never saw that" lay nothing down.
_ORDER = r"(?:^|[.,;:!?(\n—–-]|\b(?:please|and|but|so|we|should|must|also))\s*(?:always|never) \w"
_LONGEST_READ = 5_000


def catch_up(project: Project, tracker: Tracker, reply: Reply, *, to_model: bool) -> None:
    current = book.load(project)
    cues.renew(project, current.cues, current.sources)
    reply.fault(*current.problems)
    if current.digest != tracker.session.conversation.rules.digest:
        from memory_harness.enforcing import news

        try:
            news.tell(project, tracker, current, reply, to_model=to_model)
        except Fault:
            pass  # The bundle matters more, and saving the session reports broken state.


def has_firm_cue(prompt: str) -> bool:
    words = prompt[:_LONGEST_READ].lower().replace("’", "'")
    if any(cue in words for cue in _FIRM_CUES):
        return True
    words = words.replace("never mind", "")
    return ("always" in words or "never" in words) and bool(re.search(_ORDER, words))


def offer_to_record(event: Event, tracker: Tracker, reply: Reply) -> None:
    cycle = tracker.session.conversation.cycle
    if cycle.was_reminded("to record") or tracker.session.capped or not has_firm_cue(event.prompt):
        return
    with tracker.changing() as session:
        session.conversation.cycle.remind("to record")
    reply.tell_model(rule_messages.record_it(session.command))
