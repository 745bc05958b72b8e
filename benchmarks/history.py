"""The time and peak memory of `history --hosts`, on 500 sessions of 1 GB in all."""

import json
import os
import random
import sys
import tempfile
import uuid
from datetime import UTC, datetime, timedelta

from benchmarks.timing import BARE, CODE, PEAK, PROMPTS, WORDS, run
from memory_harness.journal import entries
from memory_harness.journal.entry import Entry
from memory_harness.text import display
from tests.support.sandbox import Sandbox
from tests.support.saved import Rollout, Transcript

SESSIONS = 500
TOTAL_BYTES = 1_000_000_000
LARGEST = 100_000_000
WITH_JOURNALS = 100
RUNS = (("--hosts",), ("--hosts", "--words"), ("--hosts", "--words", "--json"), ("--words",))
# As long as the fields that the clients add to each row, and that nothing here reads.
USAGE = {"input_tokens": 5, "cache_read_input_tokens": 90_000, "output_tokens": 300}
FIELDS = {
    "userType": "external",
    "version": "2.1.358",
    "usage": USAGE | {"iterations": [USAGE] * 2},
}


def prompt_of(chance):
    """One in twenty comes with a paste."""
    paste = f"\n{CODE * chance.randint(1, 4)}" if chance.random() < 0.05 else ""
    return " ".join(chance.choices(PROMPTS, k=chance.randint(1, 5))) + paste


def output_of(chance):
    return (CODE * 30)[: int(chance.lognormvariate(6.5, 1.3))]


def claudes_turn(transcript, prompt, answer, chance):
    transcript.row("user", prompt, **FIELDS)
    for _ in range(chance.randint(1, 20)):
        output = output_of(chance)
        given = {"command": "pytest -q"}
        transcript.call("Bash", given, output, toolUseResult={"stdout": output}, **FIELDS)
        transcript.row("attachment", "", attachment={"type": "total_tokens"}, **FIELDS)
    transcript.row("assistant", [{"type": "text", "text": answer}], **FIELDS)


def codexs_turn(rollout, prompt, answer, chance):
    rollout.begin(prompt)
    for _ in range(chance.randint(1, 20)):
        output = output_of(chance)
        call = uuid.uuid4().hex
        rollout.row("response_item", type="function_call", name="exec_command", call_id=call)
        rollout.row("event_msg", type="item_completed", item={"aggregated_output": output})
        rollout.row("response_item", type="function_call_output", call_id=call, output=output)
        rollout.row("event_msg", type="token_count", info=FIELDS)
    rollout.row("event_msg", type="task_complete", last_agent_message=answer)


def build(box):
    """Returns how many prompts there are. A fifth of the sessions are Codex's."""
    chance = random.Random(1)
    weights = [chance.lognormvariate(0, 1) for _ in range(SESSIONS - 1)]
    sizes = [LARGEST, *(weight * (TOTAL_BYTES - LARGEST) / sum(weights) for weight in weights)]
    prompts = 0
    for number, size in enumerate(sizes):
        began = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=number)
        host, take_turn = (Rollout, codexs_turn) if number % 5 == 4 else (Transcript, claudes_turn)
        session = host(box, began=began.isoformat())
        journal = []
        while not journal or session.path.stat().st_size < size:
            prompt = prompt_of(chance)
            answer = " ".join(chance.choices(WORDS, k=150))
            now = display.timestamp(session.clock.timestamp())
            take_turn(session, prompt, answer, chance)
            journal.append(Entry("prompt", prompt).changed(time=now))
            journal.append(Entry("reply", answer[:600]).changed(time=now))
            prompts += 1
        if number >= SESSIONS - WITH_JOURNALS:
            entries.append(box.project, session.id, journal)
    return prompts


def cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def main():
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder).installed()
        prompts = build(box)
        size = sum(path.stat().st_size for path in box.home.rglob("*.jsonl"))
        print(f"{SESSIONS} sessions, {size / 1e9:.2f} GB, {prompts:,} prompts")
        for options in RUNS:
            command = [*BARE[:-1], PEAK, sys.executable, "-I", "-m", "memory_harness", "history"]
            before = cpu_seconds()
            seconds, done = run([*command, *options], cwd=box.root, env=box.env)
            times = f"{seconds:5.1f} s, {cpu_seconds() - before:5.1f} s of CPU,"
            print(f"{' '.join(options):24} {times} {int(done.stderr):4} MB")
            if "--json" in options:
                sessions = json.loads(done.stdout)["sessions"]
                assert len(sessions) == SESSIONS
                assert sum(len(session["words"]) for session in sessions) == prompts
                print(f"{'':24} {len(done.stdout) / 1e6:.1f} MB of output")


if __name__ == "__main__":
    main()
