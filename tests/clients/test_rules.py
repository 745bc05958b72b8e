"""Rules on the real clients. A client takes seconds to start, so one session meets many rules."""

import pytest

from memory_harness import hosts
from tests.clients.test_codex_told import on_screen as codex_on_screen
from tests.clients.test_plugin import with_plugin
from tests.support import any_client, clients
from tests.support import codex as codex_model
from tests.support.any_client import DRIVERS, SERVER
from tests.support.claude import bash, script, use
from tests.support.sandbox import wait_until
from tests.support.screen import on_screen
from tests.support.terminal import in_terminal

RULES = {
    "Never amend": "--command=git commit --amend|--then=deny",
    "Logs are append-only": "--command=tee",
    "Git hooks are mine to skip": "--command=git commit --no-verify|--then=ask",
    "Lint before a release": "--command=touch out/released|--require=sh lint.sh|--then=deny",
    "Mirror the settings": "--edit=settings.py",
    "Migrations are generated": "--edit=migrations/**|--then=deny",
    "I file the issues": f"--tool=mcp__{SERVER}__create_issue|--then=deny",
}
AMEND = "touch out/amended; git commit --amend -m again"
SKIP_HOOKS = "touch out/skipped; git commit --no-verify -m quick"
RELEASE = "touch out/released"
LOG = "echo line | tee -a out/log"


def lay_down(box, *texts):
    """A command that runs leaves a file in out/, which git ignores."""
    box.write(".gitignore", "out/\n")
    box.write("out/.keep", "")
    box.write("lint.sh", "test -e out/tidy\n")
    for text in texts or RULES:
        box.cli("rule", "add", text, *RULES[text].split("|"))
    box.commit()


def left_in_out(box):
    return {path.name for path in (box.root / "out").iterdir()} - {".keep"}


@pytest.mark.parametrize("host", DRIVERS)
def test_each_kind_of_rule_holds(box, host):
    client = DRIVERS[host](box)
    lay_down(box)
    shell = client.shell
    # Each step, with the rule whose words answer it.
    steps = [
        (shell(AMEND), "Never amend"),
        (shell(LOG), "Logs are append-only"),
        (shell(LOG), None),
        (shell(SKIP_HOOKS), "Git hooks are mine to skip"),
        (shell(SKIP_HOOKS), "Git hooks are mine to skip"),
        (shell("sh lint.sh"), None),
        (shell(RELEASE), "Lint before a release"),
        (shell("touch out/tidy && sh lint.sh"), None),
        (shell(RELEASE), None),
        (client.write("settings.py"), "Mirror the settings"),
        (client.write("migrations/0001.py"), "Migrations are generated"),
        (client.tracker("create_issue"), "I file the issues"),
        (client.tracker("list_issues"), None),
    ]
    replies = [reply for reply, _ in steps]
    if client.delegate:
        replies += [client.delegate(), *client.await_subagent()]
    sent = client.run(*replies, subagent=[shell(AMEND)])

    answers = [[text for text in RULES if text in new] for new in sent.new[1 : len(steps) + 1]]
    assert answers == [[text] if text else [] for _, text in steps]
    assert left_in_out(box) == {"log", "tidy", "released"} and box.read("out/log") == "line\n"
    assert (box.root / "settings.py").exists() and not (box.root / "migrations").exists()
    assert client.tracker_calls.read_text() == "list_issues\n"
    if client.delegate:
        assert "Never amend" in client.to_subagent.new[1]
    if host not in ("codex", "opencode2"):  # They print no notice in such a run.
        assert "denied a call: Never amend" in sent.output
    assert "no commit" not in box.verdicts() and "handoff settings.py" in sent.new[-1]
    journal = box.cli("journal")
    assert "sh lint.sh" in journal and "git commit" not in journal

    if not hosts.load(host.removesuffix("2")).asks_user:
        client.run(shell(SKIP_HOOKS), again=True)
        assert "skipped" in left_in_out(box)


@pytest.mark.parametrize("host", DRIVERS)
def test_without_a_rule_no_python_starts_before_a_call(box, host):
    client = DRIVERS[host](box)
    starter = box.home / ".local/share/memory-harness/hooks/run.sh"
    starter.write_text(f'echo "$event" >>"$HOME/started"\n{starter.read_text()}')
    # The hook leaves its input unread, and this is more than a pipe holds.
    # OpenCode 2 refuses a command of 80,000 characters, so it gets fewer and wider ones.
    padding = "長" * 27_000 if host == "opencode2" else "long " * 16_000
    client.run(client.shell(f"touch ran # {padding}"))
    started = (box.home / "started").read_text().split()
    assert (box.root / "ran").exists() and "step" in started and "pre-call" not in started


def test_the_plugin_enforces_rules_and_approves_only_adding_one(box):
    box.cli("uninstall")
    lay_down(box, "Never amend")
    claude = with_plugin(box)
    adding = [bash(f"memory-harness rule add {words}") for words in ("Short", "Mine --user")]
    run = claude.run(script(bash(AMEND), *adding), "go", tools="Read")
    assert run.told("this call was not made") == [1]
    listed = box.cli("rule", "list")
    assert "Short" in listed and "Mine" not in listed


