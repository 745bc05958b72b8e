"""One call ends an editing turn, and commits only what is the agent's."""

import time

import pytest

from tests.support.sandbox import progress


def committed(box, revision="HEAD"):
    return box.sh(
        f"git -c core.quotePath=off show --name-only --no-renames --format= {revision}"
    ).splitlines()


def commits(box):
    return int(box.sh("git rev-list --count HEAD"))


def next_turn(agent, words="Do more."):
    assert agent.stop().context == ""
    agent.prompt(words)


def git_hook(box, script):
    box.write(".git/hooks/pre-commit", f"#!/bin/sh\n{script}\n")
    box.sh("chmod +x .git/hooks/pre-commit")


def test_one_call_makes_one_commit_and_the_stop_passes(box, agent):
    before = commits(box)
    agent.write("-a b*/购物车.py")
    agent.shell("git mv app.py main.py && touch made.py")
    agent.run("decide", "SQLite", "--why", "w", "--rejected", "r")
    said = agent.handoff()
    assert len(said.splitlines()) == 2 and said.endswith("A stop will now pass.\n")
    assert committed(box) == [
        "-a b*/购物车.py",
        "DECISIONS.md",
        "PROGRESS.md",
        "app.py",
        "made.py",
        "main.py",
    ]
    assert agent.stop().raw == box.sh("git status --porcelain") == ""
    assert commits(box) == before + 1


def test_the_bundle_and_every_refusal_give_the_command(box, agent):
    command = "memory-harness handoff --done TEXT --next TEXT -m MESSAGE`"
    assert command in agent.start("compact").context
    agent.write("cart.py")
    assert command in agent.stop().context
    agent.checkpoint()
    assert "memory-harness handoff -m MESSAGE`" in agent.stop().context
    agent.run("handoff", "-m", "Cart")
    asked = agent.read(tokens=130_000).context
    assert "memory-harness checkpoint --done" in asked and "constraints, dead ends" in asked
    box.configure('stop.dirty = "off"')
    assert "handoff" not in agent.start("compact").context


def test_the_users_staged_unstaged_and_mixed_changes_stay_theirs(box):
    box.sh("echo mine >> app.py; echo a > staged.py; git add staged.py; echo b > loose.py")
    agent = box.agent()
    agent.start()
    agent.prompt()
    agent.write("app.py", box.read("app.py") + "theirs\n")
    agent.write("cart.py")
    assert "uncommitted: cart.py." in agent.stop().context
    assert "user's own edits: app.py" in agent.handoff(".", "app.py")
    assert committed(box) == ["PROGRESS.md", "cart.py"]
    assert box.sh("git status --porcelain") == " M app.py\nA  staged.py\n?? loose.py\n"
    reply = agent.stop()
    assert reply.context == "" and "left for you to commit" in reply.notice
    agent.prompt()
    agent.shell("git stash -q && git stash pop -q")
    agent.write("app.py", box.read("app.py") + "more\n")
    agent.handoff()
    assert committed(box) == ["PROGRESS.md"] and agent.stop().raw == ""


def test_an_edit_of_the_users_in_mid_turn_is_theirs_too(box, agent):
    agent.shell("touch made.py")
    time.sleep(0.05)
    box.write("app.py", "mine\n")
    box.write("notes.txt", "mine\n")
    time.sleep(0.05)
    agent.read()
    agent.write("app.py", "mine\ntheirs\n")
    agent.handoff()
    assert committed(box) == ["PROGRESS.md", "made.py"]


def test_once_the_user_has_committed_their_edits_the_file_is_the_agents_to_commit(box, agent):
    box.write("app.py", "mine\n")
    agent.write("app.py", "mine\ntheirs\n")
    agent.handoff()
    agent.stop()
    box.commit()
    agent.prompt()
    agent.write("app.py")
    agent.handoff()
    assert "app.py" in committed(box)


@pytest.mark.parametrize("held", [False, True])
def test_what_an_earlier_session_left_is_no_edit_of_the_users_unless_it_was_held(box, agent, held):
    agent.write("cart.py")
    if held:
        agent.run("checkpoint", "--done", "Cart", "--no-commit", "review")
    agent.end()
    later = box.agent()
    assert ("on purpose (review): cart.py" in later.start().context) == held
    later.prompt()
    later.write("cart.py")
    later.handoff()
    assert ("cart.py" in committed(box)) != held


def test_naming_paths_leaves_out_what_a_command_only_seemed_to_change(box, agent):
    agent.shell("touch ours.py theirs.py")
    agent.handoff("ours.py")
    assert committed(box) == ["PROGRESS.md", "ours.py"] and "theirs.py" in agent.stop().notice
    agent.prompt()
    agent.write("cart.py")
    agent.handoff()
    assert committed(box) == ["PROGRESS.md", "cart.py"]


