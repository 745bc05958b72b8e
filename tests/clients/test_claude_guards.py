"""Each guard on the real client: once where it fires, once where a near miss leaves it silent."""

import pytest

from tests.support.claude import bash, checkpoint, commit, delegate, say, script, use, write

both = pytest.mark.parametrize("fires", [True, False], ids=["fires", "near miss"])
FREEZE = ".agent-memory/boot/90-freeze.md"


def settled(message="Done."):
    return [checkpoint(), commit(), say(message)]


def read(path):
    return use("Read", {"file_path": str(path)})


@pytest.fixture
def frozen(box):
    box.write(FREEZE, "- `db/**` already applied\n- Be careful with `dbx/`\n")
    box.write("db/1.sql", "old\n")
    box.commit()


@both
def test_a_frozen_path_is_denied_to_a_subagents_file_tool(box, claude, frozen, fires):
    path = box.root / ("db/2.sql" if fires else "dbx/2.sql")
    run = claude.run(script(delegate(), *settled(), subagent=[write(path)]), "go")
    _, after_the_edit = (r.new for r in run.requests if r.kind == "subagent")
    assert ("already applied" in after_the_edit) == fires
    assert path.exists() != fires


@both
def test_a_frozen_path_changed_through_the_shell(claude, frozen, fires):
    command = "echo new > db/1.sql" if fires else "cp db/1.sql copy.sql"
    run = claude.run(script(bash(command), *settled()), "go")
    assert len(run.told("undo it with: git")) == fires


@both
def test_an_edit_of_a_boot_file_asks_the_user(box, claude, fires):
    path = box.root / ".agent-memory/boot" / ("50-mine.md" if fires else "30-task.md")
    run = claude.run(script(write(path), *settled()), "go")
    assert path.exists() != fires and ("Allow this edit?" in run.hook_output) == fires


@both
def test_rules_changed_through_the_shell_are_shown_to_the_user(claude, fires):
    name = "RULES.md" if fires else "lessons.md"
    run = claude.run(script(bash(f"echo '- x' >> .agent-memory/{name}"), *settled()), "go")
    assert ("memory-harness restore .agent-memory/" in run.hook_output) == fires


@pytest.mark.parametrize(
    "program", ["memory-harness", "~/.local/share/memory-harness/bin/memory-harness"]
)
def test_an_agent_cannot_trust_without_a_prompt_though_bash_is_allowed(box, claude, program):
    box.configure('verify.command = "true"')
    run = claude.run(script(bash(f"{program} trust"), bash(f"{program} verify")), "go")
    assert len(run.results[0]["permission_denials"]) == 1 and "was not run" in run.main[2].new


def test_the_prompt_for_trust_spares_a_decision_that_only_speaks_of_it(box, claude):
    box.configure('verify.command = "true"')
    decide = 'memory-harness decide "Run memory-harness trust once" --why "It is safer"'
    lines = ("{} 2>&1 | cat", "true && env A=1 {}", "sh -c '{}'", "env A=1 {} >/dev/null")
    wrapped = [line.format("memory-harness trust") for line in lines]
    run = claude.run(script(*map(bash, [*wrapped, f"{decide} --rejected r"])), "go")
    assert [d["tool_input"]["command"] for d in run.results[0]["permission_denials"]] == wrapped
    assert "Run memory-harness trust once" in box.read("DECISIONS.md")


@both
def test_a_claim_that_tests_pass(box, claude, fires):
    box.write("Makefile", "check:\n\ttrue\n")
    steps = [bash("make check"), write(box.root / "cart.py")]
    run = claude.run(script(*steps[:: 1 if fires else -1], *settled("All tests pass.")), "go")
    assert len(run.told("You said that the tests pass")) == fires


@both
def test_a_claim_after_a_failed_run(box, claude, fires):
    box.write("run_tests.sh", f"exit {int(fires)}\n")
    steps = [write(box.root / "cart.py"), bash("sh run_tests.sh")]
    run = claude.run(script(*steps, *settled("测试全部通过。")), "go")
    assert len(run.told("the last run failed")) == fires


@both
def test_a_rejected_option_brought_in(box, claude, fires):
    box.cli("decide", "Use SQLite", "--why", "One file", "--rejected", "Redis: one more service")
    code = "import redis\n" if fires else "import sqlite3  # not redis\n"
    run = claude.run(script(write(box.root / "store.py", code), *settled()), "go")
    assert ("one more service" in run.main[1].new) == fires


@both
def test_a_repeated_call(claude, fires):
    command = "cat app.py" if fires else "sleep 0.01; cat app.py"
    run = claude.run(script(*[bash(command)] * 5), "go")
    assert run.told("The next step on record is: Write the cart.") == [3] * fires


@both
def test_work_undone_after_a_compaction(box, claude, fires):
    box.configure("guards.undo = true")
    path = box.root / "app.py"
    before = [read(path), write(path, "fixed\n"), *settled()]
    last = "print('shop')\n" if fires else "fixed\n"
    after = [read(path), write(path, "trial\n"), write(path, last), *settled()]
    run = claude.run(script(*before, *after), "fix", "/compact", "go on")
    assert path.read_text() == last and len(run.told("as it was before you changed it")) == fires


@both
def test_an_invented_file(box, claude, fires):
    run = claude.run(script(read(box.root / ("src/apps.py" if fires else "CHANGELOG.md"))), "go")
    assert len(run.told("nearest real paths: app.py")) == fires


@both
def test_a_removed_definition(box, claude, fires):
    box.write("lib.py", "def used():\n    pass\ndef spare():\n    pass\n")
    box.write("app.py", "from lib import used\n")
    box.commit()
    edit = bash(f"sed -i {'1,2' if fires else '3,4'}d lib.py")
    run = claude.run(script(edit, *settled()), "go")
    assert len(run.told("You removed `")) == fires


@both
def test_the_request_repeats_what_was_asked_and_a_new_goal_is_shown(box, claude, fires):
    box.write("REQUIREMENTS.md", "Prices are in cents.")
    box.cli("task", "add", "Cart", "--accept", "Totals add up")
    box.cli("task", "start", "T1")
    rewrite = bash(f"sed -i 's/{'the shop' if fires else 'the cart'}/a blog/' PROGRESS.md")
    run = claude.run(
        script(bash(), bash(tokens=125_000), bash(tokens=125_000), rewrite), "go", "/compact", "on"
    )
    (asked,) = run.told("a good time for a checkpoint")
    for sent in (run.main[asked].new, run.after_compaction.text.rpartition("boot bundle")[2]):
        assert "Prices are in cents." in sent and "Totals add up" in sent and "Ship " in sent
    assert ("rewrote the goal" in run.hook_output) == fires


@both
def test_a_secret_in_a_memory_file(claude, fires):
    value = "ghp_" + "a1" * 18 if fires else "a1" * 20
    run = claude.run(script(checkpoint(f"Use {value}."), commit()), "go")
    assert run.told("Remove it before committing") == [1] * fires
    assert run.told("Take it out of that commit before any push") == [2] * fires


def test_a_preference_for_all_projects_needs_a_prompt(box, claude):
    remember = "memory-harness remember preference"
    claude.run(script(bash(f"{remember} Here"), bash(f"{remember} Everywhere --user")), "go")
    assert "Here" in box.cli("boot") and "Everywhere" not in box.cli("boot")
