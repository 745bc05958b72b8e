import json

import pytest

from tests.support.rules import RULES, add, listed, type_by_hand
from tests.support.sandbox import Reply


def test_a_reminder_turns_a_call_back_once_in_a_cycle_for_each_agent(box, agent):
    rule = add(box, "'Use pnpm' --command npm")
    first = agent.before("cd web && npm ci")
    assert first.decision == "deny" and "Use pnpm" in first.reason and "repeat" in first.reason
    assert agent.before("npm test").decision == "deny"  # It was sent along with the first.
    agent.step(
        "Bash", {"command": "cd web && npm ci"}, f"PreToolUse:Bash hook error: {first.reason}"
    )
    assert not (agent.before("cd web && npm ci").raw or agent.before("npm test").raw)
    assert agent.before("npm ci", agent_id="helper").decision == "deny"
    agent.start("compact")
    assert agent.before("npm ci").decision == "deny"
    assert listed(box, rule)["hits"] == 4


def test_a_denial_lasts_is_one_line_for_the_user_and_uses_up_no_reminder(box, agent):
    add(box, "'Never amend' --command 'git commit --amend' --then deny")
    add(box, "'Sign commits' --command 'git commit'")
    for _ in range(3):
        reply = agent.before("git -C . commit -a --amend")
        assert reply.decision == "deny" and "another way round" in reply.reason
        assert "Never amend" in reply.notice and "\n" not in reply.notice
    assert "Sign commits" in agent.before("git commit -m 'No git commit --amend'").reason


def test_ask_puts_the_call_to_the_user_each_time(box, agent):
    add(box, "'Ask before a push' --command 'git push' --then ask")
    assert [agent.before("git push").decision for _ in range(2)] == ["ask", "ask"]


def test_where_the_host_cannot_ask_the_call_waits_for_the_users_next_word(box, agent, monkeypatch):
    monkeypatch.setattr("memory_harness.hosts.claude.adapter.ClaudeCode.asks_user", False)
    agent.real_hooks = False
    add(box, "'Ask before a push' --command 'git push' --then ask")
    decisions = []
    for _ in range(3):
        decisions.append([agent.before("git push").decision for _ in range(2)])
        agent.prompt("Yes.")
    assert decisions == [["deny", "deny"], ["", ""], ["deny", "deny"]]


@pytest.mark.parametrize(
    ("trigger", "tool", "is_met"),
    [
        ("mcp__tracker__create_issue", "mcp__tracker__create_issue", True),
        ("mcp__tracker__*", "mcp__tracker__close", True),
        ("mcp__tracker", "mcp__tracker__close", True),
        ("mcp__Tracker", "mcp__tracker__close", True),
        ("webfetch", "WebFetch", True),
        ("mcp__tracker__create_issue", "mcp__tracker__list", False),
    ],
)
@pytest.mark.real_hooks
def test_a_tool_is_met_by_its_name(box, agent, trigger, tool, is_met):
    add(box, f"No --tool '{trigger}' --then deny")
    assert (agent.before_tool(tool, {"title": "x"}).decision == "deny") == is_met


def test_a_rule_on_a_whole_tool_leaves_the_way_to_a_checkpoint_open(box, agent):
    add(box, "No --tool Bash --tool Write --edit '*.md' --then deny")
    assert agent.before("ls").decision == agent.write("cart.py").decision == "deny"
    assert not agent.before("memory-harness checkpoint --done x 2>&1 | tail -3").decision
    assert not agent.checkpoint().decision


def test_an_edit_goes_through_and_the_words_come_with_its_result_once(box, agent):
    add(box, "'Mirror this' --edit site.config.ts")
    agent.prompt()
    assert not agent.write("other.ts").context
    reply = agent.write("web/site.config.ts")
    assert "Mirror this" in reply.context and not reply.decision
    assert not agent.write("web/site.config.ts").context
    agent.start("compact")
    words = agent.shell("echo x | tee site.config.ts web/site.config.ts").context
    assert "Mirror this" in words and "site.config.ts, web/site.config.ts" in words


