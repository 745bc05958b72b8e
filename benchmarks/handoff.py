"""A user and two sessions share a checkout for many seeded turns, and every handoff is judged.

The agent is a script. `tests/support/shared_checkout` has the moves and the checks.
"""

import argparse
import collections
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

from tests.support.shared_checkout.checks import KINDS
from tests.support.shared_checkout.client import Cold, Warm
from tests.support.shared_checkout.machine import TURNS_PER_SEED, play

COUNTS = {
    "turns": "that came to their end",
    "sessions": "",
    "handoffs": "",
    "commits": "made by a handoff",
    "files due": "that a handoff had to commit",
    "sessions killed": "in mid-turn",
    "handoffs killed": "by kill -9",
    "locks left": "by a killed git, and removed before the repeat",
    "races": "commits by the user during a handoff",
    "excused": "files committed with a change that no hook could know for the user's",
}


def run(game):
    seed, turns, cold = game
    with tempfile.TemporaryDirectory() as folder:
        return play(folder, seed, turns, Cold() if cold else Warm())


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=10_000, help=f"{TURNS_PER_SEED} to a seed")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--cold", action="store_true", help="start each process as installed")
    parser.add_argument("--log", action="store_true", help="print every move of every seed")
    parser.add_argument("--show", choices=KINDS, help="print the moves for this kind of breach")
    return parser.parse_args()


def main():
    options = parse_arguments()
    games = [
        (options.first_seed + number, min(TURNS_PER_SEED, options.turns - played), options.cold)
        for number, played in enumerate(range(0, options.turns, TURNS_PER_SEED))
    ]
    began = time.monotonic()
    counts = collections.Counter()
    seeds = {kind: [] for kind in KINDS}
    stories = []
    with ProcessPoolExecutor(options.jobs) as pool:
        for result in pool.map(run, games):
            counts += result.counts
            if options.log:
                print(f"Seed {result.seed}", *result.log, sep="\n")
            for breach in result.breaches:
                seeds[breach.kind].append(result.seed)
                if options.show in (None, breach.kind):
                    stories.append((breach.position, result.story(breach)))
                    stories = [min(stories)]

    if stories and not options.log:
        print(f"The breach that took the fewest moves:\n\n{stories[0][1]}\n")
    for name, meaning in COUNTS.items():
        print(f"{counts[name]:>7,}  {name:<16} {meaning}".rstrip())
    print(f"{time.monotonic() - began:>7,.0f}  seconds\n\nBreaches")
    for kind, found in seeds.items():
        print(f"{len(found):>7,}  {kind:<16} {KINDS[kind]}")
        if found:
            print(f"{'':26}seeds", *sorted(set(found))[:12])
    if any(seeds.values()):
        print(f"\nTo replay a seed: --first-seed SEED --turns {TURNS_PER_SEED} --log")
        sys.exit(1)


if __name__ == "__main__":
    main()
