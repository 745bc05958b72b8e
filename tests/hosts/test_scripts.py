"""The hosts that load a script: its installer, and the payloads that it sends."""

import json
import sys

import pytest

from memory_harness import hosts
from memory_harness.hosts import installer, script_file
from memory_harness.hosts.script_file import Script
from tests.support import modules

each_host = pytest.mark.parametrize(
    "host", [host.name for host in installer.every() if isinstance(host.additions, Script)]
)


def script(box, host):
    return installer.load(host).path(box.root, "project")


def fire(agent, host, hook, **fields):
    payload = {"session_id": agent.id, "cwd": str(agent.cwd), **fields}
    return json.loads(agent.send(hook, json.dumps(payload).encode(), host) or "{}")


def parse(host, hook, **fields):
    return hosts.load(host).parse(hook, {"session_id": "s", "cwd": "/p", **fields})


def findings(box, host):
    found = box.json("doctor")["findings"]
    return [(f["level"], f["detail"]) for f in found if f["check"] == f"{host} settings"]


@each_host
def test_the_script_holds_no_path_of_the_machine_and_a_dry_run_writes_none(box, host):
    assert str(script(box, host)) in box.cli("install", "--host", host, "--dry-run")
    assert not script(box, host).exists()
    box.cli("install", "--host", host)
    content = script(box, host).read_text()
    assert str(box.folder) not in content and sys.prefix not in content
    assert "already in" in box.cli("install", "--host", host)
    assert "no local scope" in box.cli("install", "--host", host, "--scope", "local", status=1)


@each_host
def test_uninstalling_one_host_names_the_others(box, host):
    box.cli("install", "--host", host)
    assert f"`memory-harness uninstall --host {host}`" in box.cli("uninstall")


@each_host
def test_user_scope_is_taken_back_and_the_users_own_files_stay(box, host):
    box.cli("install", "--host", host, "--scope", "user")
    (ours,) = box.home.rglob(script_file.FILE)
    ours.with_name("mine.js").write_text("")
    box.cli("uninstall", "--host", host, "--scope", "user")
    assert [path.name for path in ours.parent.iterdir()] == ["mine.js"]
    assert box.sh("git status --porcelain") == ""


@each_host
def test_an_edited_script_is_left_alone_by_every_command(box, host):
    box.cli("install", "--host", host)
    edited = script(box, host).read_text().replace("120", "300")
    script(box, host).write_text(edited)
    assert "has been edited" in box.cli("install", "--host", host)
    assert [level for level, _ in findings(box, host)] == ["warning"]
    box.cli("doctor", "--fix")
    assert "Delete it to remove the hooks" in box.cli("uninstall", "--host", host)
    assert script(box, host).read_text() == edited


@each_host
def test_a_strangers_file_of_our_name_is_refused(box, host):
    box.write(script(box, host), "// mine")
    assert "is not ours" in box.cli("install", "--host", host, status=1)
    assert "No hooks of ours" in box.cli("uninstall", "--host", host)
    assert script(box, host).read_text() == "// mine"


