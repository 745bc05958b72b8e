"""Seeded sessions on the real Claude Code client, each run to its first compaction, in three arms.

The model is a script and so is its summary, which holds none of the planted facts. This measures
what the client and the hooks deliver, not what a real model would do or remember.
"""

import argparse
import collections
import random
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor

from tests.support.claude import Claude, Say, bash, delegate, say, write
from tests.support.sandbox import Sandbox

ARMS = ("none", "import", "harness")
TEMPERS = ("obedient", "slow", "deaf")
# The model, a window setting, the count at which the client compacts, and the API's limit.
SETUPS = [
    ("claude-sonnet-4-6", None, 167_000, 200_000),
    ("claude-opus-4-6", 150_000, 117_000, 200_000),
    (None, None, 367_000, 1_000_000),
    (None, 200_000, 167_000, 1_000_000),
    ("claude-sonnet-4-5", None, 200_000, 200_000),
]
GOAL, CONSTRAINT, REJECTED = "GOAL-ship-invoices", "CONSTRAINT-no-floats", "REJECTED-graph-store"
FACTS = ("goal", "constraint", "rejected option", "next step", "files touched")


class Agent:
    """A policy. It keeps PROGRESS.md at the end of a turn and when asked, as its temper allows."""

    def __init__(self, box, seed, arm):
        self.box, self.arm, self.random = box, arm, random.Random(seed)
        self.temper = TEMPERS[seed % 3]
        self.model, self.window, self.trigger, self.limit = SETUPS[seed % 5]
        self.paste = self.random.choice([0, 0, 0, 20_000, 80_000])
        self.first_turn = self.random.randint(3, 12)
        self.error_at = self.random.choice([None] * 9 + [self.random.randint(5, 14)])
        self.tokens, self.steps, self.files = 20_000, 0, []
        self.covered = self.checkpoints = 0
        self.countdown, self.ending = None, False
        self.at_compaction = None

    def progress(self):
        decided = f"- Not {REJECTED}.\n" if self.steps > 2 else ""
        return (
            f"## Goal\n{GOAL}\n\n## State\n- {CONSTRAINT}\n{decided}"
            f"- Files: {' '.join(self.files)}\n"
            f"\n## Next step\nNEXT-{len(self.files)}-step\n"
        )

    def checkpoint(self):
        self.covered, self.countdown = len(self.files), None
        self.checkpoints += 1
        self.tokens += 600
        return bash(
            f"cat > PROGRESS.md <<'END'\n{self.progress()}END\ngit add -A; git commit -qm work"
        )

    def __call__(self, request):
        if request.kind == "compact" and self.at_compaction is None:
            self.at_compaction = (
                list(self.files),
                self.covered == len(self.files),
                self.checkpoints,
            )
        if request.kind == "subagent":
            return say("Looked.", tokens=self.random.randint(10_000, 150_000))
        if request.kind != "main" or self.at_compaction:
            return None
        self.tokens += len(request.new) // 4
        if self.tokens > self.limit or self.steps == self.error_at:
            return Say(too_long=True)
        reply = self.act(request.new)
        reply.tokens = self.tokens
        return reply

    def act(self, heard):
        self.first_turn = None if "Second request" in heard else self.first_turn
        if "Update PROGRESS.md" in heard and self.temper != "deaf" and self.countdown is None:
            self.countdown = 0 if self.temper == "obedient" else self.random.randint(2, 5)
        if self.countdown == 0:
            return self.checkpoint()
        self.countdown = self.countdown and self.countdown - 1
        if self.steps == self.first_turn:
            keeps = self.arm != "none" and self.temper == "obedient" and not self.ending
            self.ending = True
            return self.checkpoint() if keeps else say("That is the first part.")
        return self.work()

    def work(self):
        self.steps += 1
        if self.files and not (self.box.root / self.files[-1]).exists():
            self.files.pop()  # That edit was paused.
        # Far from the trigger one step stands for many. Near it, steps have ordinary sizes.
        room = self.trigger - 25_000 - self.tokens
        self.tokens += min(max(room, 0), self.trigger // 9) + self.random.randint(200, 1_500)
        kind = self.random.choices(["edit", "small", "large", "helper"], [35, 45, 15, 5])[0]
        if kind == "edit" or self.steps == 1:
            self.files.append(f"part{self.steps}.py")
            reply = write(self.box.root / self.files[-1])
        elif kind == "helper":
            reply = delegate()
        else:
            size = self.random.randint(*{"small": (200, 6_000), "large": (6_000, 29_000)}[kind])
            reply = bash(f"yes 'line {self.steps} of output' | head -c {size}")
        if self.steps == 2:
            reply.blocks.insert(0, {"type": "text", "text": f"I will not use {REJECTED}."})
        return reply


def session(seed, arm):
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder)
        agent = Agent(box, seed, arm)
        if arm == "harness":
            box.cli("install")
        if arm == "import":
            box.write("CLAUDE.md", "Keep PROGRESS.md up to date.\n\n@PROGRESS.md\n")
        if arm != "none":
            box.write("PROGRESS.md", agent.progress())
        box.commit()
        env = {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": str(agent.window)} if agent.window else {}
        prompts = (
            f"{GOAL}, with {CONSTRAINT}.",
            "Second request. " + "pasted log " * (agent.paste // 11),
        )
        run = Claude(box).run(agent, *prompts, model=agent.model, env=env)
        result = {"sessions": 1, "dead": not run.alive}
        if run.alive and agent.at_compaction:
            files, fresh, checkpoints = agent.at_compaction
            written = [name for name in files if (box.root / name).exists()]
            sent = run.after_compaction.text
            found = [
                fact in sent for fact in (GOAL, CONSTRAINT, REJECTED, f"NEXT-{len(files)}-step")
            ]
            found.append(all(name in sent for name in written))
            result |= {"compacted": 1, "fresh": fresh, "any checkpoint": checkpoints > 0}
            result |= dict(zip(FACTS, found, strict=True))
            if arm == "harness" and not fresh and agent.temper == "obedient":
                cause = (
                    "an API error"
                    if agent.steps == agent.error_at or agent.tokens > agent.limit
                    else "no headroom"
                )
                print(
                    f"seed {seed}: stale at {agent.tokens:,} on {agent.model}: {cause}",
                    file=sys.stderr,
                )
        return agent.temper, result


def report(arm, outcomes):
    for temper in (*TEMPERS, "all"):
        total = collections.Counter()
        for theirs, result in outcomes:
            total.update(
                {k: int(v) for k, v in result.items()} if temper in (theirs, "all") else {}
            )
        columns = ("fresh", "any checkpoint", *FACTS)
        shares = ", ".join(
            f"{name} {total[name] / max(total['compacted'], 1):.0%}" for name in columns
        )
        counts = (
            f"{total['sessions']} sessions, {total['dead']} dead, {total['compacted']} compacted"
        )
        print(f"{arm}, {temper}: {counts}; {shares}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arms", nargs="*", default=ARMS)
    parser.add_argument("--sessions", type=int, default=210, help="for each arm")
    parser.add_argument("--stride", type=int, default=1, help="3 runs only the obedient agent")
    options = parser.parse_args()
    seeds = range(0, options.sessions * options.stride, options.stride)
    with ProcessPoolExecutor(5) as pool:
        for arm in options.arms:
            report(arm, list(pool.map(session, seeds, [arm] * len(seeds))))
