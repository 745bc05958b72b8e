import json
import subprocess

import pytest

from memory_harness import hosts
from memory_harness.gates import request
from memory_harness.state.store import Store

WINDOW, PERCENT = "CLAUDE_CODE_AUTO_COMPACT_WINDOW", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"


@pytest.mark.parametrize(
    ("model", "size", "env", "trigger", "threshold"),
    [
        ("claude-sonnet-4-6", 200_000, {}, 167_000, 120_000),
        ("claude-opus-5-6", 1_000_000, {}, 367_000, 240_000),
        ("claude-opus-5-6", 0, {}, 367_000, 240_000),
        ("claude-opus-5-6", 0, {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}, 167_000, 120_000),
        ("claude-sonnet-4-5", 200_000, {}, 200_000, 120_000),
        ("claude-opus-4-6[1m]", 1_000_000, {}, 1_000_000, 600_000),
        ("some-gateway-model", 1_000_000, {}, 967_000, 600_000),
        ("claude-opus-5-6", 1_000_000, {WINDOW: "50000"}, 67_000, 52_000),
        ("claude-sonnet-4-6", 200_000, {WINDOW: "200000", PERCENT: "60"}, 108_000, 93_000),
        ("claude-opus-5-6", 1_000_000, {PERCENT: "60"}, 588_000, 573_000),
        ("claude-opus-5-6", 1_000_000, {"DISABLE_AUTO_COMPACT": "1"}, 977_000, 600_000),
        ("claude-opus-5-5", 0, {}, 967_000, 600_000),
        ("claude-opus-5-5", 1_000_000, {}, 367_000, 240_000),
        ("local-model", 64_000, {}, 31_000, 16_000),
        ("local-model", 30_000, {}, 10_000, 5_000),
        ("claude-opus-5-6", 1_000_000, {WINDOW: "2e5"}, 167_000, 120_000),
        ("claude-opus-5-6", 1_000_000, {WINDOW: "200k"}, 167_000, 120_000),
        ("claude-opus-5-6", 1_000_000, {WINDOW: "nan"}, 367_000, 240_000),
        ("claude-sonnet-4-6", 200_000, {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "8000"}, 179_000, 120_000),
    ],
)
def test_the_window_follows_the_client(tmp_path, monkeypatch, model, size, env, trigger, threshold):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    window = hosts.load("claude").window(model, size, str(tmp_path), Store(str(tmp_path)).cached)
    assert (window.trigger, request.threshold(window, 60)) == (trigger, threshold)


def test_config_outranks_the_hosts_settings_which_outrank_the_table(box, agent):
    def in_force():
        agent.prompt()
        shown = box.json("status")["gauge"]
        return shown["window"], shown["window_source"]

    assert in_force() == (200_000, "assumed for a model not yet seen")
    agent.read()
    assert in_force() == (200_000, "the table of models, for claude-sonnet-4-6")
    box.write(".claude/settings.local.json", json.dumps({"autoCompactWindow": 150_000}))
    assert in_force() == (150_000, "autoCompactWindow in .claude/settings.local.json")
    box.configure("gauge.window = 100000")
    assert in_force() == (100_000, "gauge.window in config.toml")


def test_an_early_compaction_teaches_the_window_but_earns_no_deferral(box, agent):
    agent.write("cart.py", tokens=100_000)
    assert agent.compact().decision == ""
    later = box.agent()
    later.start()
    assert later.read(tokens=79_000).raw == ""
    assert "checkpoint" in later.write("tax.py", tokens=100_000).context
    assert later.compact().decision == ""


def test_the_request_comes_once_and_again_near_the_trigger_only_if_stale(agent):
    assert agent.read(tokens=119_000).raw == ""
    assert "Then carry on" in agent.read(tokens=120_000).context
    assert agent.checkpoint(tokens=130_000).raw == agent.read(tokens=158_000).raw == ""
    assert "compaction is near" in agent.write("cart.py", tokens=159_000).context
    assert agent.read(tokens=160_000).raw == ""


def test_plan_mode_holds_the_request(agent):
    agent.mode = "plan"
    assert agent.read(tokens=130_000).raw == ""
    agent.mode = "default"
    assert "checkpoint" in agent.prompt().context


def test_a_compaction_starts_a_new_cycle_but_a_subagents_does_not(agent):
    agent.read(tokens=130_000)
    assert "boot bundle" in agent.start("compact", agent_id="a1").context
    assert agent.read().raw == ""
    agent.start("compact")
    assert agent.prompt().raw == ""
    assert "checkpoint" in agent.read(tokens=125_000).context


