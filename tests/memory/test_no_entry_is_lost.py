"""Whatever commands rewrite the memory files, in whatever order, every entry is still in one."""

import random
import re

import pytest

from memory_harness.memory.decisions import lookup
from memory_harness.project import inventory

TITLES = ("Caching", "Caching", "Use one queue", "缓存")
DATES = ("2020-01-02", "2020-01-02", "2020-01-09", "2020-02-01")
RECENT = "".join(f"## D-{n}: Choice {n} (2021-01-01)\n- Why: w\n" for n in range(20))


def stored(box):
    paths = [*box.root.glob("*.md"), *(box.root / ".agent-memory").rglob("*.*")]
    return "\n".join(p.read_text() for p in paths if p.is_file() and "state" not in p.parts)


class Writer:
    """Writes entries that repeat each other's titles, dates and ids, each with a word its own."""

    def __init__(self, box, seed):
        self.box, self.random, self.words = box, random.Random(seed), []

    def word(self):
        self.words.append(f"mark{len(self.words)}x")
        return self.words[-1]

    def by_hand(self):
        title, date = self.random.choice(TITLES), self.random.choice(DATES)
        shape = self.random.choice(
            [
                "## {date}\n\n### {title}\n- Why: {word}\n",
                "## {title} ({date})\n{word}\n",
                "## D-77: {title} ({date})\n- Why: w\n<!-- {word} -->\n- Rejected: r\n",
                "## {title} ({date})\n- Why: w\n\n> Digest: {word}\n",
                "## {date}\n- {title}\n  - Why: {word}\n",
                "## {date}\n- {title} <!-- {word} -->\n",
                "## Log\n| Date | Decision | Why |\n|---|---|---|\n| {date} | {title} | {word} |\n",
                "## Log\n| Date | Decision |\n|---|---|\n| {date} | {title} | {word} |\n",
                "## Log\n| Date | Decision |\n|---|---|\n| {date} | {title} <!-- {word} --> |\n",
            ]
        )
        entry = shape.format(title=title, date=date, word=self.word())
        self.box.write("DECISIONS.md", f"{self.box.read('DECISIONS.md')}\n{entry}")

    def decide(self):
        ids = [decision.id for decision in lookup.all_decisions(self.box.project)]
        old = self.random.choice(ids)
        replaces = ["--supersedes", old] if ids.count(old) == 1 else []
        reasons = ("--why", self.word(), "--rejected", self.word())
        self.box.cli("decide", self.random.choice(TITLES), *reasons, *replaces)

    def remember(self):
        self.box.cli("remember", self.random.choice(["lesson", "preference"]), self.word())

    def task(self):
        added = self.box.cli("task", "add", self.word(), "--accept", self.word()).split()[1]
        self.box.cli("task", self.random.choice(["start", "done"]), added)

    def edit_task(self):
        added = self.box.cli("task", "add", f"Task {len(self.words)}", "--accept", self.word())
        self.box.cli("task", "edit", added.split()[1], "--title", self.word())
        self.box.cli("task", "edit", added.split()[1], "--also-accept", self.word())

    def remove_task(self):
        added = self.box.cli("task", "add", "Passing", "--accept", "None")
        self.box.cli("task", "remove", added.split()[1])

    def freeze(self):
        self.box.cli("freeze", self.word(), "--why", self.word())

    def configure(self):
        name = ".agent-memory/config.toml"
        self.box.cli("config", "set", "gauge.percent", str(self.random.randint(10, 95)))
        self.box.write(name, f"{self.box.read(name).rstrip()} # {self.word()}\n")
        self.box.cli("config", "unset", "gauge.percent")

    def checkpoint(self):
        kind = self.random.choice(["--done", "--blocker"])
        self.box.cli("checkpoint", kind, self.word(), "--next", str(self.random.random()))

    def upkeep(self):
        self.box.cli(self.random.choice(["gc", "gc", "gc", "init"]))


@pytest.mark.parametrize("seed", range(8))
def test_no_command_that_rewrites_a_memory_file_loses_an_entry(box, seed):
    box.write("DECISIONS.md", f"# Decisions\n\n{RECENT}")
    writer = Writer(box, seed)
    actions = [writer.by_hand] * 8 + [writer.upkeep] * 3
    actions += [writer.decide, writer.remember, writer.task, writer.checkpoint]
    actions += [writer.edit_task, writer.remove_task, writer.freeze, writer.configure]
    for action in [*writer.random.choices(actions, k=50), lambda: box.cli("gc")]:
        action()
        assert set(re.findall(r"mark\d+x", stored(box))) == set(writer.words)
    assert inventory.archived_decisions(box.project.locations)


@pytest.mark.parametrize("second_date", ["2020-01-02", "2020-01-09"])
def test_two_decisions_with_one_title_are_both_archived_and_both_in_force(box, second_date):
    entry = "## {}\n### Caching\n- Why: {}\n"
    both = entry.format("2020-01-02", "speed") + entry.format(second_date, "cost")
    box.write("DECISIONS.md", f"# Decisions\n{both}{RECENT}")
    assert "Moved 2" in box.cli("gc")
    found = [d for d in lookup.all_decisions(box.project) if d.title == "Caching"]
    assert [(d.field("why"), "archive" in d.path) for d in found] == [
        ("speed", True),
        ("cost", True),
    ]
    assert "Run `memory-harness gc`" not in box.cli("doctor")
