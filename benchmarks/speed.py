"""Whole hook processes, through the installed commands, as multiples of a bare Python start."""

import argparse
import json
import os
import random
import statistics
import tempfile

from benchmarks import load, turn
from benchmarks.timing import BARE, CODE, PROMPTS, SIZES, TimedAgent, build, run
from tests.support.rules import RULES
from tests.support.sandbox import Sandbox

TRIGGERS = """docker; git commit --amend; git commit --no-verify; git push --force;
    git reset --hard; git rebase; git clean; git stash drop; npm install; yarn add; pip install;
    kubectl delete; terraform apply; rm -rf; sudo; alembic downgrade; gh pr merge; cargo publish;
    make deploy; psql""".split(";")
TRIGGERS = [trigger.strip() for trigger in TRIGGERS]


def nothing():
    pass


def scenarios(box, agent):
    """For each: what is done first and not timed, then what is timed."""
    chance = random.Random(2)

    context = {"context_window_size": 200_000, "total_input_tokens": 60_000, "used_percentage": 30}
    shown = {"session_id": agent.id, "cwd": str(box.root), "context_window": context}
    status = json.dumps(shown | {"model": {"id": agent.model}}).encode()

    def settle():
        agent.prompt()
        agent.write("src/0/m1.py")
        agent.checkpoint()
        agent.commit()

    def leave_work():
        agent.prompt()
        agent.write("src/0/m2.py")

    def start_on(transcript):
        agent.id, agent.prompts = os.urandom(8).hex(), 0
        said = agent.fire("session-start", source="startup", transcript_path=str(transcript))
        assert "boot bundle" in said.context

    def fresh_start():
        start_on(box.folder / "empty.jsonl")

    def finish():
        settle()
        stop(False)
        agent.end()

    def talk_all_day():
        while agent.prompts < 1_000:
            agent.prompt(f"{chance.choice(PROMPTS)} {chance.choice(PROMPTS)}")
            agent.stop()

    def quiet_step():
        agent.step("Bash", {"command": f"ls {chance.random()}"}, CODE)

    def ask():
        agent.prompt(chance.choice(PROMPTS))

    def give_back():
        assert "Later words win" in agent.fire("journal", source="compact").context

    def say_goodbye():
        ask()
        finish()

    def give_last_words():
        reply = agent.fire("journal", source="startup", session_id=os.urandom(8).hex())
        assert "An earlier session" in reply.context

    def change_memory():
        finish()
        decide()
        box.write("PROGRESS.md", f"{box.read('PROGRESS.md')}- {os.urandom(4).hex()}\n")

    def lose_state():
        agent.end()
        box.sh("rm -r .agent-memory/state")

    def edit():
        return agent.call("Write", {"file_path": str(box.root / "src/0/m3.py"), "content": CODE})

    def stop(refused):
        assert bool(agent.stop().context) == refused

    def decide():
        box.cli("decide", os.urandom(4).hex(), "--why", "w", "--rejected", "r")

    return {
        "quiet step": (nothing, quiet_step),
        "gate before an edit": (nothing, lambda: agent.fire("pre-tool", **edit())),
        "edit step, both hooks": (nothing, lambda: agent.write("src/0/m3.py", CODE)),
        "status line": (nothing, lambda: agent.send("statusline", status)),
        "prompt": (nothing, ask),
        "test run": (nothing, lambda: agent.step("Bash", {"command": "pytest"}, "3 passed")),
        "journal hook, new session": (say_goodbye, give_last_words),
        "Stop, passing": (settle, lambda: stop(False)),
        "Stop, refusing": (leave_work, lambda: stop(True)),
        "SessionStart": (finish, fresh_start),
        "start, long unread transcript": (finish, lambda: start_on(agent.transcript)),
        "start, work left unfinished": (lambda: (settle(), agent.end()), fresh_start),
        "start, memory changed": (change_memory, fresh_start),
        "start, no state": (lose_state, fresh_start),
        "prompt after a new decision": (decide, ask),
        "quiet step, 1,000 prompts on": (talk_all_day, quiet_step),
        "prompt, 1,000 prompts on": (talk_all_day, ask),
        "journal hook, 1,000 prompts on": (talk_all_day, give_back),
        "git status": (nothing, lambda: agent.measure(["/usr/bin/env", "git", "status", "-uall"])),
        "recall command": (
            nothing,
            lambda: agent.measure([*BARE[:2], "-m", "memory_harness", "recall", "cart"]),
        ),
    }


def with_rules(box, agent):
    """The hook before a command. These come last, as the rules that they add stay."""

    def add_rules(count):
        have = box.read(RULES).count("[command:")
        lines = [
            f"- Rule {n} [command: `{TRIGGERS[n % len(TRIGGERS)]}`; then: deny]\n"
            for n in range(have, count)
        ]
        if lines:
            box.write(RULES, box.read(RULES) + "".join(lines))

    def check(line, decision=""):
        assert agent.before(line).decision == decision

    near_miss = "cd src && git add -A && git commit -m 'Tell why docker is not used' | tail -3"
    return {
        "before a command, no rule": (nothing, lambda: check(near_miss)),
        "50 rules, no cue": (lambda: add_rules(50), lambda: check("python src/0/m1.py")),
        "50 rules, near miss": (lambda: add_rules(50), lambda: check(near_miss)),
        "50 rules, denied": (lambda: add_rules(50), lambda: check("docker ps", "deny")),
        "1000 rules, near miss": (lambda: add_rules(1000), lambda: check(near_miss)),
        "1000 rules, just changed": (
            lambda: (add_rules(1000), box.write(RULES, f"{box.read(RULES)}\n")),
            lambda: check(near_miss),
        ),
    }


