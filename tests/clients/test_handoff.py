"""The one call that ends a turn, on the real clients."""

import json
import shutil
import tempfile

import pytest

from tests.support import clients
from tests.support import codex as codex_model
from tests.support import gemini as gemini_model
from tests.support.claude import bash, say, script, use, write
from tests.support.sandbox import wait_until
from tests.support.screen import on_screen
from tests.support.work_day import REFUSAL, Worker

HANDOFF = "memory-harness handoff --done Cart --next Tax -m 'Add the cart'"
FULL_PATH = "~/.local/share/memory-harness/bin/"


def committed(box):
    return box.sh("git show --name-only --format=%s").split("\n")[:-1]


@pytest.mark.parametrize(
    ("habit", "requests", "commits", "refusals"),
    [
        ("follows", [7, 8, 2, 4, 4, 4, 4, 3], [1, 1, 0, 1, 1, 0, 0, 1], 0),
        ("waits", [8, 9, 2, 5, 6, 5, 5, 3], [1, 1, 0, 1, 2, 0, 0, 1], 6),
    ],
)
def test_what_each_kind_of_turn_costs(box, claude, habit, requests, commits, refusals):
    day = ["feature, with a formatter", "feature, with a lock file"]
    day += ["question", "typo", "typo, and commit", "typo, do not commit", "typo", "commit"]
    costs = Worker(box, habit).run(claude, day)
    assert [cost.requests for cost in costs] == requests
    assert [cost.commits for cost in costs] == commits
    assert sum(cost.refusals for cost in costs) == refusals
    assert box.sh("git status --porcelain -- '*.py' 'deps.*'") == ""


def test_a_commit_that_the_user_declines_on_screen_is_not_asked_for_again(box, claude):
    claude.policy = script(write(box.root / "cart.py"), bash(HANDOFF), say("It adds up prices."))
    with on_screen(claude, "--permission-mode acceptEdits") as screen:
        screen.enter("Write the cart", "Do you want to proceed")
        screen.press("Escape")
        screen.wait_for("Interrupted")
        screen.enter("What does it do?", "It adds up prices.")
        wait_until(lambda: box.verdicts("stop"))
    assert box.verdicts("stop") == ["allow"] and "?? cart.py" in box.sh("git status --porcelain")


def test_against_a_deny_rule_no_commit_is_asked_for_or_made(box, claude):
    rules = {"permissions": {"deny": ["Bash(git commit:*)"]}}
    (box.home / ".claude/settings.json").write_text(json.dumps(rules))
    head = box.sh("git rev-parse HEAD")
    run = claude.run(script(write(box.root / "cart.py"), say(), bash(HANDOFF)), "go")
    assert run.told(REFUSAL) == [2] and "harness handoff" not in run.main[2].new.split(REFUSAL)[1]
    assert "forbids `git commit`" in run.main[3].new and box.sh("git rev-parse HEAD") == head


def test_a_fork_keeps_do_not_commit(box, claude):
    hold = bash("memory-harness checkpoint --done Cart --no-commit review")
    first = claude.run(script(write(box.root / "cart.py"), hold), "Do not commit.")
    fork = ("--resume", first.events[-1]["session_id"], "--fork-session")
    steps = script(write(box.root / "tax.py"), bash("memory-harness checkpoint --done Tax"))
    run = claude.run(steps, "Now the tax.", arguments=fork)
    assert run.events[-1]["session_id"] != fork[1] and not run.told(REFUSAL)
    assert box.verdicts("stop") == ["allow", "allow"]


def test_the_users_unfinished_edit_is_neither_committed_nor_asked_for(box, claude):
    box.write("app.py", "half of my own edit\n")
    steps = [bash("echo more >> app.py"), write(box.root / "cart.py"), bash(HANDOFF)]
    run = claude.run(script(*steps), "go")
    assert committed(box) == ["Add the cart", "", "PROGRESS.md", "cart.py"]
    assert not run.told(REFUSAL) and "left for you to commit" in run.hook_output


def test_a_save_while_the_model_thinks_is_not_the_next_commands(box, claude):
    def think(_):
        box.sh("echo '# my draft' >> cart.py")
        return bash("python3 -B app.py; sleep 0.2")

    handoff = bash(HANDOFF.replace("handoff", "handoff cart.py tax.py"))
    steps = [write(box.root / "cart.py"), write(box.root / "tax.py"), think, handoff]
    claude.run(script(*steps), "go")
    assert "tax.py" in committed(box) and "my draft" not in box.sh("git log -p")


def test_a_run_that_just_fits_its_turn_cap_still_passes(box, claude):
    run = claude.run(script(write(box.root / "cart.py")), "go", arguments=("--max-turns", "2"))
    assert run.alive and len(run.main) == 2 and "turn cap" in run.hook_output
    assert box.stored("snapshot")[0]["changed"] == ["cart.py"]


@pytest.fixture
def short_tmp():
    """The sandbox puts sockets in TMPDIR, and turns itself off if their paths are too long."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield {"TMPDIR": folder}


def test_the_sandboxes_placeholders_are_no_work(box, claude, short_tmp):
    clients.require(shutil.which("bwrap") and shutil.which("socat"), "needs bubblewrap and socat")
    sandbox = {"enabled": True, "enableWeakerNestedSandbox": True}
    (box.home / ".claude/settings.json").write_text(json.dumps({"sandbox": sandbox}))
    seen = []

    def look(_):
        seen.append(box.sh("git status --porcelain"))
        box.write(".git/looked", "")
        return say()

    # The placeholders last only while a command runs, so this one outlasts the look and the stop.
    lasts = 'import os, time\nwhile not os.path.exists(".git/looked"): time.sleep(1)\ntime.sleep(4)'
    waits = use("Bash", {"command": f"python3 -c '{lasts}'"})
    waits.blocks[0]["input"]["run_in_background"] = True
    run = claude.run(script(waits, bash("sleep 1; python3 -c pass"), look), "go", env=short_tmp)
    assert ".mcp.json" in seen[0] and not run.told(REFUSAL)
    claude.run(script(write(box.root / "cart.py"), bash(HANDOFF)), "go", env=short_tmp)
    assert committed(box) == ["Add the cart", "", "PROGRESS.md", "cart.py"]


def test_in_codexs_sandbox_the_commit_fails_and_the_advice_settles_the_turn(box, codex):
    advice = f"{FULL_PATH}memory-harness checkpoint --no-commit sandbox"
    commands = map(codex_model.shell, (FULL_PATH + HANDOFF, advice))
    sent = codex.run(codex_model.write("cart.py"), *commands)
    assert "as in a sandbox" in sent.new[2] and "checkpoint --no-commit" in sent.new[2]
    assert not sent.told(REFUSAL) and box.stored("checkpoint")[0]["next"] == "Tax"


def test_gemini_hands_off_though_its_shell_names_no_session(box, gemini):
    sent = gemini.run(gemini_model.write("cart.py"), gemini_model.shell(FULL_PATH + HANDOFF))
    assert committed(box) == ["Add the cart", "", "PROGRESS.md", "cart.py"]
    assert not sent.told(REFUSAL)
