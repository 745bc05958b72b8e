import json
from dataclasses import replace

import pytest

from memory_harness.hosts import installer
from memory_harness.hosts.json_settings import Handler


def faults(box):
    return [f for f in box.json("doctor", status=1)["findings"] if f["level"] == "fault"]


@pytest.mark.slow
@pytest.mark.real_hooks
def test_a_sound_set_up_passes_and_shows_the_window_and_its_source(box, agent):
    agent.read()
    said = box.cli("doctor")
    assert "window 200,000 (the table of models, for claude-sonnet-4-6); threshold 120,000" in said
    assert len(box.json("status")["sessions"]) == 1


@pytest.mark.parametrize(
    "damage",
    [
        "rm ~/.local/share/memory-harness/hooks/stop",
        "sed -i 's|^python=.*|python=/gone|' ~/.local/share/memory-harness/hooks/run.sh",
        "sed -i 's/PreCompact/PostCompact/' .claude/settings.json",
    ],
)
def test_damage_is_found_and_fixed(box, damage):
    box.sh(damage)
    assert "--fix" in faults(box)[0]["fix"]
    assert box.json("doctor", "--fix")["ok"]


def test_a_missing_executable_that_no_rehearsal_would_miss_is_reported(box):
    box.sh("rm ~/.local/share/memory-harness/hooks/journal")
    assert "executables are missing" in box.cli("doctor")
    assert "executables" not in box.cli("doctor", "--fix")


def test_hooks_switched_off_in_the_host_and_a_wrong_setting_are_faults(box):
    box.write(".claude/settings.local.json", json.dumps({"disableAllHooks": True}))
    box.configure("gauge.percent = 600")
    assert [fault["check"] for fault in faults(box)] == ["config", "claude settings"]
    assert "\nFound 2 faults." in box.cli("doctor", status=1)


def test_a_missing_interpreter_is_told_at_the_start_only(box):
    box.sh("sed -i 's|^python=.*|python=/gone|' ~/.local/share/memory-harness/hooks/run.sh")
    agent = box.agent()
    assert "cannot start" in agent.start().notice and agent.stop().raw == ""


def test_a_second_hook_on_one_event_is_missed_and_added(box, monkeypatch):
    host = installer.load("claude")
    handlers = [*host.additions.handlers, Handler("Stop", "prompt", {})]
    monkeypatch.setattr(host, "additions", replace(host.additions, handlers=handlers))
    findings = box.json("doctor", status=1)["findings"]
    assert [f["level"] for f in findings if f["check"] == "claude settings"] == ["fault"]
    assert f"{len(handlers)} hooks in" in box.cli("doctor", "--fix")
    assert len(json.loads(box.read(".claude/settings.json"))["hooks"]["Stop"]) == 2
    box.cli("uninstall")
    assert not (box.root / ".claude").exists()


def test_an_unreadable_file_of_a_host_that_is_not_in_use_is_no_obstacle(box):
    (box.home / ".codex/hooks.json").mkdir(parents=True)
    assert box.json("doctor")["ok"]
