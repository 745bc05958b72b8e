"""What a quiet step loads of its host and of the readers of commands."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import memory_harness
from memory_harness import hosts

STEP = """
import sys
sys.path.append(sys.argv[1])
from memory_harness import hosts
from memory_harness.calls.reading import Reading
from memory_harness.events import Bookmark
from memory_harness.text import fastjson

host = hosts.load(sys.argv[2])
event = host.parse("step", fastjson.load_object(sys.argv[3].encode()))
host.measure(event, Bookmark(sys.argv[4], 3, []))
(reading,) = [Reading(call, "pytest -q") for call in event.calls]
print(*sys.modules)
"""
COSTLY = {"json", "re", "typing", "subprocess", "collections"}
SHELL_TOOLS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command"}
SHELL_TOOLS["qwen"] = "run_shell_command"


def loaded_by(host, tool, folder, row=None):
    given = {"command": "git status | head"}
    call = {"tool_name": tool, "tool_input": given, "name": tool, "input": given}
    payload = {"session_id": "s", "sessionId": "s", "toolName": tool, "toolArgs": given}
    payload |= {**call, "tool_calls": [call], "calls": [call]}
    transcript = folder / "transcript.jsonl"
    transcript.write_text("{}\n" + json.dumps(row or {}) + "\n")
    package = Path(memory_harness.__file__).parents[1]
    command = [sys.executable, "-I", "-S", "-c", STEP, package, host, json.dumps(payload)]
    names = subprocess.check_output([*command, transcript], env={"HOME": str(folder)}, text=True)
    return {name.removeprefix("memory_harness.") for name in names.split()}


@pytest.mark.parametrize("host", hosts.NAMES)
def test_a_command_that_reads_loads_no_more_than_it_needs(host, tmp_path):
    loaded = loaded_by(host, SHELL_TOOLS.get(host, "bash"), tmp_path)
    assert "calls.readers" in loaded
    assert not loaded & {"calls.test_runs", "calls.writers", "hosts.replies", *COSTLY}
    own = {name.rpartition(".")[2] for name in loaded if name.startswith(f"hosts.{host}.")}
    assert own <= {"adapter", "rows", "paths", "tools"}


def test_the_first_step_of_a_turn_loads_no_shell_reader_and_nothing_costly(tmp_path):
    prompt = {"type": "user", "uuid": "b", "parentUuid": "a", "promptSource": "typed"}
    loaded = loaded_by("claude", "Read", tmp_path, prompt)
    assert "hosts.claude.rewinds" in loaded
    assert not loaded & {"calls.shell", *COSTLY}
