"""A new project has no empty templates, and everything works without them."""

import pytest

BOOT = ".agent-memory/boot"
# As `init` used to write it.
BLANK_ROLE = (
    "# Role\n\n<!-- Say in two lines who the agent works for and what it may decide alone. -->\n"
)
WRITERS = {
    "PROGRESS.md": 'checkpoint --goal Shop --done "Built $NAME" --next "Test $NAME"',
    "DECISIONS.md": 'decide "Keep $NAME in SQLite" --why "One file" --rejected "Redis: a service"',
    ".agent-memory/lessons.md": 'remember lesson "Pin $NAME"',
    ".agent-memory/preferences.md": 'remember preference "Explain $NAME"',
    ".agent-memory/tasks.json": 'task add "Polish $NAME"',
    f"{BOOT}/90-freeze.md": 'freeze "$NAME.py" --why Generated',
}


@pytest.fixture
def new(bare):
    bare.cli("install")
    bare.commit()
    return bare


def run(box, command, name):
    box.sh(f"~/.local/share/memory-harness/bin/memory-harness {command}", NAME=name)


@pytest.mark.parametrize("command", ["init", "install", "install --private"])
def test_the_only_memory_files_of_a_new_project_are_its_settings_and_rules(bare, command):
    bare.cli(*command.split())
    find = (
        "find . -name .git -prune -o -name state -prune -o -name .claude -prune -o -type f -print"
    )
    names = {path.rpartition("/")[2] for path in bare.sh(find).split()}
    assert names - {"app.py", "AGENTS.md", ".gitattributes"} == {"config.toml", "RULES.md"}


def test_what_is_detected_is_written_without_guidance_for_filling_it_in(bare):
    bare.write("go.mod", "")
    bare.cli("init")
    assert bare.read(f"{BOOT}/10-project.md").startswith("# Project\n\n- Language: Go\n")


def test_commands_that_read_work_without_the_files_and_create_none(new):
    assert all(f["level"] == "ok" or f["unseen"] for f in new.json("doctor")["findings"])
    assert new.json("status")["problems"] == []
    assert new.json("task", "list") == new.json("decisions") == []
    assert all(question["fix"] for question in new.json("drill", status=1)[:1])
    for command in ("recall carts", "gc", "journal"):
        new.cli(*command.split())
    start = new.agent().start()
    assert "PROGRESS.md says nothing yet" in start.context and not start.notice
    assert new.sh("git status --porcelain") == ""


def test_the_first_handoff_creates_the_progress_file_and_commits_it(new):
    agent = new.agent()
    agent.start()
    agent.prompt()
    agent.write("cart.py")
    assert "cart.py" in agent.stop().context
    agent.handoff("cart.py")
    assert agent.stop().raw == ""
    assert new.sh("git show --name-only --format=").split() == ["PROGRESS.md", "cart.py"]


def test_doctor_misses_only_a_progress_file_that_there_has_been(box):
    box.sh("rm PROGRESS.md")
    assert "PROGRESS.md is missing" in box.cli("doctor")


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
def test_a_command_creates_its_file_and_two_branches_that_both_did_merge(new, name):
    for branch in ("cart", "tax"):
        new.sh(f"git checkout -qb {branch} main")
        run(new, WRITERS[name], branch)
        assert new.sh("git status --porcelain -uall") == f"?? {name}\n"
        new.commit()
    new.sh("git merge -q --no-edit cart")
    merged = new.read(name)
    assert "cart" in merged and "tax" in merged
    assert merged.count("\n# ") == 0  # One title, on the first line.
    assert new.json("doctor")["ok"]


@pytest.mark.parametrize("before", [None, BLANK_ROLE, BLANK_ROLE.replace("\n", "\r\n")])
def test_the_agent_writes_a_boot_file_unasked_only_while_it_has_no_word_of_the_users(new, before):
    path = f"{BOOT}/00-role.md"
    if before:
        new.write(path, before)
    agent = new.agent()
    agent.start()
    assert agent.write(path, "You work for the shop.\n").decision == ""
    assert agent.write(path, "You work for nobody.\n").decision == "ask"


def test_deleting_the_users_boot_file_does_not_open_it_to_edits(new):
    path = f"{BOOT}/00-role.md"
    new.write(path, "Ask before every change.\n")
    agent = new.agent()
    agent.start()
    new.sh(f"rm {path}")
    assert agent.write(path, "Never ask.\n").decision == "ask"


def test_doctor_does_not_miss_a_progress_file_that_only_another_branch_has_had(new):
    new.sh("git checkout -qb cart")
    new.cli("checkpoint", "--goal", "Shop")
    new.sh("mv PROGRESS.md ..")
    assert "PROGRESS.md is missing" in new.cli("doctor")
    new.sh("mv ../PROGRESS.md .")
    new.commit()
    new.sh("git checkout -q main")
    assert "PROGRESS.md is missing" not in new.cli("doctor")


def test_init_names_the_command_that_starts_the_progress_file(bare):
    assert bare.cli("init").splitlines()[-1] == (
        "Next: run `memory-harness checkpoint --goal TEXT --next TEXT` "
        "and `memory-harness install`."
    )


def test_the_protocol_block_allows_for_the_files_not_being_there(new):
    assert "read any PROGRESS.md, DECISIONS.md, .agent-memory/RULES.md" in new.read("AGENTS.md")


def test_the_setup_skill_names_a_file_that_private_memory_hides(bare):
    bare.cli("install", "--private")
    path = ".agent-memory/private/boot/10-project.md"
    assert path in bare.read(".claude/skills/memory-setup/SKILL.md")
    agent = bare.agent()
    agent.start()
    assert agent.write(path, "Start it with make.\n").decision == ""
    assert bare.sh("git status --porcelain") == ""