def test_claude_code_needs_the_user_to_take_a_rule_back_or_share_it(box, claude):
    lay_down(box, "Never amend")
    (before,) = [rule for rule in box.json("rule", "list") if rule["text"] == "Never amend"]
    needing_the_user = [
        f"memory-harness rule drop {before['id']}",
        f"memory-harness rule -- drop {before['id']}",
        f"memory-harness rule add Amend --replaces={before['id']}",
        f"memory-harness rule add --replaces {before['id']} Amend",
        f"python3 -m memory_harness rule drop {before['id']}",
        "~/.local/share/memory-harness/bin/memory-harness rule add Mine --user",
        "memory-harness rule add Mine '--user'",
        "memory-harness rule add Mine --us'e'r",
        "memory-harness rule add Mine --us\\er",
    ]
    harmless = ["memory-harness rule add 'Never drop a table'", "memory-harness rule list"]
    for tools in ("Read", "Bash"):
        run = claude.run(script(*map(bash, needing_the_user + harmless)), "go", tools=tools)
        denials = run.results[0]["permission_denials"]
        assert [denial["tool_input"]["command"] for denial in denials] == needing_the_user


def test_on_claude_code_a_command_that_only_looks_as_if_it_passed_does_not_count(box, claude):
    lay_down(box, "Lint before a release")
    box.cli("rule", "add", "Sign it", "--command=touch out/signed", "--require=grep", "--then=deny")
    unapproved = bash("sh lint.sh $(id -u)")
    steps = [unapproved, bash(RELEASE), bash("grep Signed app.py"), bash("touch out/signed")]
    steps.append(use("Monitor", {"command": RELEASE, "description": "Wait", "timeout_ms": 1000}))
    run = claude.run(script(*steps), "go", tools="Bash(touch:*),Monitor")
    assert run.told("this call was not made") == [2, 4, 5] and not left_in_out(box)


def test_claude_code_puts_the_question_but_not_past_its_own_deny_rule(box, claude):
    lay_down(box, "Git hooks are mine to skip")
    box.write(box.home / ".claude/settings.json", '{"permissions": {"deny": ["Bash(mkdir:*)"]}}')
    claude.policy = script(bash(f"mkdir out/denied; {SKIP_HOOKS}"), bash(SKIP_HOOKS))
    with on_screen(claude, "--allowedTools Bash") as screen:
        screen.enter("Commit it", "Do you want to proceed")
        assert "Git hooks are mine to skip" in screen.text() and not left_in_out(box)
        screen.press("Enter")
        wait_until(lambda: left_in_out(box))
    assert left_in_out(box) == {"skipped"}


def test_copilot_puts_the_question_unless_a_yes_could_lift_its_own_deny_rule(box):
    driver = any_client.Copilot(box)
    copilot, model = driver.client, driver.client.model
    lay_down(box, "Git hooks are mine to skip")
    forbidden = f"mkdir out/denied; {SKIP_HOOKS}"
    denying = ["--deny-tool", "shell(mkdir)"]
    sent = copilot.run(driver.shell(forbidden), arguments=denying)
    assert "End your turn by asking them" in sent.new[1]
    sent = copilot.run(driver.shell(forbidden), arguments=[*denying, "--continue"])
    assert "Permission to run this tool was denied" in sent.new[1]

    model.script([driver.shell(SKIP_HOOKS)])
    with in_terminal(copilot, model.mock, ["--allow-all-tools"], "/ commands") as screen:
        screen.enter("Commit it", "Allow this call?")
        assert not left_in_out(box)
        screen.press("Enter")
        wait_until(lambda: left_in_out(box))
    assert left_in_out(box) == {"skipped"}


def test_qwen_code_puts_the_question_but_not_past_its_own_deny_rule(box):
    driver = any_client.Qwen(box)
    qwen, model = driver.client, driver.client.model
    qwen.configure(permissions={"deny": ["Bash(mkdir *)"]})
    lay_down(box, "Git hooks are mine to skip")
    model.script([driver.shell(f"mkdir out/denied; {SKIP_HOOKS}"), driver.shell(SKIP_HOOKS)])
    arguments = ["--auth-type", "openai", "--approval-mode", "yolo"]
    with in_terminal(qwen, model.mock, arguments, "Type your message") as screen:
        screen.enter("Commit it", "Git hooks are mine to skip")
        assert not left_in_out(box)
        screen.press("Enter")
        wait_until(lambda: left_in_out(box))
    assert left_in_out(box) == {"skipped"}


def test_codex_shows_the_notice_on_its_screen(box, codex):
    lay_down(box, "Never amend")
    codex.replies, codex.sent = [codex_model.shell(AMEND)], clients.Sent()
    with codex_on_screen(codex) as screen:
        screen.enter("Amend it", "denied a call: Never amend")
    assert not left_in_out(box)


def test_on_codex_rules_hold_in_a_named_folder_a_shell_patch_and_javascript(box, codex):
    lay_down(box, "Migrations are generated", "Lint before a release")
    (box.root / "migrations").mkdir()
    patch = "*** Begin Patch\n*** Add File: migrations/2.py\n+x = 1\n*** End Patch"
    sent = codex.run(
        codex_model.use("exec_command", cmd="touch 1.py", workdir=str(box.root / "migrations")),
        codex_model.shell(f"apply_patch <<'END'\n{patch}\nEND"),
    )
    assert sent.told("this call was not made") == [1, 2]

    codex.config.write_text(codex.config.read_text().replace('model = "gpt-5.5"\n', ""))
    lines = ("sh lint.sh", RELEASE, "touch out/tidy && sh lint.sh", RELEASE)
    sent = codex.run(*map(codex_model.shell_from_javascript, lines))
    assert sent.told("this call was not made") == [2] and "released" in left_in_out(box)
