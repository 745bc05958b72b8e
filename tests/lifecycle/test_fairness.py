"""The stop gate asks only for what is the agent's, and the bundle says what it doubts."""

import subprocess
import time

import pytest

from memory_harness.gates import stop as gate

PLACEHOLDERS = "touch .bashrc .mcp.json .idea && chmod a-w .bashrc .mcp.json .idea"


@pytest.fixture
def other(box):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as client:
        other = box.agent(pid=client.pid)
        other.start()
        other.prompt()
        yield other


@pytest.mark.parametrize(
    ("command", "writes"),
    [
        ("cd src && git log --oneline | head; sed -n 1,5p a.py; find . -name x 2>/dev/null", False),
        ("for f in *.py; do wc -l $f; done; git stash list; memory-harness status", False),
        ("sed -i.bak s/a/b/ a.py", True),
        ("cat a > app.py", True),
        ("cat a > b; mkdir -p build", False),
        ("ls | xargs rm", True),
        ("echo $(make)", True),
        ("sort -uo a a", True),
    ],
)
def test_a_session_whose_commands_only_read_takes_nobodys_change(box, agent, command, writes):
    box.write("app.py", "someone's")
    agent.step("Bash", {"command": command})
    assert bool(agent.stop().context) == writes


@pytest.mark.parametrize("first", [0, 1])
def test_where_commands_did_not_overlap_a_change_goes_to_its_maker(agent, other, first):
    for session, command in ((agent, "touch a.py"), (other, "touch b.py"), (agent, "touch c.py")):
        session.shell(command)
        time.sleep(0.03)
    order = [agent, other][:: 1 - 2 * first]
    refusals = {session: session.stop().context for session in order}
    assert "cover a.py, c.py." in refusals[agent] and "cover b.py." in refusals[other]


def test_what_a_background_command_writes_later_is_still_the_agents(box, agent):
    agent.step("Bash", {"command": "make gen", "run_in_background": True}, "Started")
    agent.read()
    box.write("made.py", "x")
    assert "made.py" in agent.stop().context


def run_tests(box, agent, leaves):
    box.sh(leaves)
    agent.step("Bash", {"command": "cd . && pytest -q | tail"}, "1 passed")


def test_what_a_test_run_leaves_is_no_work_and_is_named_once(box, agent):
    run_tests(box, agent, "mkdir __pycache__; touch __pycache__/a.pyc .coverage report-1.html")
    reply = agent.stop()
    assert reply.context == "" and ".coverage, __pycache__/, report-1.html" in reply.notice
    later = box.agent()
    assert "__pycache__" not in later.start().context
    later.prompt()
    run_tests(box, later, "date +%N | tee .coverage > report-2.html")
    assert later.stop().raw == ""


def test_snapshots_and_tracked_files_that_a_test_run_writes_are_work(box, agent):
    run_tests(box, agent, "touch cart.test.js.snap; echo x >> app.py")
    assert "cover app.py, cart.test.js.snap." in agent.stop().context


def test_a_sandboxs_placeholders_are_in_no_tree(box, agent):
    box.cli("verify", "--", "true")
    agent.shell(PLACEHOLDERS)
    status = box.json("status")
    assert status["dirty"] == [] and status["verification"]["code_changed"] is False
    assert agent.stop().raw == "" and "The tree is clean." in box.cli("boot")


@pytest.mark.slow
@pytest.mark.parametrize("stops_between", [False, True])
def test_the_gate_still_works_in_round_20_of_a_loop(agent, stops_between):
    for _ in range(20):
        agent.write("cart.py")
        assert "does not cover" in agent.stop().context
        agent.handoff()
        assert not stops_between or agent.stop().raw == ""
    agent.write("cart.py")
    assert [bool(agent.stop().context) for _ in range(4)] == [True, True, True, False]


def test_half_obeying_earns_nothing_and_even_obeying_has_a_bound(agent):
    refusals = []
    for _ in range(5):
        agent.write("cart.py")
        refusals.append(bool(agent.stop().context))
        agent.checkpoint()
    assert refusals == [True, True, True, False, False]
    assert not gate.was_obeyed(refusals=1, forgiven=gate.MOST_FORGIVEN, owed=False)


@pytest.mark.parametrize("flags", [["--max-turns", "5"], ["--max-turns=5"], ["-p"]])
def test_a_run_with_a_turn_cap_is_asked_for_nothing_but_other_unattended_runs_are(box, flags):
    with subprocess.Popen(["sh", "-c", "cat; :", *flags], stdin=subprocess.PIPE) as client:
        agent, capped = box.agent(pid=client.pid, CLAUDE_CODE_SESSION_ATTENDED="0"), flags != ["-p"]
        assert ("spend none on a handoff" in agent.start().context) == capped
        agent.prompt()
        asked, reply = agent.write("cart.py", tokens=130_000).context, agent.stop()
    assert (not asked, not reply.context, "turn cap" in reply.notice) == (capped,) * 3
    assert (box.stored("snapshot")[-1]["reason"] == "stop gate released") == capped


def test_a_fresh_clone_is_told_that_the_progress_file_and_the_branch_are_behind(box):
    def work(count):
        box.sh(f"for n in $(seq {count}); do date +%N > app.py; git commit -qam x; done")

    work(9)
    assert "behind" not in box.cli("boot")
    work(3)
    box.sh("git clone -q . ../clone")
    clone = box.folder / "clone"
    bundle = box.cli("boot", cwd=clone)
    assert "PROGRESS.md is 12 commits behind" in bundle and "upstream" not in bundle
    work(15)
    box.sh("git fetch -q", cwd=clone)
    assert "15 commits behind its upstream" in box.cli("boot", cwd=clone)


def test_work_left_in_another_worktree_is_named_until_it_is_dealt_with(box, agent):
    box.sh("git worktree add -q ../tree")
    agent.cwd = box.folder / "tree"
    agent.write("cart.py")
    agent.checkpoint()
    agent.cwd = box.root
    assert "/tree: PROGRESS.md, cart.py" in agent.start("compact").context
    box.sh("git add -A && git commit -qm x", cwd=box.folder / "tree")
    assert "worktree" not in agent.start("compact").context


def test_the_harnesss_own_files_are_not_listed_as_unfinished_work(bare):
    bare.write("AGENTS.md", "Be brief.\n")
    bare.commit()
    bare.cli("install")
    assert "No work is uncommitted." in bare.cli("boot")
    bare.sh("echo 'Be kind.' >> AGENTS.md")
    assert "Uncommitted: AGENTS.md." in bare.cli("boot")
