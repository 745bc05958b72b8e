"""`doctor` vouches only for a host that it has seen to fire a hook."""

import json
import os
import shutil

import pytest

from memory_harness import hosts
from memory_harness.session import expiry
from tests.support.programs import put_on_path

NOT_SEEN = "not seen to run yet"


def hooks_of(box, host="claude", **options):
    findings = box.json("doctor", **options)["findings"]
    return next(finding for finding in findings if finding["check"] == f"{host} hooks")


def claude(box, version="2-1-358"):
    agent = box.agent(AI_AGENT=f"claude-code_{version}_harness")
    agent.start()
    return agent


def start_opencode(box, **fields):
    payload = {"session_id": "one", "cwd": str(box.root), **fields}
    box.agent().send("session-start", json.dumps(payload).encode(), "opencode")


@pytest.mark.parametrize("host", hosts.NAMES)
def test_a_fresh_install_exits_0_and_is_not_called_ok(bare, host):
    bare.cli("install", "--host", host)
    lines = bare.cli("doctor").splitlines()
    assert lines[0].startswith(f"unseen  {host} hooks: ") and NOT_SEEN in lines[0]
    assert lines[-1].startswith("Found no faults") and NOT_SEEN in lines[-1]
    assert any(line.startswith(f"unseen  {host} gauge: no reading yet") for line in lines)
    first = bare.json("doctor")["findings"][0]  # The run before fired every hook itself.
    assert (first["level"], first["unseen"], first["last_fired"]) == ("warning", True, None)


def test_a_host_that_has_fired_is_reported_first_with_its_version(box):
    box.cli("install", "--host", "qwen")
    claude(box).read()
    lines = box.cli("doctor").splitlines()
    assert lines[0] == "ok      claude hooks: Claude Code 2.1.358 last fired a hook here just now"
    assert lines[-1] == f"Found no faults. Qwen Code is {NOT_SEEN}."
    assert any(line.startswith("ok      claude gauge: last read 20,000") for line in lines)
    found = hooks_of(box)
    assert (found["host"], found["client_version"], found["unseen"]) == ("claude", "2.1.358", False)
    assert found["last_fired"] and box.sh("git status --porcelain .agent-memory") == ""


def test_a_gauge_that_only_estimates_is_not_ok(box, agent):
    agent.read(tokens=0)
    assert "warning claude gauge: the host gave no count" in box.cli("doctor")


@pytest.mark.parametrize("told", ["", "another-agent_9-9-9_x", "claude-code_\x1b[2J_harness"])
def test_the_version_on_path_is_never_passed_off_as_the_one_that_fired(box, told):
    put_on_path(box, "claude", "echo '2.1.358 (Claude Code)'")
    box.agent(AI_AGENT=told).start()
    found = hooks_of(box)
    assert found["client_version"] is None and "(version unknown)" in found["detail"]
    assert found["level"] == "ok"


def test_a_prompt_and_a_stop_renew_the_sighting_and_a_step_leaves_it_alone(box):
    agent = claude(box)
    record = box.root / ".agent-memory/state/sightings/claude.json"
    for event in (agent.prompt, agent.stop):
        record.unlink()
        agent.read()
        agent.write("NOTES.md")
        assert not record.exists()
        event()
        assert hooks_of(box)["client_version"] == "2.1.358"


def test_a_resumed_session_does_not_keep_the_version_that_began_it(box):
    agent = claude(box)
    del agent.env["AI_AGENT"]
    agent.start("compact")
    assert hooks_of(box)["client_version"] == "2.1.358"
    agent.start("resume")
    assert hooks_of(box)["client_version"] is None


@pytest.mark.parametrize("guest", [{"cursor_version": "2.0"}, {"timestamp": "2026-01-01"}])
def test_a_guest_the_demo_and_a_drill_do_not_count(box, guest):
    payload = {"session_id": "one", "cwd": str(box.root), **guest}
    assert "boot bundle" in box.agent().send("session-start", json.dumps(payload).encode())
    box.cli("drill", status=None)
    if "cursor_version" in guest:
        box.cli("demo")
    assert hooks_of(box)["last_fired"] is None


def test_the_sighting_outlives_its_session(box):
    claude(box).end()
    state = box.root / ".agent-memory/state"
    for path in state.rglob("*"):
        os.utime(path, (1, 1))
    expiry.prune(box.project)
    assert not list(state.glob("sessions/*.json")) and hooks_of(box)["level"] == "ok"


def test_a_clone_a_copy_and_a_worktree_have_to_be_seen_for_themselves(box):
    claude(box)
    box.sh("git clone -q . ../clone")
    shutil.copytree(box.root, box.folder / "copy")
    box.sh("git worktree add -q ../linked")
    for name in ("clone", "copy", "linked"):
        assert hooks_of(box, cwd=box.folder / name)["last_fired"] is None
    assert hooks_of(box)["level"] == "ok"


@pytest.mark.parametrize("scope", ["project", "user"])
def test_hooks_that_were_taken_out_and_put_back_have_to_be_seen_again(bare, scope):
    bare.cli("init")
    bare.cli("install", "--scope", scope)
    claude(bare)
    bare.cli("install", "--scope", scope)
    assert not bare.json("doctor", "--fix")["findings"][0]["unseen"]
    bare.cli("uninstall", "--scope", scope)
    bare.cli("install", "--scope", scope)
    assert f"{NOT_SEEN} since " in hooks_of(bare)["detail"]
    claude(bare)
    assert hooks_of(bare)["level"] == "ok"


@pytest.mark.parametrize(
    ("told", "why"),
    [({"client_version": "1.19.5"}, "with 2.2.5, the version on PATH"), ({}, "was installed")],
)
def test_an_earlier_client_does_not_vouch_for_its_upgrade(box, told, why):
    box.cli("install", "--host", "opencode")
    put_on_path(box, "opencode", "echo 1.19.5")
    start_opencode(box, **told)
    assert hooks_of(box, "opencode")["level"] == "ok"
    put_on_path(box, "opencode", "echo opencode v2.2.5")
    found = hooks_of(box, "opencode")
    assert found["unseen"] and why in found["detail"]
    assert found["client_version"] == told.get("client_version")
    start_opencode(box, client_version="2.2.5")
    assert hooks_of(box, "opencode")["level"] == "ok"


@pytest.mark.parametrize(("version", "said"), [("3-0-0", "untested"), ("2-1-160", "no stop gate")])
def test_the_version_that_fired_is_judged_though_it_is_not_on_path(box, version, said):
    claude(box, version)
    found = hooks_of(box)
    assert (found["level"], found["unseen"]) == ("warning", False) and said in found["detail"]


@pytest.mark.parametrize("damage", ["", "[]", '{"version": 1, "time": "now", "place": 3}'])
def test_a_damaged_record_is_no_sighting(box, damage):
    claude(box)
    box.write(".agent-memory/state/sightings/claude.json", damage)
    assert hooks_of(box)["unseen"]
