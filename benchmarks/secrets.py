"""How many forms of secret are masked, and how many files of ordinary source are flagged.

The forms are model-written and model-labelled. Those at odd places in the set are held out, and
nothing of them is printed but totals.
"""

import argparse
import hashlib
import json
import os
import random
import re
import string
import time
import uuid
from pathlib import Path

from memory_harness.text import redact

FILLINGS = 10
LARGEST_FILE = 5_000_000
ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "hex": "0123456789abcdef",
    "upper": string.ascii_uppercase + string.digits,
    "lower": string.ascii_lowercase + string.digits,
    "digits": string.digits,
    "base64": ALNUM + "+/",
    "urlsafe": ALNUM + "-_",
    "strong": ALNUM + "!#%*^-_",
}
WORDS = "Autumn Falcon Harbour Maple Orange Pepper Rocket Summer Tiger Walnut".split()


def filled(template, chance):
    def fill(slot):
        kind, length = slot.groups()
        if kind == "uuid":
            return str(uuid.UUID(int=chance.getrandbits(128), version=4))
        if kind == "human":
            return f"{chance.choice(WORDS)}{chance.randrange(10, 10_000)}{chance.choice('!#$%*@')}"
        return "".join(chance.choices(ALPHABETS[kind], k=int(length)))

    return re.sub(rf"<<({'|'.join(ALPHABETS)}|uuid|human)(?::(\d+))?>>", fill, template)


def cases(form):
    """The form's text with each seeded value, and the parts that must not be left."""
    for seed in range(FILLINGS):
        chance = random.Random(f"{form['name']} {seed}")
        parts = re.split(r"(<<[a-z0-9:]+>>)", form["value"])
        made = [filled(part, chance) for part in parts]
        text = filled(form["text"], chance).replace("<<S>>", "".join(made))
        random_parts = [part for part in made[1::2] if len(part) >= 6]
        yield text, random_parts or ["".join(made)]


def is_hidden(parts, masked):
    """No eight characters in a row are left of any part."""
    runs = (part[at : at + 8] for part in parts for at in range(max(len(part) - 7, 1)))
    return not any(run in masked for run in runs)


def measure_forms(forms, show):
    hidden = 0
    always = 0
    for form in forms:
        results = [(redact.redact(text), parts) for text, parts in cases(form)]
        missed = [masked for masked, parts in results if not is_hidden(parts, masked)]
        hidden += FILLINGS - len(missed)
        always += not missed
        if missed and show:
            print(f"    {form['name']}, {len(missed)} of {FILLINGS}: {missed[0][:300]!r}")
    total = FILLINGS * len(forms)
    print(f"Values masked: {hidden} of {total} ({hidden / total:.1%})")
    print(f"Forms masked with every value: {always} of {len(forms)} ({always / len(forms):.1%})")


def measure_harmless(entries, show):
    flagged = 0
    for entry in entries:
        text = filled(entry["text"], random.Random(entry["name"]))
        if redact.secret_lines(text, entry["path"]):
            flagged += 1
            if show:
                print(f"    {entry['name']}, {entry['path']}: {text[:300]!r}")
    print(f"Harmless texts flagged: {flagged} of {len(entries)}")


def package_of(path):
    """The innermost package, so that a bundled copy of one counts as that one."""
    inner = re.split(r"(?:^|/)(?:node_modules|_vendor)/", path)[-1].split("/")
    if inner[0].startswith("@"):
        return "/".join(inner[:2])
    return re.split(r"-\d|\.", inner[0])[0].lower()


def files_under(roots):
    for root in roots:
        for folder, folders, names in os.walk(root):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            for name in sorted(names):
                file = Path(folder, name)
                yield file, str(file.relative_to(root))


def source_files(roots, tuned_on):
    """The path and text of each distinct text file, less the packages that were tuned on."""
    left_out = {package_of(path) for _, path in files_under(tuned_on)}
    seen = set()
    for file, path in files_under(roots):
        if package_of(path) in left_out or file.is_symlink():
            continue
        if not 0 < file.stat().st_size <= LARGEST_FILE:
            continue
        data = file.read_bytes()
        digest = hashlib.sha256(data).digest()
        if b"\0" not in data and digest not in seen:
            seen.add(digest)
            yield path, data.decode("utf-8", "replace")


def measure_source(roots, tuned_on):
    files = 0
    size = 0
    flagged = 0
    started = time.process_time()
    for path, text in source_files(roots, tuned_on):
        files += 1
        size += len(text)
        if numbers := redact.secret_lines(text, path):
            flagged += 1
            print(f"    {path}:{numbers[0]}")
    print(f"Files flagged: {flagged} of {files} ({1000 * flagged / max(files, 1):.2f} in 1,000)")
    print(f"Read {size / 1e6:.0f} MB in {time.process_time() - started:.0f} s")


def measure_set(held_out):
    whole = json.loads(Path(__file__).with_name("secrets_set.json").read_text())
    half = slice(1 if held_out else 0, None, 2)
    measure_forms(whole["secrets"][half], show=not held_out)
    measure_harmless(whole["harmless"][half], show=not held_out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="Measure the held-out forms.")
    parser.add_argument("--source", nargs="+", help="Measure these folders of packages instead.")
    parser.add_argument("--tuned-on", nargs="+", default=[], help="Leave out packages in these.")
    options = parser.parse_args()
    if options.source:
        measure_source(options.source, options.tuned_on)
    else:
        measure_set(options.held_out)
