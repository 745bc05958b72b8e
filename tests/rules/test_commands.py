import pytest

from tests.support.rules import RULES, add, listed, texts, type_by_hand


def test_a_rule_is_listed_with_all_that_it_was_given(box, agent):
    rule = add(box, "'Never amend' --why Shared --command 'git commit --amend' --then deny")
    agent.before("git commit --amend")
    found = listed(box, rule)
    assert found.pop("date")
    assert found == {
        "id": rule,
        "text": "Never amend",
        "why": "Shared",
        "source": RULES,
        "triggers": {"command": ["git commit --amend"]},
        "then": "deny",
        "hits": 1,
    }
    assert "It denies the command `git commit --amend`. Has spoken once." in box.cli("rule", "list")


@pytest.mark.parametrize(
    "trigger",
    [
        ("--command", "*"),
        ("--command", ""),
        ("--command", "git 'commit"),
        ("--command", "make && make install"),
        ("--command", "memory-harness"),
        ("--require", "npm test | tail"),
        ("--tool", "*"),
        ("--tool", "Bash(git push)"),
        ("--edit", "**"),
        ("--edit", "../other"),
        ("--commit", "*.{png,jpg}"),
        ("--branch", "*"),
        ("--branch", "main, master"),
    ],
)
def test_a_trigger_that_cannot_be_used_is_refused_with_an_example(box, trigger):
    said = box.cli("rule", "add", "No", *trigger, status=1)
    assert f'An example of one that can: {trigger[0]} "' in said
    assert not box.sh("git status --porcelain")


def test_an_action_needs_a_trigger_and_a_rule_has_one_place(box):
    assert "needs a trigger" in box.cli("rule", "add", "No", "--then", "deny", status=1)
    assert "one place" in box.cli("rule", "add", "No", "--local", "--user", status=1)


def test_a_repeat_is_left_out_and_may_add_a_trigger_but_never_loosens_one(box):
    rule = add(box, "'No Docker'")
    assert add(box, "'no docker.'") == rule
    assert add(box, "'No Docker' --command docker --then deny") == rule
    assert f"--replaces {rule}" in box.cli("rule", "add", "No Docker", "--command", "x", status=1)
    assert box.read(RULES).count("Docker") == 1 and listed(box, rule)["then"] == "deny"


def test_replacing_drops_the_old_rule_from_wherever_it_is(box):
    box.cli("remember", "preference", "Keys are camelCase")
    (old,) = [rule for rule in box.json("rule", "list") if "camel" in rule["text"]]
    new = add(box, f"'Keys are snake_case' --replaces {old['id']}")
    add(box, f"'Keys are snake_case' --edit api --replaces {new}")
    assert [text for text in texts(box) if "Keys" in text] == ["Keys are snake_case"]
    assert "camel" not in box.cli("boot")


def test_replacing_a_rule_that_is_not_there_adds_nothing(box):
    assert "rule list" in box.cli("rule", "add", "New", "--replaces", "R-000000", status=1)
    assert "New" not in texts(box)


def test_the_replacement_of_a_local_rule_stays_out_of_git(box):
    add(box, f"Later --replaces {add(box, 'First --local')}")
    assert "Later" in texts(box) and not box.sh("git status --porcelain")


def test_dropping_leaves_every_other_byte(box):
    before = "\ufeff# Rules\r\n\r\n- Keep\r\n- Lose it,\r\n  wrapped\r\n- Keep too".encode()
    box.write(RULES, before)
    (rule,) = [rule for rule in box.json("rule", "list") if "Lose" in rule["text"]]
    box.cli("rule", "drop", rule["id"].lower())
    assert (box.root / RULES).read_bytes() == before.replace(b"- Lose it,\r\n  wrapped\r\n", b"")


def test_a_path_is_kept_from_the_projects_root(box):
    box.write("web/src/a.ts", "")
    assert listed(box, add(box, "A --edit 'src/*.ts'", cwd=box.root / "web"))["triggers"] == {
        "edit": ["web/src/*.ts"]
    }
    box.cli("rule", "add", "B", "--edit", str(box.root / "web/src"))
    assert "edit: `/web/src`" in box.read(RULES)


@pytest.mark.parametrize("command", ["handoff", "checkpoint"])
def test_a_rule_goes_with_a_checkpoint_and_the_user_sees_one_line(box, agent, command):
    agent.write("cart.py")
    agent.run(command, "--done", "Cart", "--rule", "Amounts are cents", "--rule", "Add tests")
    assert {"Amounts are cents", "Add tests"} <= set(texts(box))
    lines = agent.last.notice.splitlines()
    assert len(lines) == 2 and 'added: "Amounts are cents."' in lines[0]
    assert not agent.last.context
    if command == "handoff":
        stop = agent.stop()
        assert not (stop.context or stop.notice or box.sh("git status --porcelain"))


