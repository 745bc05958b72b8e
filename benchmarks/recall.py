"""Recall quality on the model-labelled set, by keyword and with each MODEL given."""

import argparse
import gettext
import json
import os
import random
import re
import tempfile
from pathlib import Path
from unittest import mock

from memory_harness.recall import offer
from tests.support.clients import HUB_ENV
from tests.support.sandbox import Sandbox

DATA = json.loads(Path(__file__).with_name("recall_set.json").read_text())
FILES = {
    "decision": "DECISIONS.md",
    "lesson": ".agent-memory/lessons.md",
    "preference": ".agent-memory/preferences.md",
}
CROWDED = 1_000


def crowd(catalogues, language):
    """Programs' messages as lessons: generated filler would have too few words to mislead."""
    pairs = set()
    for path in catalogues:
        with open(path, "rb") as file:
            pairs.update(gettext.GNUTranslations(file)._catalog.items())
    long = sorted(p for p in pairs if isinstance(p[0], str) and 12 <= len(p[0].split()) <= 40)
    random.Random(0).shuffle(long)
    texts = (" ".join(re.sub(r"%\S+|[<`]", "", p[language == "zh"]).split()) for p in long)
    return [{"id": None, "kind": "lesson", "text": text} for text in dict.fromkeys(texts)]


def written(memory, number, with_keywords):
    """The lines that `decide` or `remember` would add."""
    keywords = ", ".join(memory.get("keywords", []) * with_keywords)
    if memory["kind"] != "decision":
        return [
            f"- 2026-01-05: {memory['text']}" + (f" (keywords: {keywords})" if keywords else "")
        ]
    return [
        f"## D-a{number:05}: {memory['title']} (2026-01-05)",
        f"- Why: {memory['why']}",
        f"- Rejected: {memory['rejected']}",
        *([f"- Keywords: {keywords}"] if keywords else []),
        f"<!-- end D-a{number:05} -->",
        "",
    ]


def stocked(folder, language, with_keywords, catalogues):
    """A project that holds one language's memories, and the id of the memory at each place."""
    memories = [m for m in DATA["memories"] if m["lang"] == language]
    if catalogues:
        memories = (memories + crowd(catalogues, language))[:CROWDED]
        assert len(memories) == CROWDED, "These catalogues have too few long messages."
    box, places = Sandbox(folder), {}
    box.cli("init")
    for kind, name in FILES.items():
        lines = [f"# {kind.capitalize()}s", ""]
        for number, memory in enumerate(m for m in memories if m["kind"] == kind):
            places[name, len(lines) + 1] = memory["id"]
            lines += written(memory, number, with_keywords)
        box.write(name, "\n".join(lines) + "\n")
    return box, places


def recall_at_5(box, places, queries):
    asked = "".join(" ".join(query["text"].split()) + "\n" for query in queries)
    lines = box.cli("recall", "-", "--json", stdin=asked, **HUB_ENV).splitlines()
    shares = []
    for query, line in zip(queries, (line for line in lines if line.startswith("[")), strict=True):
        found = {places.get((hit["path"], hit["line"])) for hit in json.loads(line)}
        shares.append(len(found & set(query["relevant"])) / len(query["relevant"]))
    assert all(line.startswith("[") or "query's script" in line for line in lines), lines[0]
    return sum(shares) / len(shares)


def offered(box, places, query):
    with mock.patch.dict(os.environ, box.env, clear=True):
        return [places.get((h.path, h.line)) for h in offer.matches(box.project, query["text"])[:5]]


def measure(language, options):
    with tempfile.TemporaryDirectory() as folder:
        box, places = stocked(folder, language, options.keywords, options.crowd)
        wanted = (language, options.split)
        chosen = [q for q in DATA["queries"] if (q["lang"], q["split"]) == wanted]
        styles = {
            s: [q for q in chosen if q["style"] == s] for s in ("direct", "paraphrase", "none")
        }
        needless = sum(bool(offered(box, places, query)) for query in styles.pop("none"))
        print(f"{language}: needless offers {needless} of {len(chosen) // 2}")
        for style, queries in styles.items():
            offers = [(set(offered(box, places, q)), set(q["relevant"])) for q in queries]
            right = sum(bool(got & wanted) for got, wanted in offers)
            wrong = sum(bool(got) and not got & wanted for got, wanted in offers)
            print(f"{language}: {style}: of {len(queries)}, {right} were served, {wrong} misserved")
        for model in ["", *options.models]:
            settings = f'recall.semantic = true\nrecall.model = "{model}"' if model else ""
            box.write(".agent-memory/config.toml", settings)
            scores = {style: round(recall_at_5(box, places, qs), 3) for style, qs in styles.items()}
            print(f"{language}: recall@5, {model or 'keyword'}: {scores}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["held", "tune"], default="held")
    parser.add_argument("--keywords", action="store_true", help="store each memory's keywords")
    parser.add_argument(
        "--crowd",
        nargs="+",
        metavar="MO",
        help=f"fill the memory to {CROWDED:,} entries from these Chinese gettext catalogues",
    )
    parser.add_argument("models", nargs="*")
    options = parser.parse_args()
    for language in ("en", "zh"):
        measure(language, options)
