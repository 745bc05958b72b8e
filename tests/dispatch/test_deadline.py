"""What is slow or broken costs only itself, and the user hears of it."""

import sys
from functools import partial

import pytest

from memory_harness.memory.decisions import read as decisions
from memory_harness.recall import index, offer
from memory_harness.system import deadline
from tests.support.sandbox import Reply

# The hook as it is installed, but for a change that is made to it first.
HOOK = """
import sys
from memory_harness.dispatch import respond
from memory_harness.system import deadline
{}
respond.serve(sys.argv[1], "claude", "0")
"""
FOREVER = "lambda *_: sum(1 for _ in iter(int, 1))"


def altered(agent, change):
    def send(hook, data):
        agent.box.write("../hook.py", HOOK.format(change))
        agent.box.write("../payload", data)
        return agent.box.sh(f"{sys.executable} ../hook.py {hook} < ../payload", **agent.env)

    agent.send = send


@pytest.mark.slow
@pytest.mark.parametrize(
    "guard", ["removals.at_stop", "frozen_changes.changed_paths", "protected_changes._findings"]
)
@pytest.mark.parametrize(("fault", "told"), [(FOREVER, "ran out of time"), ("None", "failed")])
def test_a_guard_that_hangs_or_fails_leaves_the_gate_shut(agent, guard, fault, told):
    agent.write("cart.py")
    module = guard.partition(".")[0]
    name = module.partition("_")[0]
    altered(agent, f"from memory_harness.guards import {module}\n{guard} = {fault}")
    payload = f'{{"session_id": "{agent.id}", "cwd": "{agent.cwd}"}}'
    first, second = (Reply(agent.send("stop", payload)) for _ in range(2))
    assert "does not cover cart.py" in first.context and f"the {name} guard {told}" in first.notice
    assert "does not cover cart.py" in second.context and second.notice == ""


@pytest.mark.slow
def test_decisions_that_are_slow_to_read_cost_the_bundle_only_themselves(box, agent):
    box.cli("decide", "Use SQLite", "--why", "w", "--rejected", "Redis: a service")
    imports = "from memory_harness.memory.decisions import extract, read"
    altered(agent, f"{imports}\nextract._SECONDS = 2\nread.parse_units = {FOREVER}")
    reply = agent.start()
    assert "Write the cart." in reply.context and "SQLite" not in reply.context
    assert "read when needed: all of DECISIONS.md" in reply.context
    assert "`memory-harness boot`" in reply.notice
    box.cli("boot")
    assert "SQLite" in agent.start("compact").context


@pytest.mark.slow
def test_an_event_that_hangs_is_cut_off_and_told(agent):
    agent.write("cart.py")
    shorten = "begin = deadline.begin\ndeadline.begin = lambda seconds=4: begin(seconds)"
    altered(agent, f"{shorten}\nfrom memory_harness.gates import stop\nstop.judge = {FOREVER}")
    assert "a hook ran out of time" in agent.stop().notice
    del agent.send
    assert "does not cover cart.py" in agent.stop().context


def test_a_git_that_uses_up_the_time_leaves_the_file_tool_edits_gated(agent):
    agent.write("cart.py")
    agent.box.write("../slow/git", "#!/bin/sh\nexec sleep 600")
    agent.box.sh("chmod +x ../slow/git")
    agent.env["PATH"] = f"{agent.box.folder}/slow:/usr/bin:/bin"
    altered(agent, "deadline._TO_FINISH = deadline.EVENT_SECONDS - 1")
    reply = agent.stop()
    assert "does not cover cart.py" in reply.context and "git gave no answer" in reply.notice


def test_indexing_that_is_cut_off_goes_on_where_it_was(box, monkeypatch):
    box.write(
        ".agent-memory/notes/a.md", "".join(f"## T{n}\nword{n} and term{n}\n" for n in range(30))
    )
    indexed, added = index.terms.indexed, []

    def slow(text):
        if text.startswith("T") and ":" in text:
            added.append(text)
            if len(added) % 12 == 0:
                raise deadline.OutOfTime
        return indexed(text)

    monkeypatch.setattr(index.terms, "indexed", slow)
    monkeypatch.setattr(index, "_KEEP_EVERY_SECONDS", -1)
    monkeypatch.setattr(deadline, "missed", [])
    found = [len(offer.matches(box.project, "word29 term29")) for _ in range(3)]
    assert found == [0, 0, 1] and len(added) == 32 and len(deadline.missed) == 2


def test_a_new_decision_is_parsed_by_one_hook_only(box, agent):
    box.cli("decide", "Use SQLite", "--why", "w", "--rejected", "Redis: a service")
    counting = f"""
from {decisions.__package__} import read as decisions
parse = decisions.parse_units
decisions.parse_units = lambda *given: print(file=open("../parses", "a")) or parse(*given)
"""
    altered(agent, counting)
    events = [
        partial(agent.start, "compact"),
        partial(agent.prompt, "Shall we use Redis?"),
        partial(agent.write, "cart.py", "import redis\n"),
    ]
    assert all("SQLite" in event().context for event in events[::2])
    events[1]()
    assert box.read("../parses") == "\n"