def test_the_user_and_a_running_session_hear_of_a_change_made_elsewhere(box, agent):
    rule = add(box, "Cents")
    heard = agent.prompt()
    assert "Cents" in heard.context and heard.notice.count("\n") == 0 and "added" in heard.notice
    assert not agent.prompt().raw
    box.cli("rule", "drop", rule)
    heard = agent.write("cart.py")
    assert "No longer in force" in heard.context and f"rule {rule} dropped" in heard.notice


def test_a_bad_trigger_is_reported_once_and_its_words_reach_the_model(box):
    type_by_hand(box, "- No Docker [command: *; then: deny]")
    agent = box.agent()
    start = agent.start()
    assert "would match every call" in start.notice and "- No Docker" in start.context
    assert not (agent.prompt().notice or agent.before("docker ps").raw)


def test_the_bundle_gives_each_rule_once(box):
    box.cli("checkpoint", "--constraint", "Amounts are cents", "--constraint", "Only here")
    box.cli("remember", "preference", "Amounts are cents")
    box.write(".agent-memory/boot/20-conventions.md", "# Style\n\n- amounts are cents.\n- Tabs\n")
    add(box, "'Amounts are cents' --user")
    add(box, "'Amounts are cents'")
    agent = box.agent()
    for given in (agent.start().context, agent.fire("subagent-start", agent_id="a").context):
        assert given.lower().count("amounts are cents") == 1
        assert "Only here" in given and "Left out" not in given
    assert texts(box).count("Amounts are cents") == 2  # The project's, and the user's own.


def test_rules_are_trimmed_last_and_the_bundle_names_what_it_left_out(box):
    box.write(
        ".agent-memory/boot/15-long.md", "".join(f"- Fact {n} of many.\n" for n in range(900))
    )
    lines = [f"- Rule number {n} holds [R-{n:06}; command: `tool{n}`]" for n in range(1000)]
    type_by_hand(box, "\n".join(lines[:100]))
    bundle = box.cli("boot")
    assert bundle.count("Rule number") == 100 and "part of .agent-memory/boot/15-long.md" in bundle

    type_by_hand(box, "\n".join(lines[100:]))
    add(box, "'Has no trigger'")
    agent = box.agent()
    start = agent.start()
    assert f"part of {RULES}" in start.context and not start.notice
    assert "Has no trigger" in start.context and "Write the cart." in start.context
    assert "Rule number 0 holds" in agent.before("tool0").reason


@pytest.mark.parametrize(
    ("prompt", "is_firm"),
    [
        ("Fix the cart. Never touch the lock file.", True),
        ("from now on use pnpm", True),
        ("Add tax, and always run the linter", True),
        ("It always fails on Mondays", False),
        ("I never saw that. Never mind, fix it", False),
    ],
)
def test_a_firm_prompt_gets_one_line_once_in_a_cycle(agent, prompt, is_firm):
    assert ("rule add" in agent.prompt(prompt).context) == is_firm
    assert "rule add" not in agent.prompt(prompt).context


@pytest.mark.parametrize(("dropped", "spared"), [("", "--user"), ("--local", ""), ("--user", "")])
def test_a_drop_spares_the_same_words_in_another_place_and_names_them(box, dropped, spared):
    kept = add(box, f"Tabs {spared}")
    said = box.cli("rule", "drop", add(box, f"Tabs {dropped}"))
    assert f"as {kept}" in said and listed(box, kept)


def test_the_replacement_of_a_personal_preference_stays_out_of_git(box):
    box.cli("remember", "preference", "Answer in German", "--user")
    add(box, f"'Answer in French' --replaces {box.json('rule', 'list')[-1]['id']}")
    assert texts(box)[-1] == "Answer in French" and not box.sh("git status --porcelain")


def test_an_action_alone_keeps_the_triggers_of_the_rule_that_it_replaces(box, agent):
    rule = add(box, "No --command docker --then deny")
    assert f"--replaces {rule} --then ask" in agent.before("docker ps").reason
    add(box, f"No --replaces {rule} --then ask")
    assert agent.before("docker ps").decision == "ask"


def test_a_rule_with_a_secret_in_it_is_shown_masked_and_can_be_dropped(box):
    type_by_hand(box, f"- The key is ghp_{'a1B2c3D4e5' * 4}"[:-4] + " [command: curl]")
    rule = box.json("rule", "list")[-1]
    assert not box.sh("grep -rl a1B2c3 .git .agent-memory/state || true")
    box.cli("rule", "drop", rule["id"])
    assert "a1B2c3" not in box.read(RULES) + rule["text"]


def test_without_git_there_is_no_local_place(bare):
    bare.sh("rm -rf .git")
    bare.cli("init")
    assert "Leave out --local" in bare.cli("rule", "add", "Mine", "--local", status=1)


def test_the_bundle_leaves_out_only_what_is_the_very_same_rule(box):
    add(box, "'Add tests'")
    box.cli("remember", "preference", "Add tests (keywords: x) but only for the API")
    box.write("PROGRESS.md", "## Constraints\n- Add tests\n\n## Next step\n- Add tests\n")
    bundle = box.cli("boot")
    assert "## Next step\n- Add tests" in bundle and "only for the API" in bundle
