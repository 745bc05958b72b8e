"""One call ends an editing turn, and commits only what is the agent's."""

import time

import pytest

from tests.support.commits import begun, commits, committed, git_hook, in_head, last_commit
from tests.support.sandbox import progress


def next_turn(agent, words="Do more."):
    assert agent.stop().context == ""
    agent.prompt(words)


def test_one_call_makes_one_commit_and_the_stop_passes(box, agent):
    before = commits(box)
    agent.write("-a b*/购物车.py")
    agent.shell("git mv app.py main.py && touch made.py")
    agent.run("decide", "SQLite", "--why", "w", "--rejected", "r")
    said = agent.handoff()
    assert len(said.splitlines()) == 1 and said.startswith("Checkpoint saved. Committed ")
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
    command = "memory-harness handoff {} --done TEXT --next TEXT -m MESSAGE`"
    assert command.format("PATH...") in agent.start("compact").context
    agent.write("cart.py")
    assert command.format("cart.py") in agent.stop().context
    agent.checkpoint()
    assert "memory-harness handoff cart.py -m MESSAGE`" in agent.stop().context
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
    assert "beside yours: app.py" in agent.handoff(".", "app.py")
    assert committed(box) == ["PROGRESS.md", "cart.py"]
    assert box.sh("git status --porcelain") == " M app.py\nA  staged.py\n?? loose.py\n"
    reply = agent.stop()
    assert reply.context == "" and "left for you to commit" in reply.notice
    agent.prompt()
    agent.shell("git stash -q && git stash pop -q")
    agent.write("app.py", box.read("app.py") + "more\n")
    before = commits(box)
    assert "PROGRESS.md will be committed together with the work" in agent.handoff()
    assert commits(box) == before and agent.stop().context == ""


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
def test_what_an_earlier_session_left_is_taken_only_if_it_is_named(box, agent, held):
    agent.write("cart.py")
    if held:
        agent.run("checkpoint", "--done", "Cart", "--no-commit", "review")
    agent.end()
    later = box.agent()
    assert ("on purpose (review): cart.py" in later.start().context) == held
    later.prompt()
    later.write("cart.py")
    assert "handoff cart.py -m MESSAGE" in later.handoff(status=1)
    later.handoff("cart.py")
    assert committed(box) == ["PROGRESS.md", "cart.py"]


def test_naming_paths_leaves_out_what_a_command_only_seemed_to_change(box, agent):
    agent.shell("touch $(echo ours.py theirs.py | cat)")
    agent.handoff("ours.py")
    assert committed(box) == ["PROGRESS.md", "ours.py"] and "theirs.py" in agent.stop().notice
    agent.prompt()
    agent.write("cart.py")
    agent.handoff()
    assert committed(box) == ["PROGRESS.md", "cart.py"]


@pytest.mark.parametrize("command", ["checkpoint", "handoff"])
def test_do_not_commit_can_be_said_before_there_is_any_progress(bare, command):
    bare.cli("install")
    bare.commit()
    agent = bare.agent()
    agent.start()
    agent.prompt()
    assert "stay uncommitted" in agent.run(command, "--no-commit", "review")
    assert not (bare.root / "PROGRESS.md").exists()
    assert "says nothing yet" in agent.run("checkpoint", status=1)
    agent.write("a.py")
    assert "PROGRESS.md" in agent.stop().context
    assert "Sealed" in agent.run(command, "--goal", "A shop", "--no-commit", "review")
    assert agent.stop().context == ""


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
    agent.run("handoff", "a.py", "b.py", "-m", "Both")
    assert committed(box) == ["PROGRESS.md", "a.py", "b.py"]
    next_turn(agent)
    agent.write("c.py")
    assert "uncommitted: c.py" in agent.stop().context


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
    assert "Committed" in agent.run(*command)
    assert agent.stop().raw == box.sh("git status --porcelain") == ""
    assert box.read("PROGRESS.md").count("- Cart") == 1 and "tidy" in box.sh("git show")


def test_a_secret_in_the_memory_and_a_frozen_file_are_not_committed(box, agent):
    box.write(".agent-memory/boot/90-freeze.md", "- `app.py`")
    box.write("DECISIONS.md", "# Decisions\n")
    box.commit()
    next_turn(agent)
    agent.shell(f"echo x >> app.py; echo ghp_{'a1' * 20} >> DECISIONS.md")
    assert "seems to hold a secret" in agent.handoff(status=1)
    agent.shell("git checkout -q DECISIONS.md")
    agent.write("cart.py")
    assert "is frozen" in agent.handoff("app.py", "cart.py")
    assert committed(box) == ["PROGRESS.md", "cart.py"]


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
    assert "## Constraints\n\n- Amounts in cents" in box.cli("boot")


def run_apart(agent, line):
    """As a client does it: in a shell of its own, started once the user has allowed it."""
    line = line.replace("HANDOFF", "memory-harness handoff --done d --next n -m m")
    path = f"{agent.box.home}/.local/share/memory-harness/bin:/usr/bin:/bin"
    return line, agent.box.sh(line, CLAUDE_CODE_SESSION_ID=agent.id, PATH=path)


@pytest.mark.parametrize("move", ["git mv", "mv"])
def test_a_renamed_folder_is_committed_whole(library, move):
    agent = begun(library)
    agent.shell(f"{move} docs manual")
    agent.handoff()
    assert library.sh("git status --porcelain") == "" and "manual/a.md" in in_head(library)


def test_what_the_user_edits_at_the_permission_prompt_stays_theirs(library):
    agent = begun(library)
    agent.write("cart.py")
    library.sh("echo mine >> lib.py; echo mine > notes.txt; rm docs/a.md; sleep 0.1")
    line, output = run_apart(agent, "echo x >> old.py && HANDOFF . old.py lib.py notes.txt")
    assert last_commit(library) == {"cart.py", "old.py"}
    agent.step("Bash", {"command": line.partition("&& ")[2]}, output)
    assert agent.stop().context == ""


