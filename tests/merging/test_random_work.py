"""Seeded random work and merges lose no entry, double none, and bring no deleted one back."""

import random

import pytest

from memory_harness.merging import by_entry, progress
from tests.support import tiers
from tests.support.random_edits import Fork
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


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("setup", ["default", "per branch", "per branch, squashed", "private"])
def test_no_entry_is_lost(bare, setup, seed):
    box, chance, entries = bare, random.Random(seed), []
    box.cli("install", *(["--private"] if setup == "private" else []))
    if setup.startswith("per branch"):
        box.cli("config", "set", "memory.per_branch", "true")
        box.commit()
        as_on_a_forge(box)
    box.commit()
    box.sh("git branch feature/a; git branch Feature-A")
    for number in range(tiers.size(in_ci=24, elsewhere=8)):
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


def merged_in_process(fork):
    if fork.shape == "progress":
        return progress.of_sides(*fork.texts(), theirs_works=False).with_markers(7)
    return by_entry.merge(*fork.texts()).with_markers(7)


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["progress", "decisions", "list"])
def test_random_edits_of_both_sides_come_out_as_they_were_made(shape, tmp_path):
    forks = (Fork(shape, seed) for seed in range(80))
    outcomes = {fork.check(merged_in_process(fork), tmp_path) for fork in forks}
    assert outcomes == {"git", "by entry", "conflict"}


FILES = {
    "PROGRESS.md": "progress",
    "DECISIONS.md": "decisions",
    ".agent-memory/lessons.md": "list",
    ".agent-memory/preferences.md": "list",
    ".agent-memory/RULES.md": "list",
    ".agent-memory/boot/20-conventions.md": "list",
    ".agent-memory/notes/deep/api.md": "list",
    ".agent-memory/archive/decisions-2026-01.md": "decisions",
}
# Each runs on the branch "mine". In a rebase and a pop, git's "theirs" is the working side.
WAYS = {
    "merge": "git merge --no-edit other",
    "rebase": "git rebase other",
    "cherry-pick": "git cherry-pick other",
    "revert": "git revert --no-edit undone",
    "stash pop": "git reset -q HEAD~; git stash -q; git merge -q other; git stash pop",
}


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_random_edits_of_every_memory_file_come_out_as_made_under_real_git(box, way):
    forks = {name: Fork(shape, f"{way} {name}") for name, shape in FILES.items()}
    commits = [("main", "main", "base"), ("other", "main", "theirs"), ("undone", "other", "base")]
    for branch, start, version in [*commits, ("mine", "main", "ours")]:
        box.sh(f"git checkout -qB {branch} {start}")
        for name, fork in forks.items():
            box.write(name, getattr(fork, version))
        box.commit()
    status = box.sh(f"({WAYS[way]}) > /dev/null; echo $?")
    outcomes = {name: fork.check(box.read(name), box.folder) for name, fork in forks.items()}
    in_conflict = sorted(name for name in outcomes if outcomes[name] == "conflict")
    assert box.sh("git diff --name-only --diff-filter=U").split() == in_conflict
    assert int(status) == (1 if in_conflict else 0)
