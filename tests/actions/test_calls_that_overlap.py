"""No hook comes before a command, so a look at the tree can fall in the middle of one."""

import threading

import pytest

from tests.support.commits import begun, git_hook, history, last_commit, user


@pytest.mark.parametrize("line", ["sed -i 1d app.py; echo x > made.py", "sed -i 1d ap*.py"])
def test_a_subagents_command_is_its_own_though_another_subagent_looked_meanwhile(library, line):
    agent = begun(library)
    agent.write("app.py", "one\ntwo\n", agent_id="writer")
    user(library, line)  # The writer's command, whose step is reported later.
    agent.read(agent_id="reader")
    agent.shell("git switch -qc tax", agent_id="reader")
    agent.step("Bash", {"command": line}, agent_id="writer")
    agent.handoff()
    assert library.sh("git status --porcelain") == ""


def test_a_subagents_command_does_not_reach_back_before_its_last_step(library):
    agent = begun(library)
    user(library, "echo '# mine' >> lib.py")
    agent.step("Glob", {"pattern": "*"}, agent_id="helper")
    agent.shell("python3 -B -m tokenize lib.py", agent_id="helper")
    agent.write("cart.py")
    agent.handoff(".", "lib.py")
    assert last_commit(library) == {"cart.py"}


def test_a_command_and_then_a_handoff_in_one_step_are_told_to_repeat(library):
    agent = begun(library)
    agent.write("app.py", "one\ntwo\n")
    user(library, "sed -i 1d app.py")
    arguments = ("handoff", "app.py", "--done", "A")
    said = library.cli(*arguments, status=1, CLAUDE_CODE_SESSION_ID=agent.id)
    assert "and that made the change, repeat this command" in said
    lines = ("sed -i 1d app.py", "memory-harness handoff")
    agent.fire("step", tool_calls=[agent.call("Bash", {"command": line}) for line in lines])
    agent.run(*arguments)
    assert last_commit(library) == {"app.py"} and agent.stop().raw == ""


@pytest.mark.parametrize(
    ("line", "command_first", "taken"),
    [
        ("echo more >> lib.py", True, {"lib.py"}),
        ("echo more >> lib.py", False, set()),
        ("mkdir -p build", True, set()),
    ],
)
def test_only_a_command_before_an_edit_explains_what_its_gate_found(
    library, line, command_first, taken
):
    agent = begun(library)
    user(library, "echo more >> lib.py")
    command = agent.call("Bash", {"command": line})
    edit = agent.call("Write", {"file_path": str(library.root / "lib.py"), "content": ""})
    agent.fire("pre-tool", **edit)
    library.sh("echo edited >> lib.py")
    agent.fire("step", tool_calls=[command, edit] if command_first else [edit, command])
    agent.write("cart.py")
    agent.handoff(".", "lib.py")
    assert last_commit(library) == {"cart.py", *taken}


def test_a_save_before_a_steps_edit_is_not_put_down_to_the_command_after_it(library):
    agent = begun(library)
    agent.write("lib.py")
    user(library, "echo mine >> lib.py")
    edit = agent.call("Write", {"file_path": str(library.root / "cart.py"), "content": ""})
    agent.fire("pre-tool", **edit)
    library.write("cart.py", "x\n")
    agent.fire("step", tool_calls=[edit, agent.call("Bash", {"command": "make"})])
    agent.handoff(".")
    assert last_commit(library) == {"cart.py"}


@pytest.mark.parametrize("command", ["make", "pytest"])
def test_the_agent_is_told_of_a_change_during_its_command_and_may_leave_the_file(library, command):
    agent = begun(library)
    agent.write("lib.py")
    agent.write("cart.py")
    user(library, "echo mine >> lib.py")
    told = agent.step("Bash", {"command": command}).context
    assert "lib.py changed while a command of yours ran" in told
    agent.handoff("cart.py")
    assert last_commit(library) == {"cart.py"} and agent.stop().context == ""


def test_the_agent_is_told_when_it_edits_a_file_that_is_doubtful(library):
    agent = begun(library)
    user(library, "echo mine >> lib.py")
    agent.step("Bash", {"command": "make"})
    assert "leave the file out of the handoff" in agent.write("lib.py").context


@pytest.mark.parametrize(
    "line",
    [
        "cp lib.py bak\necho trial > lib.py\nmv bak lib.py",
        "sed 1d lib.py > tmp && mv tmp lib.py",
        "for f in li*.py; do echo >> $f; done; sleep 0 &",
        "git mv docs manual && sed -i 1d manual/a.md",
    ],
)
def test_ordinary_detours_leave_the_agents_files_its_own(library, line):
    agent = begun(library)
    agent.write("lib.py", "one\ntwo\n")
    for step in line.split("\n"):
        agent.shell(step)
    agent.handoff()
    assert library.sh("git status --porcelain") == ""


def test_a_file_is_the_agents_again_once_the_user_has_taken_their_line_back(library):
    agent = begun(library)
    agent.write("lib.py", "agent\n")
    user(library, "echo mine >> lib.py")
    agent.read()
    user(library, "echo agent > lib.py")
    agent.handoff()
    assert last_commit(library) == {"lib.py"}


def test_a_save_while_the_handoff_waits_for_gits_lock_is_not_committed(library):
    agent = begun(library)
    agent.write("lib.py")
    agent.write("cart.py")
    library.write(".git/index.lock", "")
    saving = threading.Timer(1.5, library.sh, ["echo mine >> lib.py; rm .git/index.lock"])
    saving.start()
    agent.handoff(".")
    saving.join()
    assert last_commit(library) == {"cart.py"}


def test_a_save_after_the_look_stops_a_commit_that_has_no_hook_to_explain_it(library):
    library.write(".git/info/attributes", "cart.py filter=slow\n")
    saves = '[ -z "$GIT_EDITOR" ] || [ -e ../once ] || { touch ../once; echo mine >> lib.py; }; cat'
    library.sh('git config filter.slow.clean "$FILTER"', FILTER=saves)
    git_hook(library, "true", "post-commit")
    agent = begun(library)
    agent.write("lib.py")
    agent.write("cart.py")
    assert "someone saved or staged a file just then" in agent.handoff(status=1)
    agent.handoff()
    assert last_commit(library) == {"cart.py"} and "+mine" not in history(library)