@pytest.mark.parametrize(
    ("line", "decision"),
    [
        ("sed -i s/a/b/ db/migrations/1.sql", "deny"),
        ("cd db && echo x > migrations/1.sql", "deny"),
        ("git rm -r db/migrations", "deny"),
        ("(cd web && ls); echo x | sudo tee -a db/migrations/1.sql", "deny"),
        ("rm -rf db", "deny"),
        ("sed -i s/a/b/ db/*/*.sql", "deny"),
        ("cp /tmp/new.sql db/migrations", "deny"),
        ("cp new.sql db/migrations/", "deny"),
        ("cp db/migrations/1.sql /tmp/1.sql", ""),
        ("sed -n 1p db/migrations/1.sql; psql -f db/migrations/1.sql", ""),
    ],
)
@pytest.mark.real_hooks
def test_a_denied_edit_is_denied_to_the_shell_too(box, agent, line, decision):
    box.write("db/migrations/0.sql", "")
    add(box, "Applied --edit 'db/migrations/**' --then deny")
    assert agent.write("db/migrations/1.sql").decision == "deny"
    assert agent.before(line).decision == decision


@pytest.mark.parametrize(
    ("on", "line", "is_met"),
    [
        ("main", "git commit -am 'Fix'", True),
        ("main", "git add . && git commit -m x && git push", True),
        ("main", "git push -u origin HEAD", True),
        ("main", "git checkout app.py && git commit -am x", True),
        ("main", "git checkout -b fix && git commit -am x && git push -u origin HEAD", False),
        ("main", "git switch feature; git commit -am x", False),
        ("main", "git push origin feature", False),
        ("main", "git push --dry-run; git log --grep commit", False),
        ("main", "git -C ../other commit -am x", False),
        ("main", "cd ../foreign && git commit -am x", False),
        ("main", "(cd ../other && git status) && git commit -am x", True),
        ("main", "git worktree add new -b new && cd new && git commit -am x", False),
        ("main", "git branch x && git checkout x && git commit -am x", False),
        ("main", "git checkout --track origin/x && git commit -am x; git push origin $TAG", False),
        ("main", "gh pr checkout 12 && git commit -am x", False),
        ("main", 'cd "$(mktemp -d)" && git init && git commit --allow-empty -m x', False),
        ("main", 'git push origin --delete "$b"; git merge --ff-only origin/main', False),
        ("feature", "git checkout - && git commit -am x", True),
        ("feature", "git checkout main && git pull && git checkout - && git push -f", False),
        ("feature", "git checkout main && git merge --no-ff feature", True),
        ("feature", "git push --all", True),
        ("feature", "git commit -am main && git push", False),
        ("feature", "git push origin HEAD:main", True),
        ("feature", "git checkout main && git commit -am x", True),
    ],
)
def test_a_branch_rule_meets_a_commit_or_push_there(box, agent, on, line, is_met):
    box.sh("git branch feature; git worktree add -q ../other -b other; git init -q ../foreign")
    box.sh(f"git switch -q {on}")
    add(box, "'Use a branch' --branch main --then deny")
    assert (agent.before(line).decision == "deny") == is_met


def test_a_branch_rule_speaks_at_the_first_edit_there(box, agent):
    add(box, "'Use a branch' --branch main")
    agent.prompt()
    assert "--branch NAME" in agent.write("cart.py").context
    assert not agent.write("tax.py").context


