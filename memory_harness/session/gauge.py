"""The estimate of the context in use. `window_size` works out what it is measured against."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Host
    from memory_harness.project.project import Project
    from memory_harness.session.conversation import Conversation


def refresh_window(project: Project, host: Host, conversation: Conversation) -> None:
    from memory_harness.session import window_size

    window_size.refresh(project, host, conversation)


def update(project: Project, event: Event, conversation: Conversation, added: int = 0) -> bool:
    """Take in the event's usage and `added` characters.

    Returns whether that showed a compaction of which the host gave no word.
    """
    usage = event.usage
    is_announced = event.host.announces_compaction or event.kind == "session-start"
    compacted_unannounced = usage.compacted and not is_announced
    if compacted_unannounced:
        conversation.compacted()
        conversation.owe_bundle("compact")
    conversation.measured(event.transcript, usage, added)
    _follow_model(project, event, conversation)

    # Just after a change of model, the newest count can still be the earlier model's.
    is_this_models_count = usage.tokens and usage.model in conversation.model
    if is_this_models_count and conversation.cycle.tokens > conversation.window:
        from memory_harness.session import window_size

        window_size.widen_if_outgrown(project, event.host, conversation)
    return compacted_unannounced


def _follow_model(project: Project, event: Event, conversation: Conversation) -> None:
    usage = event.usage
    known = conversation.model
    model = event.model
    if not model:
        # A transcript's name for a model can lack detail, so it never replaces a fuller one.
        model = known if usage.model in known else usage.model
    size = event.model_window or usage.model_window
    if not size and model == known:
        size = conversation.model_window
    if model != known or size != conversation.model_window or not conversation.window:
        conversation.runs_on(model, size)
        refresh_window(project, event.host, conversation)