def test_a_change_by_another_command_of_the_same_step_is_still_gated(library):
    agent = begun(library)
    agent.write("cart.py")
    lines = [run_apart(agent, line)[0] for line in ("echo x >> lib.py; sleep 0.1", "HANDOFF")]
    agent.fire("step", tool_calls=[agent.call("Bash", {"command": line}) for line in lines])
    assert "lib.py" in agent.stop().context


def test_an_edit_beside_a_server_in_the_background_is_not_committed(library):
    agent = begun(library)
    agent.step("Bash", {"command": "npm start", "run_in_background": True})
    time.sleep(0.05)
    library.sh("echo mine >> lib.py; sleep 0.1")
    agent.write("cart.py")
    assert "may be the user's: lib.py" in agent.handoff()
    assert last_commit(library) == {"cart.py"}


def test_a_file_that_the_user_deleted_before_any_command_is_not_committed(library):
    agent = begun(library)
    library.sh("rm docs/a.md; sleep 0.1")
    agent.write("cart.py")
    agent.handoff()
    assert last_commit(library) == {"cart.py"}


@pytest.mark.parametrize("ending", ["unreported interrupt", "review"])
def test_a_file_that_the_user_went_on_editing_is_left_out_and_named(library, ending):
    agent = begun(library)
    agent.write("lib.py")
    if ending == "review":
        agent.run("checkpoint", "--done", "d", "--no-commit", "review")
        agent.stop()
    library.sh("sleep 0.05; echo mine >> lib.py")
    agent.prompt()
    agent.write("old.py")
    assert "beside yours: lib.py" in agent.handoff() and last_commit(library) == {"old.py"}


@pytest.mark.parametrize("also", ["true", "echo more >> new.py"])
def test_the_users_edit_is_followed_to_the_files_new_name(library, also):
    library.sh("echo mine >> old.py")
    agent = begun(library)
    agent.shell(f"git mv old.py new.py; {also}")
    agent.write("cart.py")
    assert "beside yours: new.py, old.py" in agent.handoff("cart.py", "new.py", "old.py")
    assert last_commit(library) == {"cart.py"}


@pytest.mark.parametrize("committed", [False, True])
def test_a_progress_file_that_our_own_command_left_is_not_the_users_edit(bare, committed):
    bare.cli("install")
    if committed:
        bare.commit()
        bare.cli("checkpoint", "--next", "By hand")
    agent = begun(bare)
    agent.write("cart.py")
    assert "Not committed" not in agent.handoff()
    assert "PROGRESS.md" not in bare.sh("git status --porcelain")


@pytest.mark.parametrize("bring", ["git checkout other -- lib.py", "git merge --squash other"])
@pytest.mark.parametrize("edits", [False, True])
def test_what_the_agent_brought_with_git_is_committed(library, bring, edits):
    library.sh("git checkout -qb other; echo x >> lib.py; git commit -qam x; git checkout -q main")
    agent = begun(library)
    agent.shell(bring)
    agent.write("lib.py" if edits else "cart.py")
    assert "handoff lib.py -m" in agent.handoff(status=int(edits))
    agent.handoff("lib.py")
    assert "lib.py" in last_commit(library)


def test_a_file_that_was_left_out_is_the_agents_again_once_it_edits_it(library):
    agent = begun(library)
    agent.shell("echo x | tee -a lib.py old.py")
    agent.handoff("lib.py")
    agent.write("old.py")
    agent.handoff()
    assert last_commit(library) == {"old.py"}


def test_committing_one_named_file_does_not_lift_the_hold_on_the_others(library):
    agent = begun(library)
    agent.write("lib.py")
    agent.run("checkpoint", "--done", "d", "--no-commit", "review")
    agent.write("docs/a.md")
    agent.handoff("docs/a.md")
    assert agent.stop().context == "" and last_commit(library) == {"docs/a.md"}


def test_a_file_may_become_a_folder_and_a_nested_repository_is_left_out(library):
    agent = begun(library)
    agent.shell("rm lib.py; mkdir lib.py; touch lib.py/a; git init -q inner; touch inner/x")
    assert (
        "inner is left uncommitted: it is a repository" in agent.handoff()
        and "lib.py/a" in in_head(library)
    )
    assert library.sh("git status --porcelain") == "?? inner/\n" and agent.stop().context == ""


def test_installed_packages_and_an_env_file_are_not_committed_unasked(library):
    agent = begun(library)
    made = ".env node_modules/a.js .coverage.yml src/test-results/view.tsx"
    agent.shell(f"mkdir -p node_modules src/test-results; touch {made}")
    agent.handoff()
    assert last_commit(library) == {".coverage.yml", "src/test-results/view.tsx"}


def test_a_merge_that_is_under_way_is_not_finished_by_a_handoff(box, agent):
    box.sh("git switch -qc side && touch side.py && git add side.py && git commit -qm Side")
    box.sh("git switch -q - && git merge -q --no-ff --no-commit side")
    before = commits(box)
    agent.write("cart.py")
    assert "a merge or the like is under way" in agent.handoff("cart.py", status=1)
    assert commits(box) == before and box.read(".git/MERGE_HEAD")


def test_a_handoff_that_records_nothing_does_not_cover_the_work_that_it_commits(box, agent):
    agent.write("cart.py")
    assert "PROGRESS.md does not cover cart.py yet" in agent.run("handoff", "-m", "Cart")
    assert committed(box) == ["cart.py"]
    assert "PROGRESS.md does not cover cart.py" in agent.stop().context