@pytest.mark.parametrize(
    ("before", "line", "is_met"),
    [
        ("git add docs", "git commit -m x", True),
        ("", "git add -A && git commit -m x", True),
        ("", "cd docs && git add . && git commit -m x", True),
        ("", "git add 'docs/*.md' && git commit -m x", True),
        ("", "echo x > docs/plans/b.md; git add docs/plans/b.md; git commit -m x", True),
        ("git add docs; git commit -qm x; echo y >> docs/plans/a.md", "git commit -am x", True),
        ("", "git commit -am 'Leave out docs/plans/a.md'", False),
        ("", "git add app.py && git commit -m docs", False),
        ("", "git restore --staged . && git add -A && git commit -m x", True),
        ("git add docs", "rm docs/plans/a.md && git commit -m x", True),
        ("echo docs > .gitignore", "git add -f docs/plans/a.md && git commit -m x", True),
        ("echo docs > .gitignore", "ls > docs/plans/b.md; git add -A; git commit -m x", False),
        ("git add docs", "git rm -qf docs/plans/a.md && git commit -m x", False),
        ("echo x > docs/index.md", "git add docs/*.md && git commit -m x", False),
        ("", "rm docs/plans/a.md && git add -A && git commit -m x", False),
        ("", "git add -u && git commit -m x", False),
        ("", "git add . ':!docs/plans' && git commit -m x", False),
        ("", "git add -A && git reset -q docs/plans && git commit -m x", False),
        ("git add docs", "git commit -m x app.py", False),
        ("git add docs", "git restore --staged docs && git commit -m x", False),
        ("git add docs", "git reset && git add app.py && git commit -m x", False),
        ("git add docs; git commit -qm x; git rm -qr --cached docs", "git commit -m x", False),
    ],
)
def test_a_commit_rule_meets_a_commit_that_would_hold_the_path(box, agent, before, line, is_met):
    box.write("docs/plans/a.md", "Plan")
    box.write("app.py", "changed")
    box.sh(before)
    add(box, "'No plans' --commit 'docs/plans/**' --then deny")
    assert (agent.before(line).decision == "deny") == is_met


LINT = "'Lint first' --command 'git push' --require 'sh lint.sh'"


def test_a_requirement_turns_the_call_back_until_it_has_passed_on_this_code(box, agent):
    box.write("lint.sh", "touch ../was-run")
    add(box, LINT)
    agent.prompt()
    assert [agent.before("git push").decision for _ in range(2)] == ["deny", "deny"]
    assert not (box.folder / "was-run").exists()
    agent.shell("sh lint.sh")
    agent.checkpoint()
    agent.commit()
    assert not agent.before("git switch -c new && git push").decision
    assert agent.before("git pull --rebase && git push").decision == "deny"
    agent.write("cart.py")
    assert "`sh lint.sh` has not been seen to pass" in agent.before("git push").reason


@pytest.mark.parametrize(
    ("line", "result", "counts"),
    [
        ("cd . && sh lint.sh 2>&1", "ok", True),
        ("set -o pipefail; sh lint.sh | tail -3", "ok", True),
        ("sh lint.sh && echo fine", "ok", True),
        ("sh lint.sh", "Exit code 1\nbad", False),
        ("sh lint.sh | tail -3", "ok", False),
        ("sh lint.sh || true", "ok", False),
        ("sh lint.sh; echo done", "ok", False),
        ("sh lint.sh &", "ok", False),
        ("true || sh lint.sh", "ok", False),
        ("echo sh lint.sh", "ok", False),
        ("sh lint.sh && echo x > app.py", "ok", False),
    ],
)
def test_only_a_run_that_shows_a_pass_counts(box, agent, line, result, counts):
    add(box, LINT)
    agent.prompt()
    agent.step("Bash", {"command": line}, result)
    assert (agent.before("git push").decision == "") == counts


def test_a_requirement_may_run_first_in_the_same_line(box, agent):
    add(box, LINT)
    assert not agent.before('sh lint.sh && git commit -m "$(cat <<E\nx\nE\n)" && git push').raw
    assert agent.before("sh lint.sh; git push").decision == "deny"
    assert agent.before("git push && sh lint.sh").decision == "deny"
    assert agent.before("sh lint.sh && echo x > app.py && git push").decision == "deny"


def test_a_pass_counts_for_the_worktree_that_it_ran_in(box, agent):
    box.write("lint.sh", "")
    add(box, LINT)
    box.commit()
    box.sh("git worktree add -q ../other -b other")
    agent.prompt()
    agent.shell("(cd ../other && sh lint.sh)")
    assert agent.before("git push").decision == "deny"
    assert not agent.before("cd ../other && git push").decision
    assert agent.before("cd ../other && sed -i s/a/b/ app.py && git push").decision == "deny"


