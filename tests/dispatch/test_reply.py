"""Replies other than the bundle fit the host's limit, in the unit that the host counts.

Each is short in characters, and too long only because those characters are wide.
"""

import json

import pytest

from tests.support.sandbox import Reply, progress
from tests.support.secrets import generated

LIMIT = 10_000
WIDE = "🛒"  # Two UTF-16 units, four bytes.
SIZE = {
    "claude": lambda words: len(words.encode("utf-16-le")) // 2,
    "codex": lambda words: len(words.encode()),
}


def fire(agent, host, hook, **fields):
    payload = {"session_id": agent.id, "cwd": str(agent.cwd), **fields}
    payload["transcript_path"] = str(agent.transcript)
    return Reply(agent.send(hook, json.dumps(payload).encode(), host))


@pytest.mark.parametrize("host", SIZE)
def test_a_refusal_that_names_many_long_paths_arrives_within_the_limit(box, host):
    agent = box.agent()
    fire(agent, host, "session-start", source="startup")
    fire(agent, host, "prompt", prompt="Do it.")
    names = [f"{WIDE * 52}/{WIDE * 52}/{WIDE * 48}{number:02}.py" for number in range(24)]
    for name in names:
        box.write(name, "cart = []\n")
    # Files written by a tool and by the shell are listed apart, which makes the refusal longer.
    shell = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    if host == "claude":
        edits = [{"tool_name": "Write", "tool_input": {"file_path": name}} for name in names[:12]]
        fire(agent, host, "step", tool_calls=[*edits, shell])
    else:
        fire(agent, host, "step", **shell)
    reply = fire(agent, host, "stop")
    refusal = reply.context or reply.reason
    assert "PROGRESS.md" in refusal and names[0] in refusal
    assert LIMIT * 0.8 < SIZE[host](refusal) <= LIMIT


def test_context_that_repeats_a_long_goal_and_task_arrives_within_the_limit(box):
    box.write("PROGRESS.md", progress().replace("Ship the shop.", WIDE * 400))
    box.write("REQUIREMENTS.md", "".join(f"- {n} {WIDE * 100}\n" for n in range(20)))
    box.cli("task", "add", "Carts", *(f"--accept={n} {WIDE * 100}" for n in range(20)))
    box.cli("task", "start", "T1")
    agent = box.agent()
    fire(agent, "codex", "session-start", source="startup")
    fire(agent, "codex", "prompt", prompt="Do it.")
    agent.note({"type": "token_usage_record", "payload": {"usage": {"total_tokens": 170_000}}})
    reply = fire(agent, "codex", "step", tool_name="Bash", tool_input={"command": "ls"})
    assert box.verdicts("step")[-1] == "request"
    assert LIMIT * 0.8 < SIZE["codex"](reply.context) <= LIMIT
    assert reply.context.endswith("Then carry on with the task.")


def test_a_secret_that_no_earlier_mask_met_is_masked_in_the_reply(agent):
    token = f"ghp_{generated(36)}"
    agent.write(f"{token}.py")
    refusal = agent.stop().context
    assert "does not cover [redacted]" in refusal
    assert token not in refusal
