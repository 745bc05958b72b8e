"""A plugin and the settings both fire each hook."""

import pytest

from memory_harness.session.twins import completes_pair

PLUGIN = {"MEMORY_HARNESS_BY_PLUGIN": "1"}


@pytest.mark.parametrize(
    "events",
    [
        "s s s",
        "p p p",
        "sp ps ps sp",
        "s s ps sp ps",  # The plugin is loaded in mid-session.
        "p sp ps sp",  # The agent runs `install`.
        "sp ps p p",  # And `uninstall`.
    ],
)
def test_one_hook_answers_each_event_though_all_have_the_same_payload(events):
    earlier = []
    for event in events.split():
        answers = 0
        for route in event:
            answers += not completes_pair(earlier, route.encode())
            earlier.append(route.encode())
        assert answers == 1


def test_the_second_twin_is_silent_until_the_session_is_resumed_by_another_process(box):
    agent = box.agent(CLAUDE_PROJECT_DIR=str(box.root))
    assert agent.fire("session-start", source="clear").context
    agent.env |= PLUGIN
    assert agent.fire("session-start", source="clear").raw == ""
    assert agent.fire("session-start", source="clear").context
    agent.env |= {"MEMORY_HARNESS_BY_PLUGIN": "", "CLAUDE_PID": "1"}
    assert agent.fire("session-start", source="clear").context


def test_both_answer_where_they_cannot_leave_word(box):
    agent = box.agent(CLAUDE_PROJECT_DIR=str(box.root))
    (box.home / f".local/share/memory-harness/sessions/{agent.id}.firings").mkdir(parents=True)
    assert agent.fire("session-start", source="clear").context
    agent.env |= PLUGIN
    assert agent.fire("session-start", source="clear").context
