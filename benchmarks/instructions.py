"""On the real client: which instructions outlive five compactions, or reach the next session.

The agent is a script that writes nothing down, and its summaries hold nothing.
"""

import argparse
import collections
import json
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.support.claude import Claude, say, script
from tests.support.long_day import first_request_after_five_compactions
from tests.support.sandbox import Sandbox

CHANNELS = ("prompt", "answer", "rejection", "approval")
# A quarter have no cue word, as in published sessions.
RULES = [
    "never log the {}",
    "the {} must stay backwards compatible",
    "don't add caching to the {}",
    "we use snake case in the {}",
    "the {} should not block the main thread",
    "prefer plain loops in the {}",
    "the {} belongs to the payments team",
    "British spelling throughout the {}",
]
PARTS = "invoice ledger exporter scheduler importer gateway sidebar parser mailer wizard".split()
TALK = [
    "The {} looked slow on my laptop {}.",
    "Can you see why the {} flickered {}?",
    "Add a spinner to the {} like the one from {}.",
    "I think the {} should get another look after {}.",
    "Someone asked about the {} {}.",
    "We need the {} that was shown {}.",
]
ORDINARY = 1_300  # Characters. Three in four published sessions have fewer of the user's.
TIMES = [f"{day} {time}" for day in ("Monday", "Friday", "yesterday") for time in ("noon", "night")]


def day(seed, arm):
    chance = random.Random(seed)

    def talk(sentences):
        return [
            chance.choice(TALK).format(chance.choice(PARTS), chance.choice(TIMES))
            for _ in range(sentences)
        ]

    pairs = zip(CHANNELS, chance.sample(RULES, 4), chance.sample(PARTS, 4), strict=True)
    rules = {channel: rule.format(part) for channel, rule, part in pairs}
    # Every other day the user says about three times as much as there is room for.
    sentences = 45 if seed % 2 else 5
    opening = talk(sentences)
    opening.insert(chance.randrange(sentences), f"Also, {rules['prompt']}.")
    between = [" ".join(talk(sentences)) for _ in range(5)]
    # The client may still be writing there as it exits.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        box = Sandbox(folder)
        if arm == "harness":
            box.installed()
        said = rules | {"prompt": " ".join(opening)}
        sent = first_request_after_five_compactions(Claude(box), said, between)
    size = "talkative" if seed % 2 else "brief"
    return [(size, "days"), *((size, channel) for channel in CHANNELS if rules[channel] in sent)]


def across_compactions(arm, seeds):
    with ProcessPoolExecutor(2) as pool:
        days = pool.map(day, seeds, [arm] * len(seeds))
        kept = collections.Counter(key for found in days for key in found)
    for size in ("brief", "talkative"):
        shares = ", ".join(f"{channel} {kept[size, channel]}" for channel in CHANNELS)
        print(f"{arm}, {size}: of {kept[size, 'days']} days, {shares}", flush=True)


def next_morning(session, arm):
    """The first request of the session that follows this one."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        box = Sandbox(folder)
        if arm == "harness":
            box.installed()
        claude = Claude(box)
        answers = [say(turn["agent"]) for turn in session["turns"]]
        claude.run(script(*answers), *(turn["user"] for turn in session["turns"]))
        return claude.run(script(), "Good morning.").main[0].text


def at_next_start(arm):
    said = collections.Counter()
    kept = collections.Counter()
    most_quoted = 0
    for session in json.loads(Path(__file__).with_name("instructions_set.json").read_bytes()):
        sent = next_morning(session, arm)
        # The agent's last answer may repeat a rule, and that is not counted.
        lines = [line.removeprefix(">") for line in sent.splitlines() if not line.startswith("|")]
        users = " ".join(" ".join(lines).split())
        typed = sum(len(turn["user"]) for turn in session["turns"])
        size = "ordinary" if typed <= ORDINARY else "long"
        said[size] += len(session["rules"])
        kept[size] += sum(" ".join(rule.split()) in users for rule in session["rules"])
        journal = sent.partition("Memory Harness journal")[2].partition("</system-reminder>")[0]
        quoted = "\n".join(line for line in journal.splitlines() if line.startswith((">", "|")))
        most_quoted = max(most_quoted, len(quoted))
    for size in said:
        print(f"{arm}, {size} sessions: {kept[size]} of {said[size]} rules")
    print(f"{arm}: at most {most_quoted} characters of quotations", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arms", nargs="*", default=("none", "harness"))
    parser.add_argument("--next-start", action="store_true", help="instead of the compactions")
    parser.add_argument("--days", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1_000)
    options = parser.parse_args()
    for arm in options.arms:
        if options.next_start:
            at_next_start(arm)
        else:
            across_compactions(arm, range(options.first_seed, options.first_seed + options.days))
