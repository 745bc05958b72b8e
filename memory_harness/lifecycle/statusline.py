"""One short segment for a host's status line. It runs no git and takes no session's lock."""

from __future__ import annotations

from memory_harness.lifecycle import gauge
from memory_harness.state.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Host
    from memory_harness.project import Project

# The percentage comes rounded, so a small one says little about the window.
_SMALLEST_PERCENT = 10


def segment(project: Project, host: Host, event: Event) -> str:
    session = Session.load(project.store, event.session) or Session(event.session)
    if event.tokens and _SMALLEST_PERCENT <= event.percent < 100:
        _learn_window(project, host, event, session)
    percent = event.percent or session.cycle.tokens * 100 // (session.window or 1)
    stale = session.stale or session.found_stale or project.work_among(session.edits)
    return f"ctx {percent}% · checkpoint {'stale' if stale else 'fresh'}"


def _learn_window(project: Project, host: Host, event: Event, session: Session) -> None:
    """The host's percentage is of its true compaction window, which nothing else reveals."""
    low, high = (event.tokens * 100 / (event.percent + half) for half in (0.5, -0.5))
    if low <= session.window <= high:
        return
    if low <= gauge.window_in_force(project, host, event.model, event.model_window).size <= high:
        return
    # People and hosts choose round numbers.
    rounded = (round((low + high) / 2 / unit) * unit for unit in (100_000, 10_000, 1_000, 1))
    size = next(candidate for candidate in rounded if low <= candidate <= high + 1)
    expected = host.window(event.model, event.model_window, project.root)
    trigger = 0 if low <= expected.size <= high else size - (expected.size - expected.trigger)
    key = gauge.learned_key(host, event.model, event.model_window)
    gauge.remember_trigger(project, key, max(trigger, 0), "the status line")
