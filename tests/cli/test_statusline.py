import json
import shlex

import pytest

THEIRS = {"type": "command", "command": "grep -o 'sonnet' | sed \"s/$/'s line/\"", "padding": 1}


def payload(agent, tokens=60_000, percent=30):
    context = {
        "context_window_size": 200_000,
        "total_input_tokens": tokens,
        "used_percentage": percent,
    }
    fields = {"session_id": agent.id, "cwd": str(agent.cwd), "context_window": context}
    return json.dumps(fields | {"model": {"id": agent.model}})


def shown(box, agent, name=".claude/settings.json", **counts):
    command = json.loads(box.read(name))["statusLine"]["command"]
    return box.sh(f"printf %s {shlex.quote(payload(agent, **counts))} | ({command})").strip()


def test_the_segment_follows_the_checkpoint(box, agent):
    before = box.read(".claude/settings.json")
    box.cli("install", "--statusline")
    assert shown(box, agent) == "ctx 30% · checkpoint fresh"
    agent.write("cart.py")
    assert box.cli("statusline", stdin=payload(agent)) == "ctx 30% · checkpoint stale\n"
    agent.checkpoint()
    assert shown(box, agent, percent=None) == "ctx 10% · checkpoint fresh"
    box.cli("uninstall")
    box.cli("install")
    assert box.read(".claude/settings.json") == before


def test_an_existing_status_line_keeps_working_even_without_the_tool(bare):
    original = json.dumps({"statusLine": THEIRS}, indent=2)
    bare.write(".claude/settings.json", original)
    bare.cli("install", "--statusline")
    once = bare.read(".claude/settings.json")
    bare.cli("install", "--statusline")
    assert bare.read(".claude/settings.json") == once
    assert shown(bare, bare.agent()) == "sonnet's line | ctx 30% · checkpoint fresh"
    bare.sh("rm -r ~/.local/share/memory-harness/hooks")
    assert shown(bare, bare.agent()) == "sonnet's line"
    bare.cli("uninstall")
    assert bare.read(".claude/settings.json") == original


def test_a_personal_status_line_is_wrapped_but_never_committed(box, agent):
    box.write("../home/.claude/settings.json", json.dumps({"statusLine": THEIRS}))
    box.cli("install", "--statusline")
    assert "statusLine" not in box.read(".claude/settings.json")
    assert shown(box, agent, ".claude/settings.local.json").startswith("sonnet's line | ctx")
    box.cli("uninstall")
    assert not (box.root / ".claude/settings.local.json").exists()


@pytest.mark.parametrize(("percent", "window"), [(41, 150_000), (31, 200_000)])
def test_the_gauge_learns_the_true_window(box, agent, percent, window):
    agent.read()
    box.cli("statusline", stdin=payload(agent, 62_000, percent))
    agent.prompt()
    gauge = box.json("status")["gauge"]
    assert (gauge["window"], "status line" in gauge["window_source"]) == (window, percent == 41)


def test_what_another_session_left_stale_shows_until_it_is_rewritten(box, agent):
    agent.write("cart.py")
    agent.end()
    later = box.agent()
    later.start()
    assert "stale" in box.cli("statusline", stdin=payload(later))
    assert box.json("status")["stale"] == ["cart.py"]
    later.checkpoint()
    assert "fresh" in box.cli("statusline", stdin=payload(later))
