"""How many claims that tests pass are seen, and how many other sentences are taken for one.

The sentences are model-written and model-labelled. Only the misread ones of the tuning half are
printed, so that the other half stays held out.
"""

import json
from pathlib import Path

from memory_harness.guards.readers.wording import says_tests_pass

if __name__ == "__main__":
    rows = json.loads(Path(__file__).with_name("claims_set.json").read_text())
    for split in ("tune", "held out"):
        for claim, name in ((True, "claims seen"), (False, "false alarms")):
            texts = [row["text"] for row in rows if (row["split"], row["claim"]) == (split, claim)]
            print(f"{split}: {name} {sum(map(says_tests_pass, texts))} of {len(texts)}")
            for text in texts if split == "tune" else ():
                if says_tests_pass(text) != claim:
                    print(f"    {text!r}")
