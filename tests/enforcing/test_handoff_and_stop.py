import pytest

from tests.support.rules import add, listed


def with_rules(box, agent, *rules):
    ids = [add(box, rule) for rule in rules]
    box.commit()
    agent.prompt()
    agent.write("cart.py")
    return ids


def is_committed(box, path="cart.py"):
    return path in box.sh("git ls-tree -r --name-only HEAD")


def test_against_a_denial_a_handoff_only_checkpoints_and_the_gate_asks_for_no_commit(box, agent):
    (rule,) = with_rules(box, agent, "'I commit' --command 'git commit' --then deny")
    refusal = agent.stop().context
    assert "checkpoint" in refusal and "handoff" not in refusal
    assert "I commit" in agent.handoff("cart.py", "--branch", "cart")
    assert "denied" in agent.last.notice and listed(box, rule)["hits"] == 1
    assert not is_committed(box) and box.sh("git branch --show-current") == "main\n"
    assert not agent.stop().context
    assert "Do not commit (rule" in box.cli("boot")


def test_a_rule_against_amending_leaves_the_handoff_alone(box, agent):
    with_rules(box, agent, "No --command 'git commit --amend' --then deny")
    agent.handoff("cart.py")
    assert is_committed(box)


def test_a_handoff_is_reminded_once_and_the_gate_does_not_insist(box, agent):
    with_rules(box, agent, "'Commit only when asked' --command 'git commit'")
    assert "Commit only when asked" in agent.stop().context
    assert "Commit only when asked" in agent.handoff("cart.py", status=1)
    assert not (is_committed(box) or agent.stop().context)
    agent.handoff("cart.py")
    assert is_committed(box)


@pytest.mark.parametrize("trigger", ["--command 'git commit'", "--commit cart.py", "--branch main"])
def test_a_handoff_commits_only_once_the_user_was_asked(box, agent, trigger):
    with_rules(box, agent, f"'Ask me' {trigger} --then ask")
    assert "needs the user's yes" in agent.handoff("cart.py", status=1)
    assert agent.before("memory-harness handoff cart.py -m Cart").decision == "ask"
    agent.handoff("cart.py")
    assert is_committed(box)


@pytest.mark.parametrize("trigger", ["--command 'git commit'", "--commit cart.py"])
def test_the_gate_asks_for_no_commit_that_is_the_users_to_allow(box, agent, trigger):
    with_rules(box, agent, f"'Ask me' {trigger} --then ask")
    assert "handoff" not in agent.stop().context
    agent.run("checkpoint", "--done", "Cart")
    assert not agent.stop().context


@pytest.mark.parametrize("way", ["default", "per branch", "private"])
def test_on_a_barred_branch_the_gate_asks_for_a_new_one(box, way):
    if way == "per branch":
        box.cli("config", "set", "memory.per_branch", "true")
    elif way == "private":
        box.cli("install", "--private")
    agent = box.agent()
    agent.start()
    with_rules(box, agent, "'Use a branch' --branch main --then deny")
    main = box.sh("git rev-parse main")
    assert "handoff cart.py --branch NAME" in agent.stop().context
    agent.handoff("cart.py", "--branch", "cart", "--goal", "A cart")
    assert is_committed(box) and box.sh("git branch --show-current") == "cart\n"
    assert not (agent.stop().context or box.sh("git status --porcelain"))
    assert "A cart" in box.cli("boot") and box.sh("git rev-parse main") == main
    box.sh("git switch -q main")
    assert "A cart" not in box.cli("boot")


def test_a_handoff_on_a_barred_branch_commits_nothing(box, agent):
    with_rules(box, agent, "'Use a branch' --branch main --then deny")
    assert "--branch NAME" in agent.handoff("cart.py", status=1)
    assert "Use a branch" in box.cli("handoff", "cart.py", "-m", "By hand", status=1)
    assert not is_committed(box)


def test_the_gate_asks_for_no_branch_that_a_rule_forbids(box, agent):
    with_rules(box, agent, "A --branch main --then deny", "B --command 'git switch -c' --then deny")
    assert "handoff" not in agent.stop().context
    agent.handoff("cart.py", "--branch", "cart", status=1)
    assert box.sh("git branch --show-current") == "main\n" and not agent.stop().context


