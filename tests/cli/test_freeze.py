import pytest

FREEZE = ".agent-memory/boot/90-freeze.md"
PROJECT = ".agent-memory/boot/10-project.md"
COMMAND = "~/.local/share/memory-harness/bin/memory-harness"


@pytest.mark.parametrize(
    ("folder", "given", "denied", "free"),
    [
        ("", "db", "db/a.sql", "dbx"),
        ("db", "*.sql", "db/a.sql", "a.sql"),
        ("db", "../app.py", "app.py", "db/app.py"),
        ("", "*.lock", "web/yarn.lock", "lock"),
        ("", "./*.lock", "yarn.lock", "web/yarn.lock"),
        ("", "[id]/我的 it's <!--.ts", "[id]/我的 it's <!--.ts", "[id]/b.ts"),
        ("", "a?b", "a`b", "ab"),
    ],
)
def test_an_edit_of_what_was_frozen_is_denied(box, agent, folder, given, denied, free):
    box.sh("mkdir db")
    box.cli("freeze", given, "--why", f"`{free}` needs it\n- `{free}`", cwd=box.root / folder)
    reply = agent.write(denied)
    assert reply.decision == "deny" and "needs it" in reply.reason
    assert agent.write(free).decision == ""


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("../x", "outside"),
        (".", "whole project"),
        ("a`b", "backtick"),
        ("a\nb", "?"),
        ("", "empty"),
    ],
)
def test_a_path_that_cannot_be_frozen_is_refused(box, given, said):
    assert said in box.cli("freeze", given, "--why", "w", status=1)
    assert box.sh("git status --porcelain") == ""


def test_nothing_is_frozen_twice(box):
    box.write(FREEZE, "- `db/` applied\r\n- `*.lock`")
    for given in ("db", "db/a.sql", "*.lock", str(box.root / "db")):
        assert "already frozen" in box.cli("freeze", given, "--why", "w")
    box.cli("freeze", "app.py", "--why", "w")
    assert (box.root / FREEZE).read_bytes() == b"- `db/` applied\r\n- `*.lock`\r\n- `app.py`: w\r\n"


def test_a_reason_cannot_comment_out_earlier_items(box):
    box.write(FREEZE, "<!-- open\n- `db/`\n")
    assert "open comment" in box.cli("freeze", "app.py", "--why", "a --> b", status=1)
    assert box.read(FREEZE) == "<!-- open\n- `db/`\n"


@pytest.mark.parametrize(
    ("before", "after", "reported"),
    [("true", "true", False), (f": > {FREEZE}", "true", True), ("true", f": > {FREEZE}", True)],
)
def test_only_changes_beside_the_commands_are_reported(box, before, after, reported):
    box.write(FREEZE, "# Freeze list\n")
    box.commit()
    agent = box.agent()
    agent.start()
    agent.prompt()
    agent.shell(f"{before} && {COMMAND} freeze a --why w && {COMMAND} freeze b --why w && {after}")
    assert ("without an approved edit" in agent.stop().notice) == reported


@pytest.mark.parametrize("detected", ["README", "go.mod"])
def test_a_boot_file_as_init_wrote_it_is_filled_in_once_without_a_prompt(bare, detected):
    bare.write(detected, "")
    agent = bare.installed().agent()
    agent.start()
    agent.prompt()
    assert agent.write(PROJECT, "Start it with `make`.\n").decision == ""
    assert "approved" not in agent.stop().notice
    assert agent.write(PROJECT, "Anything goes.\n").decision == "ask"
    assert agent.write(".agent-memory/RULES.md").decision == "ask"


def test_a_boot_file_that_the_user_touched_asks_even_after_it_is_reset(bare):
    bare.write("go.mod", "")
    agent, original = bare.installed().agent(), bare.read(PROJECT)
    bare.write(PROJECT, original.replace("go test", "go test -race"))
    agent.start()
    call = agent.call("Edit", {"file_path": PROJECT})
    assert agent.fire("pre-tool", **call).decision == "ask"
    bare.write(PROJECT, original)
    assert agent.fire("pre-tool", **call).decision == "ask"
