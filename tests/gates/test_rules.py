"""Each gate at the edges of its rule."""

from types import SimpleNamespace

import pytest

from memory_harness.gates import compaction, edit_pause, request, stop


@pytest.mark.parametrize(
    ("last_event", "now", "passes"),
    [
        ("pre-compact", 99, True),
        ("pre-compact", 100, False),
        ("prompt", 99, False),
        ("step", 99, False),
        ("stop", 99, False),
    ],
)
def test_a_second_compact_passes_only_straight_after_the_first(last_event, now, passes):
    assert compaction.is_second_try(last_event, now, until=100) is passes


@pytest.mark.parametrize(
    ("estimate", "answered", "left", "defers"),
    [
        (157_000, True, 1, True),
        (156_999, True, 1, False),
        (177_000, True, 1, True),
        (177_001, True, 1, False),
        (None, True, 1, False),
        (160_000, False, 1, False),
        (160_000, True, 0, False),
    ],
)
def test_a_compaction_is_deferred_only_between_the_trigger_and_the_hard_stop(
    estimate, answered, left, defers
):
    window = SimpleNamespace(trigger=160_000, hard_stop=180_000)
    assert compaction.may_defer(estimate, window, answered=answered, left=left) is defers


@pytest.mark.parametrize(
    ("change", "is_due"),
    [
        ({}, True),
        ({"asked": False}, False),
        ({"grace_left": 1}, False),
        ({"pause_left": 0}, False),
        ({"denials": 20}, False),
    ],
)
def test_edits_pause_after_the_grace_and_for_a_limited_time(change, is_due):
    facts = {"asked": True, "grace_left": 0, "pause_left": 1, "denials": 19}
    assert edit_pause.pause_is_due(**facts | change) is is_due


@pytest.mark.parametrize(
    ("tokens", "requests", "heeded", "due"),
    [
        (119_999, 0, True, ""),
        (120_000, 0, True, "first"),
        (149_999, 1, False, ""),
        (150_000, 1, False, "late"),
        (154_999, 2, True, ""),
        (155_000, 2, True, "late"),
        (155_000, 2, False, ""),
        (155_000, 5, True, ""),
    ],
)
def test_requests_come_at_the_threshold_and_again_near_the_trigger(tokens, requests, heeded, due):
    assert request.due(tokens, 120_000, 160_000, requests=requests, heeded=heeded) == due


@pytest.mark.parametrize(
    ("given", "kind", "reason"),
    [
        ({}, "allow", stop.SETTLED),
        ({"dirty": ["a"], "stale": ["a"]}, "refuse", "dirty and stale"),
        ({"unsure": ["a"], "refusals": 2}, "refuse", "dirty"),
        ({"unverified": True, "refusals": 3}, "release", "unverified"),
        ({"stale": ["a"], "refusals": 3, "obeyed": True}, "refuse", "stale"),
        ({"stale": ["a"], "refusals": 4, "obeyed": True}, "release", "stale"),
        ({"stale": ["a"], "capped": True}, "release", "stale"),
        ({"stale": ["a"], "exemption": "plan mode"}, "allow", "plan mode"),
        ({"stale": ["a"], "most_refusals": 0}, "allow", "the stop gate is off"),
    ],
)
def test_a_stop_is_refused_until_the_limit(given, kind, reason):
    facts = stop.Facts(refusals=0, most_refusals=3)
    vars(facts).update(given)
    assert stop.judge(facts) == (kind, reason)
