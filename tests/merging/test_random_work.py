"""Seeded random work and merges over three branches lose no entry, in any set-up."""

import random

import pytest

from tests.support.sandbox import as_on_a_forge

BRANCHES = ("main", "feature/a", "Feature-A")
WRITERS = {
    "item": ("checkpoint", "--done"),
    "rule": ("checkpoint", "--constraint"),
    "choice": ("decide", "--why", "w", "--rejected", "r"),
    "lesson": ("remember", "lesson"),
    "task": ("task", "add"),
}


def write(box, chance, name, number):
    entry = f"{(kind := chance.choice([*WRITERS]))}{number:03}"
    box.cli(*WRITERS[kind], entry)
    box.cli("checkpoint", "--goal", f"goal of {name}", "--next", f"step {number}")
    box.write(f"{number}.py", "")
    box.commit()
    return entry


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("setup", ["default", "per branch", "per branch, squashed", "private"])
def test_no_entry_is_lost(bare, setup, seed):
    box, chance, entries = bare, random.Random(seed), []
    box.cli("install", *["--private"] * (setup == "private"))
    if setup.startswith("per branch"):
        box.cli("config", "set", "memory.per_branch", "true")
        box.commit()
        as_on_a_forge(box)
    box.commit()
    box.sh("git branch feature/a; git branch Feature-A")
    for number in range(24):
        here, there = chance.sample(BRANCHES, 2)
        box.sh(f"git checkout -q {here}")
        entries.append(write(box, chance, here, number))
        way = chance.choice(["", "", "merge", "merge", "land"])
        if "squashed" in setup:
            # As on a forge: a branch catches up with main, and is cut anew once it has landed.
            if way and here != "main":
                box.sh("git merge -q --no-edit main")
            if way == "land" and here != "main":
                box.sh(f"git checkout -q main; git merge -q --squash {here}; git commit -qm s")
                box.sh(f"git branch -f {here}")
        elif way == "merge":
            box.sh(f"git merge -q --no-edit {there}")
            assert box.json("status")["goal"] == f"goal of {here}"
        elif way == "land" and setup == "default":
            box.sh(f"git rebase -q {there}")
            assert box.json("status")["goal"] == f"goal of {here}"
    box.sh("git checkout -q main")
    for name in BRANCHES[1:]:
        box.sh(f"git merge -q --no-edit {name}; git branch -d {name}")
    box.cli("gc")
    titles = [e["title"] for kind in (["decisions"], ["task", "list"]) for e in box.json(*kind)]
    assert sorted(titles) == sorted(e for e in entries if e.startswith(("choice", "task")))
    bundle = box.cli("boot")
    standing = ("lesson",) if setup == "private" else ("lesson", "rule")
    assert [e for e in entries if e.startswith(standing) and e not in bundle] == []
    assert [e for e in entries if e not in box.cli("recall", e).partition("\n")[2]] == []
