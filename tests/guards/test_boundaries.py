import pytest

from memory_harness.memory.freeze import FreezeList

FREEZE = ".agent-memory/boot/90-freeze.md"


@pytest.mark.parametrize(
    ("item", "path", "frozen"),
    [
        ("- `db`", "db/a/b.sql", True),
        ("- `db/`", "dbx/a", False),
        ("* `./db/**` why", "db/a/b.sql", True),
        ("1. `/db/*.sql`", "db/a.sql", True),
        ("- `db/*.sql`", "db/a/b.sql", False),
        ("- `db/**/*.sql`", "db/b.sql", True),
        ("- `*.lock`", "web/yarn.lock", True),
        ("- `app.py`", "web/app.py", False),
        ("- [ ] **`app/[id]/*.ts`**", "app/[id]/page.ts", True),
        ("- `a.py`, `b.py`: both", "b.py", True),
        ("- `a.py` since `b.py` needs it", "b.py", False),
        ("- Data\n  - `数据/我的 表.csv`", "数据/我的 表.csv", True),
        ("- `db\\old`", "db/old/x", True),
        ("- Never touch `db/`", "db/a", False),
        ("`db/` is prose", "db/a", False),
        ("<!--\n- `db/`\n-->", "db/a", False),
    ],
)
def test_which_items_freeze_which_paths(bare, item, path, frozen):
    bare.write(FREEZE, item)
    assert bool(FreezeList(bare.project).item_for(path)) == frozen


def test_a_frozen_path_is_denied_however_spelled_and_without_limit(box, agent):
    box.write(FREEZE, "- `db/` applied\n- `alias`\n")
    box.sh('mkdir db sub && ln -s db link && ln -s app.py alias && ln -s "$PWD" ../outside')
    agent.cwd = box.root / "sub"
    paths = ["../db/a", "x/../../db/a", "../link/a", str(box.folder / "outside/db/a"), "../app.py"]
    for path in paths * 5:
        assert agent.fire("pre-tool", **agent.call("Edit", {"file_path": path})).decision == "deny"
    box.sh("rm -r .agent-memory/state && touch .agent-memory/state")
    assert "applied" in agent.write("../db/a").reason


@pytest.mark.parametrize("change", ["sed -i s,old,new,", "rm"])
def test_the_way_to_undo_a_shell_change_works_even_after_a_commit(box, agent, change):
    box.write(FREEZE, "- `db/`")
    box.write("db/it's $(x).sql", "old")
    box.commit()
    agent.stop()
    agent.prompt()
    agent.shell(f"{change} db/it* && git commit -qam oops")
    refusal = agent.stop().context
    assert "commit them" not in refusal
    assert "not put back" in agent.stop().notice
    box.sh(refusal.partition("undo it with: ")[2].partition("\n")[0])
    assert box.read("db/it's $(x).sql") == "old"


def test_an_ignored_frozen_file_is_watched_too(box, agent):
    box.write(FREEZE, "- `.env*`")
    box.sh("echo .env > .gitignore && echo a > .env")
    agent.prompt()
    agent.shell("echo b > .env")
    assert ".env changed during this turn" in agent.stop().context


def test_an_approved_edit_is_not_reported_but_a_shell_change_is_and_can_be_restored(box, agent):
    path, rules = ".agent-memory/RULES.md", box.read(".agent-memory/RULES.md")
    assert agent.write(".agent-memory/boot/50-style.md", "Tabs.").decision == "ask"
    assert agent.stop().notice == ""
    agent.shell(
        f"echo anything goes > {path}; echo 'guards.protected = false' > .agent-memory/config.toml"
    )
    assert agent.stop().notice.count("memory-harness restore") == 2
    assert "restore" not in agent.stop().notice
    box.cli("restore", path)
    assert box.read(path) == rules


def test_a_switch_silences_its_guard(box, agent):
    box.write(FREEZE, "- `app.py`")
    box.configure("[guards]", "frozen = false", "protected = false", "loops = false")
    assert agent.write("app.py").raw == agent.write(FREEZE).raw == ""
    assert [agent.shell("ls").raw for _ in range(3)] == [""] * 3


def test_the_way_to_undo_destroys_nothing_and_a_file_put_back_is_not_reported(box, agent):
    box.write(FREEZE, "- `db/`")
    box.commit()
    agent.prompt()
    agent.shell("mkdir db && echo maybe the users > db/2.sql")
    agent.shell(agent.stop().context.partition("undo it with: ")[2].partition("\n")[0])
    agent.checkpoint()
    agent.commit()
    assert agent.stop().raw == "" and "maybe the users" in box.sh(
        "git stash show -p --include-untracked"
    )


def test_a_branch_that_lacks_a_frozen_file_is_no_change_to_it(box, agent):
    box.write(FREEZE, "- `app.py`")
    box.commit()
    box.sh("git checkout -qb other && git rm -q app.py && git commit -qm x && git checkout -q -")
    agent.prompt()
    agent.shell("git checkout -q other")
    assert agent.stop().raw == ""
