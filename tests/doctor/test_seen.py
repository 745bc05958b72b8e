"""`doctor` vouches only for a host that it has seen to fire a hook."""

import json
import os
import shutil
import time

import pytest

from memory_harness import hosts
from memory_harness.lifecycle import stop
from memory_harness.session import expiry
from memory_harness.system import deadline
from tests.support.programs import put_on_path
from tests.support.sandbox import QuickAgent

NOT_SEEN = "not seen to run yet"
RECORD = ".agent-memory/state/sightings/claude.json"


def hooks_of(box, host="claude", **options):
    findings = box.json("doctor", **options)["findings"]
    return next(finding for finding in findings if finding["check"] == f"{host} hooks")


def claude(box, version="2-1-358"):
    agent = box.agent(AI_AGENT=f"claude-code_{version}_harness")
    agent.start()
    return agent


def start(box, host, env=None, **fields):
    payload = {"session_id": "one", "sessionId": "one", "cwd": str(box.root), **fields}
    box.agent(**env or {}).send("session-start", json.dumps(payload).encode(), host)


def add_settings(box, name, **more):
    path = box.root / name
    settings = json.loads(path.read_text()) if path.exists() else {}
    box.write(path, json.dumps(settings | more))


@pytest.mark.parametrize("host", hosts.NAMES)
def test_a_fresh_install_is_not_called_ok_and_its_fix_names_likely_causes(bare, host):
    bare.cli("install", "--host", host)
    status = int(host == "codex")  # Its hooks have yet to be approved.
    lines = bare.cli("doctor", status=status).splitlines()
    assert lines[0].startswith(f"unseen  {host} hooks: ") and NOT_SEEN in lines[0]
    assert ("OPENCODE_PURE" if host == "opencode" else "untrusted folder") in lines[1]
    assert (f"See `{host} settings`" in lines[1]) == bool(status)
    assert lines[-1].startswith(f"Found {status or 'no'} fault") and NOT_SEEN in lines[-1]
    assert any(line.startswith(f"unseen  {host} gauge: no reading yet") for line in lines)
    first = hooks_of(bare, host, status=status)  # The run before fired every hook itself.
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
    record = box.root / RECORD
    inode = record.stat().st_ino
    for event in (agent.prompt, agent.stop):
        os.utime(record, (time.time() - 3 * 86400,) * 2)
        agent.read()
        agent.write("NOTES.md")
        assert "3 days ago. If you have used it here since, look for" in hooks_of(box)["detail"]
        event()
        assert hooks_of(box)["detail"] == "Claude Code 2.1.358 last fired a hook here just now"
        assert record.stat().st_ino == inode  # Writing it anew would take too long.


def test_a_session_that_began_before_there_was_a_record_is_seen_at_its_next_prompt(box):
    agent = claude(box)
    (box.root / RECORD).unlink()
    agent.prompt()
    assert hooks_of(box)["level"] == "ok"


def test_a_record_that_cannot_be_written_goes_unmentioned_and_hooks_that_are_off_write_none(box):
    box.agent(MEMORY_HARNESS="off").start()
    assert hooks_of(box)["last_fired"] is None
    box.write(os.path.dirname(RECORD), "A file in the folder's place.")
    agent = box.agent()
    first = agent.start()
    assert "boot bundle" in first.context and "written" not in first.raw + agent.prompt().raw
    assert hooks_of(box)["last_fired"] is None


@pytest.mark.parametrize("error", [KeyError, deadline.OutOfTime])
def test_a_hook_that_crashed_is_not_healthy_until_a_new_session(box, monkeypatch, error):
    def crash(*_):
        raise error

    agent = QuickAgent(box)
    agent.start()
    with monkeypatch.context() as patch:
        patch.setattr(stop, "handle", crash)
        agent.send("stop", json.dumps({"session_id": agent.id, "cwd": str(box.root)}).encode())
    agent.prompt()
    found = hooks_of(box)
    assert found["level"] == "warning" and "its stop hook has failed" in found["detail"]
    assert "faults.log" in found["fix"]
    claude(box)
    assert hooks_of(box)["level"] == "ok"


def test_a_sighting_is_not_ok_beside_a_fault_in_the_set_up(box):
    box.cli("install", "--host", "codex")
    start(box, "codex")
    assert "but its set-up has a fault" in hooks_of(box, "codex", status=1)["detail"]
    claude(box)
    shutil.rmtree(box.home / ".local/share/memory-harness/hooks")
    findings = box.json("doctor", status=1)["findings"]
    assert [f["level"] for f in findings if f["check"] == "claude hooks"] == ["fault"]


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