def other_host(box, agent, host):
    """The four limited paths, in another host's payloads and on the same large transcript."""
    usage = {"total_tokens": 20_000, "total": 20_000}
    row = {
        "codex": {"type": "token_usage_record", "payload": {"usage": usage}},
        "gemini": {"type": "gemini", "tokens": usage, "model": "gemini-2.5-pro"},
    }[host]
    shell, editor = {
        "codex": ("Bash", "apply_patch"),
        "gemini": ("run_shell_command", "write_file"),
    }[host]
    patch = "*** Update File: src/0/m3.py\n+" + CODE.replace("\n", "\n+")
    edit = {"command": patch} if host == "codex" else {"file_path": "src/0/m3.py", "content": CODE}

    def fire(hook, **fields):
        agent.note(row)
        payload = {
            "session_id": host,
            "cwd": str(box.root),
            "transcript_path": str(agent.transcript),
        }
        return agent.send(hook, json.dumps(payload | fields).encode(), host)

    def step():
        given = {"command": f"ls {os.urandom(4).hex()}"}
        assert not fire("step", tool_name=shell, tool_input=given, tool_response=CODE)

    def start():
        """Gemini gets its bundle with the first prompt, so both of its hooks count."""
        said = fire("session-start", source="startup")
        assert "boot bundle" in (said or fire("prompt", prompt=""))

    def end_all():
        """Another session in mid-turn would add the cost of checking that it is alive."""
        agent.end()
        for session in ("codex", "gemini"):
            fire("session-end", session_id=session)

    def leave_work():
        fire("prompt", prompt="")
        box.write("src/0/m4.py", os.urandom(4).hex())
        fire("step", tool_name=shell, tool_input={"command": "make"}, tool_response=CODE)

    def stop():
        assert "before you stop" in fire("stop")

    return {
        f"{host}: start": (end_all, start),
        f"{host}: quiet step": (nothing, step),
        f"{host}: gate before an edit": (
            nothing,
            lambda: fire("pre-tool", tool_name=editor, tool_input=edit),
        ),
        f"{host}: Stop, refusing": (leave_work, stop),
    }


def measure(size, rounds, only):
    with tempfile.TemporaryDirectory() as folder:
        box, agent = build(Sandbox(folder).installed(), *SIZES[size])
        agent.start()
        agent.prompt()
        print(f"\n{size}: files, transcript MB, decisions, lessons = {SIZES[size]}")
        chosen = scenarios(box, agent)
        for host in ("codex", "gemini") if size == "base" else ():
            chosen |= other_host(box, agent, host)
        # The long day comes late: any later start would inherit its words.
        rows = sorted(chosen.items(), key=lambda row: "1,000" in row[0])
        for name, (prepare, timed) in [*rows, *with_rules(box, agent).items()]:
            if only not in name or ("1,000" in name and size != "base"):
                continue
            bare, hooks, agent.peak = [], [], 0
            for number in range(rounds + 2):  # The first round warms up; the last weighs.
                prepare()
                bare.append(run(BARE)[0])
                agent.spent, agent.weighing = 0, number > rounds
                timed()
                agent.weighing = False
                hooks.append(agent.spent)
            took, unit = statistics.median(hooks[1:-1]), statistics.median(bare)
            print(
                f"  {name:30}{took / unit:6.2f}x {took * 1000:7.1f} ms {agent.peak:4} MB"
                f" (bare {unit * 1000:.1f} ms)"
            )


def under_load(only):
    """The first run, which fills the caches, and the median of three more."""
    print(f"\n{'load':38}   first    later  peak")
    for name, prepare in load.ROWS.items():
        with tempfile.TemporaryDirectory() as folder:
            if only not in name:
                continue
            agent = TimedAgent(Sandbox(folder).installed())
            agent.start()
            agent.prompt()
            timed, took = prepare(agent.box, agent), []
            agent.weighing = True  # Its launcher adds one bare start.
            for _ in range(1 if name.startswith("Stop") else 4):
                agent.spent = 0
                timed()
                took.append(agent.spent * 1000)
            later = f"{statistics.median(took[1:]):6.0f} ms" if took[1:] else " " * 9
            print(f"  {name:36}{took[0]:6.0f} ms{later}{agent.peak:4} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    tables = [*SIZES, "turn", "load"]
    parser.add_argument("sizes", nargs="*", default=tables, help=", ".join(tables))
    parser.add_argument("--rounds", type=int, default=31)
    parser.add_argument("--only", default="", help="part of a scenario's name")
    parser.add_argument("--against", default=turn.RELEASED, help="whose turn to compare with")
    options = parser.parse_args()
    for size in options.sizes:
        if size == "load":
            under_load(options.only)
        elif size == "turn":
            turn.measure(options.rounds, options.against)
        else:
            measure(size, options.rounds, options.only)