@pytest.mark.parametrize(("name", "cause"), [("a b", "no branch named"), ("old", "exists already")])
def test_a_branch_that_cannot_be_made_loses_neither_the_checkpoint_nor_the_rule(
    box, agent, name, cause
):
    box.sh("git branch old")
    agent.write("cart.py")
    said = agent.handoff(
        "cart.py", "--branch", name, "--goal", "Carts", "--rule", "Cents", status=1
    )
    assert cause in said and not is_committed(box)
    assert "Carts" in box.cli("boot") and "Cents" in box.cli("boot")


@pytest.mark.parametrize("dirty", ["own", "strict"])
def test_a_denied_path_stays_out_and_the_rest_is_committed(box, agent, dirty):
    if dirty == "strict":
        box.cli("config", "set", "stop.dirty", dirty)
    with_rules(box, agent, "'No plans' --commit 'docs/plans/**' --then deny")
    agent.write("docs/plans/cart.md")
    assert "handoff cart.py --done" in agent.stop().context
    assert "No plans" in agent.handoff("cart.py", "docs/plans/cart.md")
    assert "denied" in agent.last.notice
    assert is_committed(box) and not is_committed(box, "docs/plans/cart.md")
    assert not agent.stop().context


def test_a_handoff_waits_for_what_a_rule_requires(box, agent):
    with_rules(box, agent, "'Lint first' --command 'git commit' --require 'ls app.py'")
    assert "Run it first" in agent.stop().context
    assert "`ls app.py`" in agent.handoff("cart.py", status=1)
    agent.shell("ls app.py")
    agent.handoff("cart.py")
    assert is_committed(box)


def test_a_requirement_alone_refuses_the_stop_once(box, agent):
    (rule,) = with_rules(box, agent, "'Always lint' --require 'ls app.py'")
    assert "Always lint" in agent.handoff("cart.py")
    assert "Always lint" in agent.stop().context
    assert not agent.stop().context and listed(box, rule)["hits"] == 1
    agent.prompt()
    assert not agent.stop().context
    agent.prompt()
    agent.write("tax.py")
    agent.shell("ls app.py")
    agent.handoff("tax.py")
    assert not agent.stop().context


@pytest.mark.parametrize("trigger", ["", "--command 'git commit'"])
def test_no_gate_asks_for_a_required_command_that_another_rule_denies(box, agent, trigger):
    with_rules(box, agent, f"Lint {trigger} --require lint", "Never --command lint --then deny")
    assert "`lint`" not in agent.stop().context


def test_the_required_command_may_lead_the_handoffs_own_line(box, agent):
    with_rules(box, agent, "Lint --command 'git commit' --require 'ls app.py'")
    assert not agent.before("ls app.py && memory-harness handoff cart.py -m Cart").decision
    agent.handoff("cart.py")
    assert is_committed(box)


def test_the_users_yes_is_for_one_call(box, agent):
    with_rules(box, agent, "Ask --command 'git commit' --then ask")
    assert agent.before("timeout 60 memory-harness handoff cart.py -m Cart").decision == "ask"
    agent.handoff("cart.py")
    agent.write("tax.py")
    assert agent.before("git commit -am Tax").decision == "ask"
    agent.handoff("tax.py", status=1)


def test_a_subagents_handoff_does_not_use_up_the_main_agents_reminder(box, agent):
    with_rules(box, agent, "'Use a branch' --branch main")
    agent.before("memory-harness handoff cart.py -m Cart", agent_id="helper")
    box.cli("handoff", "cart.py", "-m", "Cart", status=1, CLAUDE_CODE_SESSION_ID=agent.id)
    agent.step("Bash", {"command": "memory-harness handoff cart.py -m Cart"}, agent_id="helper")
    assert "Use a branch" in agent.handoff("cart.py", status=1)


def test_no_branch_is_made_on_which_a_rule_denies_the_commit(box, agent):
    with_rules(box, agent, "No --branch 'release/*' --then deny")
    agent.handoff("cart.py", "--branch", "release/1", status=1)
    assert box.sh("git branch") == "* main\n"
