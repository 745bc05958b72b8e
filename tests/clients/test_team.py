"""Branches, teammates and borrowed repositories, on the real Claude Code."""

import pytest

from tests.support.claude import bash, script, write
from tests.support.work_day import REFUSAL


def works(claude, clone, name, *first):
    """One session, which builds a feature and ends the turn as the bundle says."""
    commands = (
        f"decide 'Keep {name} in SQLite' --why 'One file' --rejected 'Mongo: a service'",
        f"task add 'Polish {name}'",
        f"handoff --goal 'Ship {name}' --done 'Built {name}' --next 'Test {name}' "
        f"--constraint '{name} in cents' -m 'Add {name}'",
    )
    steps = [*first, write(clone / f"{name}.py"), *(bash(f"memory-harness {c}") for c in commands)]
    run = claude.run(script(*steps), f"Build {name}", cwd=clone)
    assert run.alive and not run.told(REFUSAL)
    return run


@pytest.mark.parametrize("per_branch", [False, True])
def test_two_clones_share_their_memory_through_a_remote(box, claude, per_branch):
    second, forge = box.folder / "second", box.folder / "forge"
    box.cli("config", "set", "memory.per_branch", str(per_branch).lower())
    box.commit()
    box.sh("git clone -q --bare . ../remote; git remote add origin ../remote")
    box.sh("git clone -q ../remote ../second; git clone -q ../remote ../forge")
    box.cli("install", cwd=second)
    assert box.sh("git status --porcelain", cwd=second) == ""

    for clone, name in ((box.root, "cart"), (second, "tax")):
        works(claude, clone, name, bash(f"git checkout -qb {name}"))
        box.sh(f"git push -q origin {name}", cwd=clone)
    if per_branch:
        box.sh("echo '* -merge' > .git/info/attributes; git fetch -q", cwd=forge)
        for name in ("cart", "tax"):
            box.sh(f"git merge -q --squash origin/{name}; git commit -qm {name}", cwd=forge)
        box.sh("git push -q origin main :cart :tax", cwd=forge)
    else:
        box.sh("git push -q origin cart:main")
        run = claude.run(script(bash("git pull -q --rebase origin main")), "Catch up", cwd=second)
        assert not run.told(REFUSAL) and box.json("status", cwd=second)["goal"] == "Ship tax"
        box.sh("git push -q origin tax:main", cwd=second)

    box.sh("git checkout -q main; git pull -q --ff-only origin main; git fetch -qp")
    box.sh("git branch -D cart")
    box.cli("gc")
    box.commit()
    opening = claude.run(script(), "Where are we?").main[0].text
    for words in ("Keep {} in SQLite", "Built {}", "{} in cents", "Polish {}"):
        assert words.format("cart") in opening and words.format("tax") in opening


def test_a_private_project_is_gated_and_commits_code_only(box, claude):
    box.cli("uninstall")
    box.sh("git reset -q --hard HEAD~; git clean -qxffd; git worktree add -q ../side")
    for clone, name in ((box.root, "cart"), (box.folder / "side", "tax")):
        box.cli("install", "--private", cwd=clone)
        works(claude, clone, name)
        assert box.sh("git show --name-only --format=", cwd=clone) == f"{name}.py\n"
        assert box.sh("git status --porcelain", cwd=clone) == ""
    run = claude.run(script(write(box.root / "a.py")), "go")
    assert "Keep tax in SQLite" in run.main[0].text and "Ship cart" in run.main[0].text
    assert run.told(REFUSAL)