def test_the_pause_spares_memory_files_and_subagents_and_ends_with_a_checkpoint(agent):
    for _ in range(4):
        assert agent.write("cart.py", tokens=125_000).decision == ""
    assert agent.write("cart.py").decision == "deny"
    assert agent.write("DECISIONS.md").decision == ""
    assert agent.write("helper.py", agent_id="a1").decision == ""
    agent.checkpoint()
    assert agent.write("cart.py").decision == agent.write("cart.py").decision == ""


def test_the_pause_ends_even_if_no_step_is_ever_reported(agent):
    for _ in range(4):
        agent.write("cart.py", tokens=125_000)
    call = agent.call("Edit", {"file_path": "cart.py"})
    assert [agent.fire("pre-tool", **call).decision for _ in range(22)].count("deny") == 20


@pytest.mark.parametrize(
    ("tokens", "result", "defers"),
    [
        (163_000, "", False),
        (164_000, "", True),
        (174_000, "", True),
        (168_000, "x" * 14_000, False),
    ],
    ids=["below", "low edge", "high edge", "large result"],
)
def test_automatic_compaction_is_deferred_only_with_headroom(agent, tokens, result, defers):
    agent.write("cart.py")
    agent.read(tokens=tokens, result=result)
    assert (agent.compact().decision == "block") == defers


def test_no_deferral_twice_without_an_answer_or_after_a_prompt_or_in_plan_mode(agent):
    agent.write("cart.py", tokens=168_000)
    assert agent.compact().decision == "block"
    assert agent.compact().decision == ""
    assert "held back" in agent.read().context
    agent.prompt()
    assert agent.compact().decision == ""
    agent.mode = "plan"
    agent.read()
    assert agent.compact().decision == ""


def test_no_deferral_when_the_transcript_lacks_the_last_step(agent):
    agent.write("cart.py", tokens=168_000)
    agent.fire("step", tool_calls=[{"tool_name": "Read", "tool_use_id": "unwritten"}])
    assert agent.compact().raw.startswith("In the summary")


def test_just_short_of_the_trigger_an_agent_that_heeds_is_asked_again_up_to_a_limit(agent):
    agent.model, asked = "claude-sonnet-4-5", 0
    for _ in range(7):
        asked += bool(agent.write("cart.py", tokens=196_000).context)
        assert agent.read().raw == ""
        agent.checkpoint()
    assert asked == 4


@pytest.mark.parametrize("by_shell", [False, True])
def test_a_session_that_had_only_read_still_has_its_grace(agent, by_shell):
    for number in range(6):
        agent.shell(f"echo {number}", tokens=125_000) if by_shell else agent.read(tokens=125_000)
    assert [agent.write("cart.py").decision for _ in range(4)] == ["", "", "", "deny"]


def test_a_fork_is_not_asked_before_its_model_is_known(box):
    agent = box.agent(model="claude-opus-5-6", window=1_000_000)
    agent.start("fork", context_tokens=150_000)
    assert agent.prompt().raw == agent.read(tokens=151_000).raw == ""


@pytest.mark.parametrize(
    ("flag", "window"),
    [
        ("--autocompact 250k", 250_000),
        ("--autocompact=300", 300_000),
        ("--autocompact auto", 400_000),
    ],
)
def test_the_clients_autocompact_flag_sets_the_window(box, flag, window):
    command = ["/bin/sh", "-c", "read line", *flag.split()]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as client:
        agent = box.agent(model="claude-opus-5-6", window=1_000_000, pid=client.pid)
        agent.start()
        agent.read()
        assert box.json("status")["gauge"]["window"] == window


def test_a_small_local_model_is_asked_for_a_checkpoint(box):
    agent = box.agent(model="local-model", window=64_000)
    agent.start()
    assert "checkpoint" in agent.write("cart.py", tokens=25_000).context


def test_a_window_that_usage_has_passed_is_widened_until_the_model_changes(box):
    agent = box.agent(model="claude-new", window=0)
    agent.start()
    for tokens in (125_000, 160_000, 165_000):
        assert agent.write("cart.py", tokens=tokens).context
        agent.checkpoint()
    assert agent.write("cart.py", tokens=210_000).raw == ""
    assert "Then carry on" in agent.write("cart.py", tokens=240_000).context
    agent.start("compact")
    agent.prompt()
    assert agent.write("cart.py", tokens=170_000).raw == ""
    assert "window 400,000 (widened, as the context reached 210,000)" in box.cli("doctor")
    agent.model = "claude-sonnet-4-6"
    agent.read()
    assert box.json("status")["gauge"]["window"] == 200_000


def test_a_window_from_config_is_never_widened(box, agent):
    box.configure("gauge.window = 100000")
    agent.prompt()
    assert agent.read(tokens=130_000).context and agent.read(tokens=140_000).raw == ""
    assert box.json("status")["gauge"]["window"] == 100_000
