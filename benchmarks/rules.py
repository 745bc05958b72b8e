"""How many command lines that break a rule meet its trigger, and how many near misses do.

The lines are model-written and model-labelled. Only the misjudged ones of the tuning half are
printed, so that the other half stays held out. While tuning, pass `tuning` to run that half alone.
"""

import json
import sys
from pathlib import Path

from memory_harness.calls import matching, shell


def meets(row):
    return bool(matching.Line(shell.commands(row["line"])).matching(row["trigger"]))


def report(half):
    rows = json.loads(Path(__file__).with_name(f"rules_{half}.json").read_text())
    for breach, name in ((True, "breaches met"), (False, "near misses met")):
        labelled = [row for row in rows if row["breach"] == breach]
        print(f"{half}: {name} {sum(map(meets, labelled))} of {len(labelled)}")
        for row in labelled if half == "tuning" else ():
            if meets(row) != breach:
                print(f"    {row['trigger']!r}: {row['line']!r}")
    met = [row for row in rows if meets(row)]
    cued = sum(matching.cue(row["trigger"]) in json.dumps(row["line"]) for row in met)
    print(f"{half}: the cue is in {cued} of the {len(met)} lines that meet their trigger")


if __name__ == "__main__":
    for half in sys.argv[1:] or ("tuning", "held_out"):
        report(half)