def test_do_not_commit_is_said_once_and_holds_across_clear_until_a_handoff(box, agent):
    before = commits(box)
    agent.write("a.py")
    agent.run("checkpoint", "--done", "A", "--no-commit", "the user reviews first")
    reply = agent.stop()
    assert reply.context == "" and "the user reviews first" in reply.notice
    agent.end("clear")
    agent = box.agent()
    assert "Do not commit (the user reviews first)" in agent.start("clear").context
    agent.prompt()
    agent.write("b.py")
    assert "ommit" not in agent.stop().context
    agent.run("checkpoint", "--done", "B")
    assert agent.stop().raw == "" and commits(box) == before
    agent.prompt("Commit it.")
    agent.run("handoff", "-m", "Both")
    assert committed(box) == ["PROGRESS.md", "a.py", "b.py"]
    next_turn(agent)
    agent.write("c.py")
    assert "uncommitted: c.py" in agent.stop().context


@pytest.mark.parametrize("pushed", [False, True])
def test_a_commit_that_the_agent_just_made_gains_the_checkpoint_unless_it_is_shared(
    box, agent, pushed
):
    before = commits(box)
    agent.write("cart.py")
    agent.shell("git add cart.py && git commit -qm 'As asked'")
    if pushed:
        agent.shell("git update-ref refs/remotes/origin/main HEAD")
    agent.handoff()
    assert commits(box) == before + 1 + pushed and agent.stop().raw == ""
    assert box.sh("git log -1 --format=%s") == ("Work\n" if pushed else "As asked\n")
    agent.prompt()
    agent.handoff()
    assert commits(box) == before + 2 + pushed


@pytest.mark.parametrize(
    ("trouble", "advice"),
    [
        ("git config core.hooksPath ../hooks", "If a git hook objects"),
        (
            "git config user.useConfigOnly true; git config --global --unset user.email",
            "user.email",
        ),
        ("git config commit.gpgSign true; git config gpg.program false", "could not be signed"),
        ("touch .git/index.lock", "holds a lock"),
    ],
)
def test_a_failed_commit_loses_nothing_and_says_what_to_do(box, agent, trouble, advice):
    box.write("../hooks/pre-commit", "#!/bin/sh\necho 'lint: permission denied'; exit 1")
    box.sh(f"chmod +x ../hooks/*; echo a > staged.py; git add staged.py; {trouble}")
    next_turn(agent)
    agent.write("cart.py")
    said = agent.handoff(status=1)
    assert advice in said and "git said" in said and "--no-commit" in said
    assert box.sh("git status --porcelain") == " M PROGRESS.md\nA  staged.py\n?? cart.py\n"
    assert box.stored("checkpoint")[0]["changed"] == ["cart.py"]
    agent.run("checkpoint", "--no-commit", "it fails")
    assert agent.stop().context == ""


@pytest.mark.parametrize("ending", ["git add cart.py", "exit 1"])
def test_a_git_hook_that_reformats_costs_no_refusal(box, agent, ending):
    git_hook(box, f"grep -q tidy cart.py && exit 0; echo tidy >> cart.py; {ending}")
    agent.write("cart.py")
    command = ("handoff", "--done", "Cart", "-m", "Cart")
    if ending == "exit 1":
        agent.run(*command, status=1)
    assert "will now pass" in agent.run(*command)
    assert agent.stop().raw == box.sh("git status --porcelain") == ""
    assert box.read("PROGRESS.md").count("- Cart") == 1 and "tidy" in box.sh("git show")


def test_a_secret_in_the_memory_and_a_frozen_file_are_not_committed(box, agent):
    box.write(".agent-memory/boot/90-freeze.md", "- `app.py`")
    box.commit()
    next_turn(agent)
    agent.shell(f"echo x >> app.py; echo ghp_{'a1' * 20} >> DECISIONS.md")
    assert "seems to hold a secret" in agent.handoff(status=1)
    agent.shell("git checkout -q DECISIONS.md")
    assert "is frozen" in agent.handoff() and committed(box) == ["PROGRESS.md"]


def test_outside_a_session_it_takes_paths_or_names_the_cause(box):
    box.sh("mkdir src; touch src/a.py b.py")
    assert "Name the paths" in box.cli("handoff", "--done", "A", status=1)
    assert "There is no c.py" in box.cli("handoff", "c.py", "--done", "A", status=1)
    assert "outside the project" in box.cli("handoff", "../home", "--done", "A", status=1)
    assert "needs a message" in box.cli("handoff", "b.py", status=2)
    assert box.read("PROGRESS.md") == progress()
    box.cli("handoff", "a.py", "--done", "A", cwd=box.root / "src")
    assert (
        committed(box) == ["PROGRESS.md", "src/a.py"] and box.sh("git log -1 --format=%s") == "A\n"
    )


def test_done_keeps_its_newest_ten_and_recall_finds_the_rest(box):
    box.write("PROGRESS.md", progress(more="\n## State\n- Written by hand\n"))
    for number in range(14):
        box.cli("checkpoint", "--done", f"Finished part{number}x")
    content = box.read("PROGRESS.md")
    assert "by hand" in content and content.count("Finished") == 10 and "part3x" not in content
    assert "part0x" in box.json("recall", "part0x")[0]["text"]


def test_a_constraint_is_trimmed_as_late_as_the_goal(box):
    box.write("PROGRESS.md", progress(more="\n## Log\n" + "- A long line of history.\n" * 900))
    box.cli("checkpoint", "--constraint", "Amounts in cents")
    box.write("PROGRESS.md", box.read("PROGRESS.md") + "\n## Notes\n" + "- A long note.\n" * 900)
    assert "## Constraints\n- Amounts in cents" in box.cli("boot")
