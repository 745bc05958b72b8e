"""The CPU time of `forget --all`, for a state and for ten times that state."""

import random
import tempfile
import time

from memory_harness.journal import entries
from memory_harness.journal.entries import Entry
from memory_harness.state import store_files
from tests.support.sandbox import Sandbox

WORDS = "cart tax order ledger export page mail queue index price stock refund user token".split()
SESSIONS = (10, 100)
PROMPTS = 60


def sentence(chance):
    return f"Never let the {' '.join(chance.choices(WORDS, k=6))} pass {chance.randrange(10**6)}."


def seconds(sessions):
    """Each session has a journal, a checkpoint that quotes it, and rows in the log."""
    chance = random.Random(sessions)
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder).installed()
        store = box.project.store
        for number in range(sessions):
            said = [sentence(chance) for _ in range(PROMPTS)]
            entries.append(box.project, f"s{number}", [Entry("prompt", text) for text in said])
            store.write(f"checkpoints/{number}-checkpoint.json", {"progress": "\n".join(said[::2])})
            for text in said[::6]:
                store.append("events.jsonl", f'{{"version": 1, "reason": "{text}"}}')
        began = time.process_time()
        box.cli("forget", "--all", "--yes")
        took = time.process_time() - began
        assert not any(
            b"Never let" in store.read_bytes(name) for name in store_files.everything(store)
        )
        return took


def main():
    seconds(1)  # For the imports.
    small, large = (min(seconds(sessions) for _ in range(3)) for sessions in SESSIONS)
    print(f"{SESSIONS[0]} sessions: {small:.2f} s. {SESSIONS[1]} sessions: {large:.2f} s.")
    print(f"Ten times the state took {large / small:.1f} times as long.")


if __name__ == "__main__":
    main()