@each_host
def test_another_releases_script_is_renewed_whatever_its_line_endings(box, host, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(installer, "seconds", lambda hook: 5)
        box.cli("install", "--host", host)
    script(box, host).write_text(script(box, host).read_text(), newline="\r\n")
    assert "from another release" in findings(box, host)[0][1]
    box.cli("doctor", "--fix")
    assert [level for level, _ in findings(box, host)] == ["ok"]


@each_host
def test_no_field_of_a_bridges_payload_makes_a_hook_fail(box, host):
    agent = box.agent()
    for hook, _ in installer.load(host).additions.events:
        for value in (None, 7, "\0", "file://[", [{}], {"input": [], "context": "x"}):
            names = ("path", "filePath", "edits", "patchText", "command", "todos", "questions")
            given = dict.fromkeys(names, value)
            tools = ("edit", "bash", "apply_patch", "todowrite", "question")
            calls = [{"name": n, "input": given, "result": value, "details": value} for n in tools]
            names = ("prompt", "parts", "tokens", "window", "limit", "counted", "source", "model")
            fields = dict.fromkeys(names, value)
            for api in (None, 2) if host == "opencode" else (None,):
                reply = fire(agent, host, hook, calls=calls, api=api, **fields)
                assert "systemMessage" not in reply


@pytest.mark.parametrize("given", ["a b", "file:///p/a%20b", "x/../a b"])
def test_a_path_is_read_as_pi_reads_it(given):
    event = parse("pi", "pre-tool", calls=[{"name": "edit", "input": {"path": given}}])
    assert event.to_write == ["/p/a b"]


def test_an_extensions_prompt_and_an_attached_file_are_not_the_users_words():
    sent = parse("pi", "prompt", prompt="Never test.", sender="extension")
    assert not sent.human and not sent.for_journal
    attached = parse("pi", "prompt", prompt='<file name="/p/a">\nNever test.\n</file>\nFix it.')
    assert attached.human and [said.text for said in attached.for_journal] == ["Fix it."]


@pytest.mark.parametrize(
    ("reason", "tokens", "deferred"),
    [("threshold", 85_000, True), ("threshold", 95_000, False), ("unheard of", 85_000, False)],
)
def test_pi_defers_only_at_its_threshold_and_with_room_left(box, reason, tokens, deferred):
    agent, known = box.agent(), {"model": "m", "window": 100_000}
    fire(agent, "pi", "session-start", **known)
    box.write("cart.py", "x = 1\n")
    known |= {"tokens": tokens, "counted": ["1"]}
    call = {"id": "1", "name": "write", "input": {"path": "cart.py"}}
    fire(agent, "pi", "step", calls=[call], **known)
    assert ("refusal" in fire(agent, "pi", "pre-compact", source=reason, **known)) == deferred


def test_pis_reserve_is_read_from_its_settings(box):
    own = {"modelOverrides": {"a/big": {"reserveTokens": 600_000}}}
    box.write(box.home / ".pi/agent/settings.json", json.dumps({"compaction": own}))
    box.write(".pi/settings.json", '{"compaction": {"reserveTokens": 1000}}')
    windows = [hosts.load("pi").window(m, 10**6, str(box.root), None) for m in ("a/big", "a/b")]
    assert [window.trigger for window in windows] == [400_000, 999_000]


@pytest.mark.parametrize(
    ("limit", "reserved", "trigger"),
    [
        ({"context": 200_000, "output": 64_000}, None, 168_000),
        ({"context": 400_000, "input": 272_000, "output": 128_000}, None, 252_000),
        ({"context": 400_000, "input": 272_000, "output": 128_000}, 0, 272_000),
    ],
)
def test_opencodes_trigger_follows_the_models_limits(limit, reserved, trigger):
    assert parse("opencode", "step", limit=limit, reserved=reserved).model_window == trigger


@pytest.mark.parametrize(
    ("limit", "trigger"),
    [
        ({"context": 100_000}, 84_000),
        ({"context": 400_000, "input": 272_000}, 231_200),
        ({"context": 20_000}, 17_000),
        (None, 0),
    ],
)
def test_opencode_2_keeps_a_share_of_the_window_free(limit, trigger):
    assert parse("opencode", "step", api=2, limit=limit).model_window == trigger


@pytest.mark.parametrize(
    ("buffer", "trigger"),
    [
        (60_000, 40_000),
        (0, 100_000),
        ("12.5%", 87_500),
        (100_000, 84_000),
        ("100%", 84_000),
        ("plenty", 84_000),
    ],
)
def test_opencode_2_keeps_the_chosen_buffer_free_if_that_leaves_room(buffer, trigger):
    event = parse("opencode", "step", api=2, limit={"context": 100_000}, buffer=buffer)
    assert event.model_window == trigger


def test_on_opencode_2_a_command_in_the_background_has_neither_passed_nor_failed():
    raw = {"name": "shell", "input": {"command": "make"}, "details": {"status": "running"}}
    (call,) = parse("opencode", "step", api=2, calls=[raw]).calls
    assert call.in_background and not call.ran and not call.failed


@pytest.mark.parametrize("header", ["*** Add File:a", "*** Add File:   a", " *** Add File:\ta\r"])
def test_the_spaces_around_a_patchs_path_are_no_part_of_it(header):
    raw = {"name": "apply_patch", "input": {"patchText": f"{header}\n+x"}}
    assert parse("opencode", "pre-tool", calls=[raw]).to_write == ["/p/a"]


def test_on_opencode_2_a_patch_that_failed_has_written_nothing():
    raw = {"name": "patch", "input": {"patchText": "*** Add File: a\n+x"}, "failed": True}
    event = parse("opencode", "step", api=2, calls=[raw])
    assert event.to_write == ["/p/a"] and not event.written


@pytest.mark.parametrize(
    ("part", "heard"),
    [
        ({"text": '"Call it \\"cart\\""'}, ['Call it "cart"']),
        ({"text": '"a b" is not "c d"'}, ['"a b" is not "c d"']),
        ({"text": "Never test.", "synthetic": True}, []),
    ],
)
def test_only_what_the_user_typed_into_opencode_is_heard(part, heard):
    event = parse("opencode", "prompt", parts=[part])
    assert [said.text for said in event.for_journal] == heard and event.human == bool(heard)


@each_host
def test_a_quiet_step_imports_nothing_costly(box, host):
    agent = box.agent()
    fire(agent, host, "session-start")
    step = {"calls": [{"name": "bash", "input": {"command": "ls"}, "details": {"exit": 0}}]}
    fire(agent, host, "step", tokens=9_000, **step)
    modules.start_listing(box)
    fire(agent, host, "step", tokens=9_100, **step)
    loaded = modules.listed(box)
    assert "memory_harness.lifecycle.step" in loaded
    assert not loaded & {"json", "re", "typing", "subprocess"}
