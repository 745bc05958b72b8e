"""The projects that hooks are timed in, and an agent that times them."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

from memory_harness.hosts import installer
from tests.support.sandbox import Agent, progress

# Files, megabytes of transcript, decisions, lessons.
SIZES = {
    "base": (1_000, 50, 100, 50),
    "tenfold": (10_000, 500, 1_000, 500),
    "many-files": (100_000, 50, 100, 50),
    "many-entries": (1_000, 50, 7_000, 3_000),
}
BARE = [sys.executable, "-I", "-S", "-c", "pass"]
# A child's peak includes its parent's size at the fork, so a small parent has to start it.
PEAK = """import os, sys
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)
print(os.wait4(pid, 0)[2].ru_maxrss // 1024, file=sys.stderr)"""
MEMORIES = json.loads(Path(__file__).with_name("recall_set.json").read_text())
WORDS = " ".join(str(m.get("why") or m.get("text")) for m in MEMORIES["memories"][:80]).split()
PROMPTS = [query["text"] for query in MEMORIES["queries"] if query["lang"] == "en"]
CODE = "import json\nfrom shop import cart\n" + "def total(prices):\n    return sum(prices)\n" * 40


def run(command, data=b"", **options):
    start = time.perf_counter()
    done = subprocess.run(command, input=data, capture_output=True, check=True, **options)
    return time.perf_counter() - start, done


class TimedAgent(Agent):
    """Adds up the time of the hooks it fires or, when weighing, takes their peak memory."""

    spent = peak = prompts = 0
    weighing = False
    whole_calls = False  # A step counts with the hook before its call.

    def prompt(self, *words):
        self.prompts += 1
        return super().prompt(*words)

    def step(self, name, given, *more, **options):
        """The client runs the hook before a call only if that is installed."""
        if "pre-call" in self.box.read(".claude/settings.json") and self.whole_calls:
            self.before_tool(name, given)
        return super().step(name, given, *more, **options)

    def send(self, hook, data, host="claude"):
        return self.measure(["/bin/sh", "-c", installer.command(hook, host)], data)

    def measure(self, command, data=b""):
        launcher = [*BARE[:-1], PEAK] if self.weighing else []
        seconds, done = run([*launcher, *command], data, cwd=self.cwd, env=self.env)
        self.spent += seconds
        self.peak = max(self.peak, int(done.stderr or 0))
        return done.stdout.decode()


def build(box, files, megabytes, decisions, lessons):
    chance = random.Random(1)

    def words(count):
        return " ".join(chance.choices(WORDS, k=count))

    for number in range(files):
        box.write(f"src/{number // 100}/m{number}.py", f"value = {number}\n")
    entry = "## D-{0}: {1}\n- Why: {2}\n- Rejected: tool{0}: {3}\n"
    box.write(
        "DECISIONS.md",
        "\n".join(entry.format(n, words(5), words(15), words(8)) for n in range(decisions)),
    )
    box.write(".agent-memory/lessons.md", "".join(f"- {words(18)}\n" for _ in range(lessons)))
    box.write(".agent-memory/boot/90-freeze.md", "- `db/**` is applied\n- `uv.lock`\n")
    box.write(
        "PROGRESS.md", progress("Finish `src/0/m1.py`.", "\n## State\n" + f"- {words(12)}\n" * 20)
    )
    time.sleep(1.1)  # git reads files as new as its index again and again.
    box.sh("git config gc.auto 0")
    box.commit()
    agent = TimedAgent(box)
    row = json.dumps({"type": "user", "message": {"content": "x" * 9_950}}) + "\n"
    with agent.transcript.open("w") as transcript:
        transcript.writelines([row] * (100 * megabytes))
    return box, agent
