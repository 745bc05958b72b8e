import json
import re
from pathlib import Path

import pytest

import memory_harness
from memory_harness import hosts
from memory_harness.hosts import installer
from memory_harness.hosts.claude.adapter import EVENTS
from tests.support.sandbox import Reply


def fire(agent, host, hook, **fields):
    payload = {"session_id": agent.id, "cwd": str(agent.cwd), **fields}
    return Reply(agent.send(hook, json.dumps(payload).encode(), host))


def test_the_lifecycle_and_the_guards_know_no_hosts_name():
    package = Path(memory_harness.__file__).parent
    sources = [*package.glob("lifecycle/*.py"), *package.glob("guards/*.py")]
    assert len(sources) > 20
    named = rf"(?i)(?<![a-z])(?:{'|'.join(hosts.NAMES)})(?![a-z])"
    assert not [p.name for p in sources if re.search(named, p.read_text())]


@pytest.mark.parametrize("host", hosts.NAMES)
def test_each_host_is_installed_checked_and_taken_out(bare, host):
    bare.cli("init", "--host", host)
    bare.commit()
    bare.cli("install", "--host", host)
    bare.cli("doctor", status=int(host == "codex"))  # Its hooks have yet to be approved.
    bare.cli("uninstall", "--host", host)
    protocol = "GEMINI.md" if host == "gemini" else "AGENTS.md"
    assert bare.sh("git status --porcelain; git clean -nd") == f" D .gitattributes\n D {protocol}\n"


def test_codex_is_not_installed_in_two_scopes_and_shares_its_skills(box):
    box.cli("install", "--host", "codex")
    assert "would run both" in box.cli("install", "--host", "codex", "--scope", "user", status=1)
    assert not (box.home / ".codex").exists()
    box.cli("install", "--host", "gemini")
    box.cli("uninstall", "--host", "codex")
    assert (box.root / ".agents/skills/memory-recall/SKILL.md").exists()


def test_comments_in_geminis_settings_survive(box):
    original = '{\n  // mine\n  "model": {"compressionThreshold": 0.8} /* high */\n}\n'
    box.write(".gemini/settings.json", original)
    box.cli("install", "--host", "gemini")
    assert "window 838,860" in box.cli("doctor")
    box.cli("uninstall", "--host", "gemini")
    assert box.read(".gemini/settings.json") == original


def test_every_path_of_a_patch_is_seen():
    patch = "*** Update File: a\n*** Move to: b c\n-x\n+*** Add File: no\n*** Delete File: /d\n"
    payload = {
        "session_id": "s",
        "cwd": "/p",
        "tool_name": "apply_patch",
        "tool_input": {"command": patch},
    }
    calls = hosts.load("codex").parse("pre-tool", payload).calls
    assert [(call.paths, call.removed) for call in calls] == [
        (["/p/a", "/p/b c"], "x"),
        (["/d"], ""),
    ]


def test_codex_is_refused_only_a_manual_compaction(box, agent):
    agent.write("cart.py", tokens=168_000)
    assert fire(agent, "codex", "pre-compact", trigger="auto").raw == ""
    fire(agent, "codex", "prompt")
    assert set(fire(agent, "codex", "pre-compact", trigger="manual").json) == {
        "continue",
        "stopReason",
    }


def test_where_the_user_cannot_be_asked_an_edit_of_the_rules_is_reported(box):
    agent = box.agent()
    fire(agent, "codex", "session-start")
    call = {
        "tool_name": "apply_patch",
        "tool_input": {"command": "*** Add File: .agent-memory/RULES.md"},
    }
    assert fire(agent, "codex", "pre-tool", **call).raw == ""
    box.write(".agent-memory/RULES.md", "Anything goes.")
    fire(agent, "codex", "step", **call)
    assert "memory-harness restore" in fire(agent, "codex", "stop").notice


@pytest.mark.slow
@pytest.mark.parametrize("host", hosts.NAMES[1:])
def test_no_payload_makes_a_hook_fail(box, host):
    agent = box.agent()
    for entry in installer.load(host).probes(box.root, agent.id):
        assert agent.send(entry.hook, b"{", host) == ""
        for value in (None, 7, "\0", [{}], {"command": [], "file_path": 1, "llmContent": 2}):
            for tool in ("apply_patch", "Bash", "replace", "run_shell_command"):
                fields = dict.fromkeys(("tool_input", "tool_response", "prompt", "model"), value)
                assert fire(agent, host, entry.hook, tool_name=tool, **fields).notice == ""


@pytest.mark.parametrize("guest", ["cursor", "copilot"])
def test_other_programs_that_run_claudes_hooks_get_the_bundle_and_no_gate(box, guest):
    box.write(".agent-memory/boot/90-freeze.md", "- `app.py`")
    payload, key = {
        "cursor": (
            {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(box.root)]},
            "additional_context",
        ),
        "copilot": (
            {"session_id": "c", "timestamp": "t", "cwd": str(box.root)},
            "additionalContext",
        ),
    }[guest]
    payload |= {"tool_name": "Write", "tool_input": {"file_path": str(box.root / "app.py")}}
    agent = box.agent()
    said = {hook: agent.send(hook, json.dumps(payload).encode()) for hook in EVENTS}
    assert "Write the cart." in json.loads(said.pop("session-start"))[key]
    assert set(said.values()) == {""}


@pytest.mark.parametrize("key", ["timestamp", "conversation_id"])
def test_a_new_key_in_claudes_own_payload_opens_no_gate(agent, key):
    agent.write("cart.py")
    assert "before you stop" in agent.stop(**{key: "t"}).context


@pytest.mark.parametrize(
    ("host", "name", "content", "window"),
    [
        ("gemini", "settings.json", '{"model": {\n/*\n"compressionThreshold": 0.1\n*/}}', 524_288),
        ("gemini", "settings.json", '{"other": {\n"compressionThreshold": 0.1}}', 524_288),
        ("gemini", "settings.json", '{"model": {"compressionThreshold":\n0.25}}', 262_144),
        ("codex", "config.toml", 'a = """\nmodel_auto_compact_token_limit = 9000\n"""', 258_400),
        ("codex", "config.toml", 'a = [\n[1]]\n"model_auto_compact_token_limit" = 90_000', 95_000),
    ],
)
def test_a_hosts_settings_are_read_as_the_host_reads_them(box, host, name, content, window):
    box.write(f".{host}/{name}", content)
    fire(box.agent(), host, "session-start")
    assert box.json("status")["gauge"]["window"] == window
