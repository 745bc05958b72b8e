"""The estimate of context in use, against the window at which the host compacts."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.events import Window
from memory_harness.gates.compaction import TOLERANCE
from memory_harness.gates.request import threshold
from memory_harness.text import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Host
    from memory_harness.project.project import Project
    from memory_harness.session.conversation import Conversation

_SMALLEST_TRIGGER = 60_000
# The percentage comes rounded, so a small one says little about the window.
_SMALLEST_PERCENT = 10
_USUAL_WINDOWS = (128_000, 200_000, 400_000, 1_000_000)


def _learned_key(host: Host, model: str, model_window: int) -> str:
    return f"{host.name} {model} {model_window}"


def window_in_force(
    project: Project, host: Host, model: str, model_window: int, held: int = 0
) -> Window:
    """`held` is a count of tokens that the conversation is known to have reached."""
    window = host.window(model, model_window, project.root, project.store.cached)
    margin = window.size - window.trigger
    if size := project.config.gauge.window:
        trigger = size - min(margin, size // 3)
        return Window(size, trigger, "gauge.window in config.toml")
    known = fastjson.table(project.store.read("windows.json").get("models"))
    learned = fastjson.table(known.get(_learned_key(host, model, model_window)))
    if not window.configured and (trigger := fastjson.count(learned.get("trigger"))):
        window = Window(trigger + margin, trigger, fastjson.text(learned.get("source")))
    if held > window.size + TOLERANCE:
        # The next size only: a request that comes early costs less than one that never comes.
        size = next((usual for usual in _USUAL_WINDOWS if usual > held), 2 * held)
        return Window(size, size - margin, f"widened, as the context reached {held:,}")
    return window


def _remember_trigger(project: Project, key: str, trigger: int, source: str) -> None:
    try:
        with project.store.lock("windows"):
            known = fastjson.table(project.store.read("windows.json").get("models"))
            known[key] = {"trigger": trigger, "source": source}
            project.store.write("windows.json", {"models": known})
    except Fault:
        pass  # Saving the session reports it.


def hosts_own_window(project: Project, host: Host, conversation: Conversation) -> Window:
    model = conversation.model
    size = conversation.model_window
    return host.window(model, size, project.root, project.store.cached)


def learn_from_compaction(
    project: Project, host: Host, conversation: Conversation, estimate: int
) -> None:
    """The host compacts at `estimate` and did not a step before. Keep that if it is a surprise."""
    passed = conversation.cycle.earlier_tokens
    model = conversation.model

    def explains(trigger: int) -> bool:
        return passed - TOLERANCE < trigger < estimate + TOLERANCE

    if estimate < _SMALLEST_TRIGGER or explains(conversation.trigger):
        return
    seen = estimate if estimate < conversation.trigger else passed
    seen = 0 if explains(hosts_own_window(project, host, conversation).trigger) else seen
    key = _learned_key(host, model, conversation.model_window)
    _remember_trigger(project, key, seen, f"an earlier automatic compaction on {model}")


def learn_from_percentage(project: Project, event: Event, believed: int) -> None:
    """The host's percentage is of its true compaction window, which nothing else reveals."""
    if not (event.tokens and _SMALLEST_PERCENT <= event.percent < 100):
        return
    host = event.host
    model = (event.model, event.model_window)
    low, high = (event.tokens * 100 / (event.percent + half) for half in (0.5, -0.5))
    if low <= believed <= high or low <= window_in_force(project, host, *model).size <= high:
        return
    # People and hosts choose round numbers.
    rounded = (round((low + high) / 2 / unit) * unit for unit in (100_000, 10_000, 1_000, 1))
    size = next(candidate for candidate in rounded if low <= candidate <= high + 1)
    expected = host.window(*model, project.root, project.store.cached)
    trigger = 0 if low <= expected.size <= high else size - (expected.size - expected.trigger)
    _remember_trigger(project, _learned_key(host, *model), max(trigger, 0), "the status line")


def refresh_window(project: Project, host: Host, conversation: Conversation) -> None:
    model = (conversation.model, conversation.model_window)
    window = window_in_force(project, host, *model, conversation.held)
    conversation.sized(window, threshold(window, project.config.gauge.percent))


def update(project: Project, event: Event, conversation: Conversation, added: int = 0) -> bool:
    """Take in the event's usage and `added` characters.

    Returns whether that showed a compaction of which the host gave no word.
    """
    usage = event.usage
    announced = event.host.announces_compaction
    if noticed := usage.compacted and not announced and event.kind != "session-start":
        conversation.compacted()
        conversation.owe_bundle("compact")
    conversation.measured(event.transcript, usage, added)

    # A transcript's name for a model can lack detail, so it never replaces one that it is part of.
    known = conversation.model
    model = event.model or (known if usage.model in known else usage.model)
    size = event.model_window or usage.model_window
    size = size or (conversation.model_window if model == known else 0)
    if (model, size) != (known, conversation.model_window) or not conversation.window:
        conversation.runs_on(model, size)
        refresh_window(project, event.host, conversation)
    # Just after a change of model, the newest count can still be the earlier model's.
    if usage.tokens and usage.model in model and _is_outgrown(project, conversation):
        conversation.outgrew_window()
        refresh_window(project, event.host, conversation)
    return noticed


def _is_outgrown(project: Project, conversation: Conversation) -> bool:
    """A window in config.toml is the user's choice, and a deferral is our own doing."""
    cycle = conversation.cycle
    passed = cycle.tokens > conversation.window + TOLERANCE
    return passed and not (cycle.estimated or cycle.deferrals or project.config.gauge.window)
