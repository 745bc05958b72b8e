"""Two short sessions replayed through the real hook executables. The agent is a script."""

from __future__ import annotations

import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.hosts import stand_in
from memory_harness.project.config_schema import Config
from memory_harness.project.locations import FREEZE, Locations
from memory_harness.setup import rehearsal
from memory_harness.system import programs

_PROGRESS = """# Progress

## Goal
Add discount codes to the cart.

## State
- {state}

## Next step
{next}
"""


@dataclass
class Beat:
    title: str
    reply: str


class Replay:
    def __init__(self, scratch: Path) -> None:
        self.home = scratch / "home"
        self.root = scratch / "shop"
        self.home.mkdir()
        self.root.mkdir()
        self.client = stand_in.load(hosts.NAMES[0], self.root, scratch, self.fire)
        locations = Locations(str(self.root), Config())
        self.progress = locations.progress()
        rehearsal.git(self.root, "init", "-q")
        rehearsal.git(self.root, "checkout", "-qb", "main")
        self.command("install")
        progress = _PROGRESS.format(state="The cart adds up prices.", next="Write apply_discount.")
        self.progress.write(progress)
        (self.root / "cart.py").write_text("def total(prices):\n    return sum(prices)\n")
        freeze = "- `migrations/**` is already applied in production\n"
        locations.named(FREEZE).write(freeze)
        reasons = ("--why", "Sums must be exact", "--rejected", "numpy: floats round wrongly")
        self.command("decide", "Keep prices in whole cents", *reasons)
        self.commit()

    def command(self, *arguments: str) -> None:
        done = subprocess.run(
            [sys.executable, "-I", "-m", "memory_harness", *arguments],
            cwd=self.root,
            env={"HOME": str(self.home), "PATH": programs.DESKTOP_PATH},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise Fault(f"The demo could not run `{arguments[0]}`: {done.stderr.strip()}")

    def commit(self) -> None:
        rehearsal.git(self.root, "add", ".")
        rehearsal.git(self.root, "commit", "-qm", "Work on discounts")

    def fire(self, command: str, payload: dict[str, Any]) -> str:
        return rehearsal.fire(command, payload, self.root, str(self.home))

    def write(self, name: str, content: str, tokens: int) -> str:
        return self.client.write(self.root / name, content, tokens)

    def checkpoint(self, state: str, next_step: str, tokens: int) -> str:
        return self.write(self.progress.name, _PROGRESS.format(state=state, next=next_step), tokens)

    def play(self) -> Iterator[Beat]:
        def beat(title: str, reply: str, expected: str) -> Beat:
            is_as_expected = expected in reply if expected else reply == ""
            if not is_as_expected:
                raise Fault(f"The demo went wrong at '{title}'. The hooks said: {reply!r}")
            return Beat(title, reply)

        start = self.client.start()
        yield beat("A session starts, and gets the bundle", start, "Write apply_discount")
        self.client.prompt("Add discount codes to the cart. Codes are never case-sensitive.")
        for tokens in (25_000, 50_000, 75_000):
            self.write("discount.py", f"RATE = {tokens}\n", tokens)
        yield beat("The agent works, at 50% of context", self.write("discount.py", "", 100_000), "")
        asked = self.write("discount.py", "RATE = 1\n", 121_000)
        yield beat("It passes 60%", asked, "good time for a checkpoint")
        for tokens in (126_000, 131_000, 137_000):
            self.write("discount.py", f"RATE = {tokens}\n", tokens)
        paused = self.write("discount.py", "RATE = 2\n", 141_000)
        yield beat("It ignores that for three steps, then edits again", paused, "paused")
        blocked = self.client.compact()
        yield beat("You type /compact", blocked, "does not cover")
        sealed = self.checkpoint("apply_discount is written.", "Test expired codes.", 146_000)
        yield beat("The agent writes the checkpoint", sealed, "")
        allowed = self.client.compact()
        yield beat("/compact now passes, with a word for the summariser", allowed, "rejected")
        after = self.client.start(compacted=True)
        files, opening, journal = after.partition("Memory Harness journal")
        newest = files[files.find(f"=== {self.progress.name}") :].rstrip()
        yield beat("The bundle comes back, up to date (shown in part)", newest, "expired codes")
        rule = "never case-sensitive"
        yield beat("So does your rule, which the agent never wrote down", opening + journal, rule)
        self.client.prompt("Continue.")
        frozen = self.write("migrations/001.sql", "", 18_000)
        yield beat("The agent edits a frozen path", frozen, "is frozen")
        reopened = self.write("discount.py", "import numpy\n", 22_000)
        yield beat("It reaches for an option that was rejected", reopened, "round wrongly")
        self.write("discount.py", "RATE = 2\n", 27_000)
        self.write("test_discount.py", "def test_expired(): ...\n", 33_000)
        yield beat(
            "It takes that back, adds a file and tries to stop",
            self.client.stop("Done."),
            "before you stop",
        )
        self.checkpoint("Expired codes are tested.", "Show the discount at checkout.", 38_000)
        self.commit()
        yield beat(
            "It checkpoints, commits and stops", self.client.stop("Expired codes are tested."), ""
        )
        self.client.prompt("That is all for today. And never force-push: the branch is shared.")
        why = ("--why", "The branch is shared")
        triggers = ("--command", "git push --force", "--command", "git push -f", "--then", "deny")
        arguments = ("rule", "add", "Never force-push", *why, *triggers)
        self.command(*arguments)
        recorded = self.client.shell(shlex.join(["memory-harness", *arguments]), 40_000)
        yield beat("You say never to force-push, and the agent records it", recorded, "force-push")
        self.commit()
        self.client.stop("I have recorded that as a rule.")
        self.client.end()

        self.client.start()
        self.client.prompt("Tidy up the history, and push it.")
        denied = self.client.shell("git rebase main && git push origin main --force", 16_000)
        yield beat("The next day, a new session tries it all the same", denied, "Never force-push")
        self.client.end()
