"""All the hooks of a turn, in this checkout and in a released commit, in the same run."""

import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import BARE, CODE, PROMPTS, SIZES, build, run
from tests.support.sandbox import Sandbox

RELEASED = "3977f78"


def installed_from(revision, folder):
    """A sandbox whose hooks run the package as it was at a commit of this repository."""
    source = folder / "source"
    source.mkdir(parents=True)
    archive = run(["git", "archive", revision], cwd=Path(__file__).parent.parent)[1].stdout
    run(["tar", "-x"], archive, cwd=source)
    box = Sandbox(folder)
    install = [sys.executable, "-m", "memory_harness", "install"]
    run(install, cwd=box.root, env=box.env | {"PYTHONPATH": str(source)})
    assert str(source) in (box.home / ".local/share/memory-harness/hooks/run.sh").read_text()
    return box


def edit(agent, number):
    agent.write(f"src/0/m{number}.py", f"{CODE}# {os.urandom(4).hex()}\n")


def search_and_test(agent):
    agent.shell("grep -c total src/0/m1.py")
    agent.step("Bash", {"command": "pytest -q"}, "3 passed in 0.1s")


def begin(agent, prompt):
    agent.prompt(prompt)
    yield "prompt"
    for _ in range(4):
        agent.read(result=CODE)
    yield "four reads"


def typical_turn(agent, prompt):
    """The agent edits code and runs it. Its stop is refused, as the work is not committed."""
    yield from begin(agent, prompt)
    for number in range(3):
        edit(agent, number)
    yield "three edits"
    search_and_test(agent)
    agent.step("Bash", {"command": "python src/0/m1.py"})
    yield "three commands"
    assert agent.stop().context, "the stop was not refused"
    yield "stop"
    agent.checkpoint()
    agent.commit()
    assert not agent.stop().context, "the stop was refused"


def turn_with_a_commit(agent, prompt):
    """The last edit is a checkpoint and the last command a commit, so the stop passes."""
    yield from begin(agent, prompt)
    for number in range(2):
        edit(agent, number)
    agent.checkpoint()
    yield "three edits"
    search_and_test(agent)
    agent.commit()
    yield "three commands"
    assert not agent.stop().context, "the stop was refused"
    yield "stop"


def timed(turn, agent, prompt):
    """The seconds that the hooks take for each part that the turn names as it ends."""
    parts = {}
    agent.spent = 0
    for name in turn(agent, prompt):
        parts[name] = agent.spent
        agent.spent = 0
    return parts | {"whole turn": sum(parts.values())}


def compare(turn, agents, rounds):
    """The two take turns, so that both meet the same noise."""
    for agent in agents.values():
        timed(turn, agent, "Warm the caches.")
    taken = {name: [] for name in agents}
    bare = []
    for prompt in random.Random(3).choices(PROMPTS, k=rounds):
        for name, agent in agents.items():
            bare += [run(BARE)[0] for _ in range(3)]
            taken[name].append(timed(turn, agent, prompt))
    unit = statistics.median(bare)
    print(f"\n{turn.__name__.replace('_', ' ')} (bare {unit * 1000:.1f} ms)")
    print(f"  {'':16}" + "".join(f"{name:>20}" for name in taken))
    for part in taken["this checkout"][0]:
        medians = [statistics.median(parts[part] for parts in turns) for turns in taken.values()]
        cells = [f"{took / unit:9.1f}x{took * 1000:7.0f} ms" for took in medians]
        print(f"  {part:16}{''.join(cells)}")
    # A machine's speed drifts, so each turn is also compared with the one right after it.
    ratios = [
        now["whole turn"] / then["whole turn"] for now, then in zip(*taken.values(), strict=True)
    ]
    low, middle, high = statistics.quantiles(ratios)
    print(f"  ratio, turn by turn: median {middle:.2f}, quartiles {low:.2f} and {high:.2f}")


def measure(rounds, revision):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "now").mkdir()
        boxes = {
            "this checkout": Sandbox(Path(folder, "now")).installed(),
            revision: installed_from(revision, Path(folder, "old")),
        }
        agents = {name: build(box, *SIZES["base"])[1] for name, box in boxes.items()}
        for agent in agents.values():
            agent.whole_calls = True
            agent.start()
        for turn in (typical_turn, turn_with_a_commit):
            compare(turn, agents, rounds)
