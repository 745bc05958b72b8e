"""The window at which the host compacts: as the host documents it, as set, or as it was seen."""

from memory_harness.errors import Fault
from memory_harness.events import Event, Host, Window
from memory_harness.gates.compaction import TOLERANCE
from memory_harness.gates.request import threshold
from memory_harness.project.project import Project
from memory_harness.session.conversation import Conversation
from memory_harness.text import fastjson

_LEARNED = "windows.json"
_SMALLEST_TRIGGER = 60_000
# The percentage comes rounded, so a small one says little about the window.
_SMALLEST_PERCENT = 10
_USUAL_WINDOWS = (128_000, 200_000, 400_000, 1_000_000)


def _learned_key(host: Host, model: str, model_window: int) -> str:
    return f"{host.name} {model} {model_window}"


def _documented(project: Project, host: Host, model: str, model_window: int) -> Window:
    return host.window(model, model_window, project.root, project.store.cached)


def hosts_own_window(project: Project, host: Host, conversation: Conversation) -> Window:
    return _documented(project, host, conversation.model, conversation.model_window)


def window_in_force(
    project: Project, host: Host, model: str, model_window: int, tokens_reached: int = 0
) -> Window:
    window = _documented(project, host, model, model_window)
    margin = window.size - window.trigger
    if size := project.config.gauge.window:
        trigger = size - min(margin, size // 3)
        return Window(size, trigger, "gauge.window in config.toml")
    models = fastjson.table(project.store.read(_LEARNED).get("models"))
    learned = fastjson.table(models.get(_learned_key(host, model, model_window)))
    trigger = fastjson.count(learned.get("trigger"))
    if trigger and not window.configured:
        window = Window(trigger + margin, trigger, fastjson.text(learned.get("source")))
    if tokens_reached > window.size + TOLERANCE:
        # Only up to the next size: an early request costs less than one that never comes.
        larger = [usual for usual in _USUAL_WINDOWS if usual > tokens_reached]
        size = larger[0] if larger else 2 * tokens_reached
        return Window(size, size - margin, f"widened, as the context reached {tokens_reached:,}")
    return window


def refresh(project: Project, host: Host, conversation: Conversation) -> None:
    window = window_in_force(
        project, host, conversation.model, conversation.model_window, conversation.tokens_reached
    )
    conversation.sized(window, threshold(window, project.config.gauge.percent))


def widen_if_outgrown(project: Project, host: Host, conversation: Conversation) -> None:
    cycle = conversation.cycle
    # A window in config.toml is the user's choice, and after a deferral the excess is our doing.
    if cycle.estimated or cycle.deferrals or project.config.gauge.window:
        return
    if cycle.tokens > conversation.window + TOLERANCE:
        conversation.outgrew_window()
        refresh(project, host, conversation)


def _remember_trigger(project: Project, key: str, trigger: int, source: str) -> None:
    """A trigger of 0 takes back what was learned before."""
    try:  # The status line loads this module at every refresh, so it does without contextlib.
        with project.store.lock("windows"):
            models = fastjson.table(project.store.read(_LEARNED).get("models"))
            models[key] = {"trigger": trigger, "source": source}
            project.store.write(_LEARNED, {"models": models})
    except Fault:
        pass  # Saving the session reports unwritable state.


def learn_from_compaction(
    project: Project, host: Host, conversation: Conversation, estimate: int
) -> None:
    """The host compacts at `estimate` and did not a step before. Keep that if it is a surprise."""
    passed = conversation.cycle.earlier_tokens

    def explains(trigger: int) -> bool:
        return passed - TOLERANCE < trigger < estimate + TOLERANCE

    if estimate < _SMALLEST_TRIGGER or explains(conversation.trigger):
        return
    if explains(hosts_own_window(project, host, conversation).trigger):
        trigger = 0
    elif estimate < conversation.trigger:
        trigger = estimate
    else:
        trigger = passed
    model = conversation.model
    key = _learned_key(host, model, conversation.model_window)
    _remember_trigger(project, key, trigger, f"an earlier automatic compaction on {model}")


def learn_from_percentage(project: Project, event: Event, believed: int) -> None:
    """The host's percentage is of its true compaction window, which nothing else reveals."""
    if not (event.tokens and _SMALLEST_PERCENT <= event.percent < 100):
        return
    low = event.tokens * 100 / (event.percent + 0.5)
    high = event.tokens * 100 / (event.percent - 0.5)

    def fits(size: int) -> bool:
        return low <= size <= high

    host = event.host
    model = event.model
    if fits(believed) or fits(window_in_force(project, host, model, event.model_window).size):
        return
    documented = _documented(project, host, model, event.model_window)
    if fits(documented.size):
        trigger = 0
    else:
        margin = documented.size - documented.trigger
        trigger = max(roundest_between(low, high) - margin, 0)
    key = _learned_key(host, model, event.model_window)
    _remember_trigger(project, key, trigger, "the status line")


def roundest_between(low: float, high: float) -> int:
    """People and hosts choose round numbers."""
    middle = (low + high) / 2
    for unit in (100_000, 10_000, 1_000):
        rounded = round(middle / unit) * unit
        if low <= rounded <= high + 1:
            return rounded
    return round(middle)