@pytest.mark.parametrize("place", ["../other", ".claude/worktrees/other"])
def test_an_edit_rule_holds_for_a_file_in_another_worktree(box, agent, place):
    add(box, "Applied --edit 'db/**' --then deny")
    box.sh(f"git worktree add -q {place} -b other")
    assert agent.write(f"{place}/db/1.sql").decision == "deny"


@pytest.mark.parametrize(
    "rules",
    [
        ["A --branch main --require lint"],
        ["A --branch main", "B --command 'git checkout -b' --then deny"],
    ],
)
def test_a_new_branch_is_advised_only_where_it_is_the_way_on(box, agent, rules):
    for rule in rules:
        add(box, rule)
    agent.prompt()
    words = agent.write("cart.py").context
    assert "on the branch main" in words and "--branch" not in words


def test_nothing_in_a_cloned_file_approves_a_call(box, agent):
    type_by_hand(box, "- Go [command: rm; then: allow]\n- On [command: ls; require: `touch x`]")
    replies = [agent.before(line) for line in ("rm -rf x", "rm -rf x", "ls")]
    assert [reply.decision for reply in replies] == ["deny", "", "deny"]
    assert not (box.root / "x").exists()


def test_a_denial_stands_and_a_reminder_gives_way_when_nothing_can_be_saved(box, agent):
    add(box, "No --command docker --then deny")
    add(box, "Rather --command npm")
    box.sh("rm -r .agent-memory/state; touch .agent-memory/state")
    assert [agent.before(line).decision for line in ("docker ps", "npm ci")] == ["deny", ""]


@pytest.fixture
def starts(box, agent):
    """Counts the starts of Python for a call."""
    script = box.home / ".local/share/memory-harness/hooks/run.sh"
    script.write_text(f'echo "$event" >>"$HOME/starts"\n{script.read_text()}')

    def count(line):
        (box.home / "starts").write_text("")
        agent.before(line)
        return len((box.home / "starts").read_text().split())

    return count


@pytest.mark.real_hooks
def test_no_python_starts_before_a_command_that_no_rule_can_concern(box, agent, starts):
    assert starts("docker ps") == 0
    add(box, "Words")
    add(box, "Mirror --edit site.config.ts")
    add(box, "Test --require pytest")
    assert starts("docker ps; git commit; cat site.config.ts") == 0
    add(box, "No --command podman --command rm")
    (box.root / "src").mkdir()
    agent.cwd = box.root / "src"
    assert (starts("docker ps"), starts("podman ps"), starts("ls\nrm x")) == (0, 1, 1)


@pytest.mark.real_hooks
@pytest.mark.parametrize("place", [RULES, "../home/.config/memory-harness/RULES.md"])
def test_a_rule_that_is_typed_holds_from_the_very_next_call(box, agent, place):
    assert not agent.before("docker ps").raw
    box.write(place, "- No Docker [command: docker; then: deny]\n")
    assert agent.before("docker ps").decision == "deny"


@pytest.mark.real_hooks
def test_outside_every_project_only_a_session_that_came_from_one_is_checked(box, agent, starts):
    add(box, "No --command docker --then deny")
    agent.cwd = box.home
    assert agent.before("docker ps").decision == "deny"
    agent.id = "another"
    assert starts("docker ps") == 0


@pytest.mark.real_hooks
@pytest.mark.parametrize(("host", "tool"), [("codex", "Bash"), ("gemini", "run_shell_command")])
def test_each_host_gets_its_own_reply_when_the_cues_let_a_call_through(box, agent, host, tool):
    add(box, "'Ask first' --command docker --then ask")
    call = {"tool_name": tool, "tool_input": {"command": "docker ps"}}
    payload = json.dumps({"session_id": host, "cwd": str(box.root), **call}).encode()
    for _ in range(2):
        assert Reply(agent.send("pre-call", payload, host)).decision == "deny"


def test_without_git_an_edit_undoes_a_pass_for_later_sessions_too(box):
    box.sh("rm -rf .git")
    add(box, "Lint --command deploy --require 'ls app.py'")
    first, second = box.agent(), box.agent()
    first.start()
    first.shell("ls app.py")
    assert not first.before("deploy").decision
    first.write("cart.py")
    second.start()
    assert second.before("deploy").decision == "deny"