def test_hooks_that_moved_to_another_scope_have_to_be_seen_again(bare):
    bare.cli("init")
    bare.cli("install", "--scope", "user")
    claude(bare)
    bare.cli("install")
    bare.cli("uninstall", "--scope", "user")
    assert f"{NOT_SEEN} since " in hooks_of(bare)["detail"]
    claude(bare)
    assert hooks_of(bare)["level"] == "ok"


def test_settings_that_change_in_other_ways_leave_a_host_seen(box):
    box.cli("install", "--host", "pi")
    claude(box)
    start(box, "pi")
    hooks = json.loads(box.read(".claude/settings.json"))["hooks"]
    hooks["Stop"].append({"hooks": [{"type": "command", "command": "make lint"}]})
    add_settings(box, ".claude/settings.json", hooks=hooks)
    add_settings(box, ".claude/settings.local.json", permissions={"allow": ["Bash(ls)"]})
    script = ".pi/extensions/memory-harness.js"
    box.write(script, box.read(script).replace("\n", "\r\n"))  # As a checkout may.
    assert hooks_of(box)["level"] == hooks_of(box, "pi")["level"] == "ok"
    box.write(script, box.read(script) + "throw 1\n")
    assert hooks_of(box, "pi")["unseen"]


@pytest.mark.parametrize(
    ("host", "name", "switch"),
    [
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"enabled": False}}),
        ("qwen", "system.json", {"disableAllHooks": True}),
        ("copilot", ".claude/settings.local.json", {"disableAllHooks": True}),
    ],
)
def test_a_switch_set_after_a_sighting_ends_it(bare, host, name, switch):
    bare.cli("install", "--host", host)
    start(bare, host, {"QWEN_CODE_SYSTEM_SETTINGS_PATH": str(bare.root / "system.json")})
    assert hooks_of(bare, host)["level"] == "ok"
    add_settings(bare, name, **switch)
    bare.write(name, f"// Mine\n{bare.read(name)}" if host == "gemini" else bare.read(name))
    found = hooks_of(bare, host)
    assert found["unseen"] and f"{name} changed" in found["detail"]


def test_an_administrators_switch_ends_a_sighting_and_is_not_judged(box):
    managed = box.folder / "managed/managed-settings.json"
    add_settings(box, ".claude/settings.local.json", disableAllHooks=True)
    add_settings(box, managed, disableAllHooks=False)
    QuickAgent(box).start()  # Only in this process is that the managed folder.
    assert hooks_of(box)["level"] == "ok"
    add_settings(box, managed, allowManagedHooksOnly=True)
    assert f"{managed} changed" in hooks_of(box)["detail"]


def test_a_smaller_update_of_the_client_leaves_it_seen(box):
    box.cli("install", "--host", "gemini")
    claude(box)
    start(box, "gemini")  # It gives no version.
    assert hooks_of(box, "gemini")["level"] == "ok"
    put_on_path(box, "claude", "echo '2.2.7 (Claude Code)'")
    put_on_path(box, "gemini", "echo 0.73.0")
    assert hooks_of(box)["level"] == hooks_of(box, "gemini")["level"] == "ok"


@pytest.mark.parametrize("told", [{"client_version": "1.19.5"}, {}])
def test_an_earlier_client_does_not_vouch_for_a_new_major_version(box, told):
    box.cli("install", "--host", "opencode")
    put_on_path(box, "opencode", "echo 1.19.5")
    start(box, "opencode", **told)
    assert hooks_of(box, "opencode")["level"] == "ok"
    put_on_path(box, "opencode", "echo opencode v2.2.5")
    found = hooks_of(box, "opencode")
    assert found["unseen"] and "with 2.2.5, the version on PATH" in found["detail"]
    assert found["client_version"] == told.get("client_version")
    start(box, "opencode", **({"client_version": "2.2.5"} if told else {}))
    assert hooks_of(box, "opencode")["level"] == "ok"


@pytest.mark.parametrize(("version", "said"), [("3-0-0", "untested"), ("2-1-160", "no stop gate")])
def test_the_version_that_fired_is_judged_though_it_is_not_on_path(box, version, said):
    claude(box, version)
    found = hooks_of(box)
    assert (found["level"], found["unseen"]) == ("warning", False) and said in found["detail"]


@pytest.mark.parametrize("damage", ["", "[]", '{"version": 1, "began": "now", "place": 3}'])
def test_a_damaged_record_is_no_sighting(box, damage):
    claude(box)
    box.write(RECORD, damage)
    assert hooks_of(box)["unseen"]
