"""Recall quality on the model-labelled set, by keyword and with each MODEL given."""

import argparse
import json
import os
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


def stocked(folder, language):
    """A project that holds one language's memories, and the id of the memory at each place."""
    box, places = Sandbox(folder), {}
    box.cli("init")
    for memory in (m for m in DATA["memories"] if m["lang"] == language):
        if memory["kind"] == "decision":
            box.cli(
                "decide", memory["title"], "--why", memory["why"], "--rejected", memory["rejected"]
            )
        else:
            assert "Remembered" in box.cli("remember", memory["kind"], memory["text"])
        name = FILES[memory["kind"]]
        lines = box.read(name).splitlines()
        start = "## " if memory["kind"] == "decision" else "- "
        places[name, max(n for n, line in enumerate(lines, 1) if line.startswith(start))] = memory[
            "id"
        ]
    return box, places


def recall_at_5(box, places, queries):
    asked = "".join(" ".join(query["text"].split()) + "\n" for query in queries)
    lines = box.cli("recall", "-", "--json", stdin=asked, **HUB_ENV).splitlines()
    shares = []
    for query, line in zip(queries, (line for line in lines if line.startswith("[")), strict=True):
        found = {places.get((hit["path"], hit["line"])) for hit in json.loads(line)}
        shares.append(len(found & set(query["relevant"])) / len(query["relevant"]))
    assert all(line.startswith("[") for line in lines), lines[0]
    return sum(shares) / len(shares)


def offered(box, places, query):
    with mock.patch.dict(os.environ, box.env, clear=True):
        return [places.get((h.path, h.line)) for h in offer.matches(box.project, query["text"])[:5]]


def measure(language, split, models):
    with tempfile.TemporaryDirectory() as folder:
        box, places = stocked(folder, language)
        chosen = [q for q in DATA["queries"] if (q["lang"], q["split"]) == (language, split)]
        styles = {
            s: [q for q in chosen if q["style"] == s] for s in ("direct", "paraphrase", "none")
        }
        needless = sum(bool(offered(box, places, query)) for query in styles.pop("none"))
        print(f"{language}: needless injections {needless} of {len(chosen) // 2}")
        for style, queries in styles.items():
            offers = [(set(offered(box, places, q)), set(q["relevant"])) for q in queries]
            right = sum(bool(got & wanted) for got, wanted in offers)
            wrong = sum(bool(got) and not got & wanted for got, wanted in offers)
            print(f"{language}: {style}: of {len(queries)}, {right} were served, {wrong} misserved")
        for model in ["", *models]:
            settings = f'recall.semantic = true\nrecall.model = "{model}"' if model else ""
            box.write(".agent-memory/config.toml", settings)
            scores = {style: round(recall_at_5(box, places, qs), 3) for style, qs in styles.items()}
            print(f"{language}: recall@5, {model or 'keyword'}: {scores}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["held", "tune"], default="held")
    parser.add_argument("models", nargs="*")
    options = parser.parse_args()
    for language in ("en", "zh"):
        measure(language, options.split, options.models)
