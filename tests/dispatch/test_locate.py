import shutil


def test_with_no_project_hooks_do_nothing(bare):
    bare.cli("install", "--scope", "user")
    agent = bare.agent()
    assert agent.start().raw == agent.write("a.py", tokens=150_000).raw == agent.stop().raw == ""
    assert bare.sh("git status --porcelain --ignored") == "?? a.py\n"


def test_an_agent_that_wanders_off_keeps_its_project(box, agent):
    agent.write("cart.py")
    agent.cwd = box.home
    assert "cart.py" in agent.stop().context


def test_a_deleted_working_folder_keeps_the_project(box, agent):
    agent.cwd = box.root / "gone/deeper"
    assert "Write the cart." in agent.start("compact").context


def test_an_edit_inside_a_submodule_is_work_on_its_folder(box):
    box.sh("git clone -q . ../lib && rm -r ../lib/.agent-memory && git -C ../lib commit -qam x")
    box.sh("git submodule add -q ../lib lib && git commit -qm lib && touch lib/stray")
    agent = box.agent()
    agent.start()
    agent.prompt()
    agent.cwd = box.root / "lib"
    agent.write("app.py")
    assert "does not cover lib." in agent.stop().context


def test_a_worktree_without_the_memory_files_gets_one_warning(box):
    box.sh("git worktree add -q ../old HEAD~1")
    agent = box.agent()
    agent.cwd = box.folder / "old"
    assert "has no .agent-memory" in agent.start().notice
    assert agent.prompt().raw == agent.stop().raw == ""


def test_the_request_is_not_repeated_in_a_worktree(box, agent):
    assert agent.read(tokens=130_000).context
    box.sh("git worktree add -q ../side")
    agent.cwd = box.folder / "side"
    assert agent.read().raw == ""


def test_a_monorepo_subproject_sees_only_its_own_folder(bare):
    bare.write("web/index.js", "")
    bare.cli("init", cwd=bare.root / "web")
    bare.cli("install", cwd=bare.root / "web")
    bare.commit()
    agent = bare.agent()
    agent.cwd = bare.root / "web"
    agent.start()
    agent.prompt()
    agent.shell("echo x > ../app.py; echo x > index.js; git commit -qm x index.js")
    refusal = agent.stop().context
    assert "does not cover index.js." in refusal and "app.py" not in refusal


def test_outside_git_the_stale_gate_still_works(box):
    shutil.rmtree(box.root / ".git")
    agent = box.agent()
    assert "not a git repository" in agent.start().context
    agent.prompt()
    agent.write("cart.py")
    assert "ommit" not in agent.stop().context.partition("cart.py")[2]
    agent.checkpoint()
    assert agent.stop().raw == "" and box.verdicts("stop") == ["refuse", "allow"]


def test_before_the_first_commit_and_on_a_detached_head(box):
    box.sh("rm -rf .git && git init -q")
    agent = box.agent()
    assert "no commits yet" in agent.start().context
    agent.prompt()
    agent.write("cart.py")
    agent.commit()
    assert "does not cover cart.py." in agent.stop().context
    box.sh("git checkout -q --detach")
    assert "Detached HEAD" in agent.start("compact").context


def test_work_left_in_another_checkout_is_reported_there(box, agent):
    agent.write("cart.py")
    box.sh("git worktree add -q ../side")
    agent.cwd = box.folder / "side"
    agent.stop()
    assert "written: cart.py" in box.cli("boot")
