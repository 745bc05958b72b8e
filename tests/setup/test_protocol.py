import pytest

BEGIN, END = "<!-- memory-harness:begin -->", "<!-- memory-harness:end -->"
OLD = (
    f"{BEGIN}\n## Handoff protocol\n\n- Before you stop, commit your own changes by name.\n{END}\n"
)
HANDOFF = "`memory-harness handoff PATH... --done TEXT --next TEXT -m MESSAGE`"
CHECKPOINT = "`memory-harness checkpoint --done TEXT --next TEXT`"


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("stop.dirty", "off", CHECKPOINT),
        ("stop.max_refusals", "0", CHECKPOINT),
        ("paths.progress", "docs/{now}.md", "read any docs/{now}.md,"),
    ],
)
def test_every_hosts_block_follows_the_settings(box, key, value, said):
    box.cli("install", "--host", "gemini")
    original = box.read("AGENTS.md")
    assert HANDOFF in original and len(original) < 70 * 4
    box.cli("config", "set", key, value)
    assert said in box.read("AGENTS.md") and said in box.read("GEMINI.md")
    box.cli("config", "unset", key)
    assert box.read("AGENTS.md") == box.read("GEMINI.md") == original


def test_without_git_nothing_speaks_of_commits(bare):
    bare.sh("rm -rf .git")
    assert "commit" not in bare.cli("install").partition("What changes for you")[2]
    assert CHECKPOINT in bare.read("AGENTS.md")


@pytest.mark.parametrize("command", ["init", "install", "install --scope user", "doctor --fix"])
def test_an_old_block_is_pointed_out_and_upgraded_in_place_but_not_by_hooks(box, command):
    block = box.read("AGENTS.md")
    box.write("AGENTS.md", f"Above.\n\n{OLD}\nBelow.\n")
    box.agent().start()
    assert "AGENTS.md is out of date" in box.cli("doctor")
    box.cli(*command.split())
    assert box.read("AGENTS.md") == f"Above.\n\n{block}\nBelow.\n"
    assert box.sh("cat .agent-memory/state/history/replaced/*") == OLD
    box.cli("uninstall", "--scope", "user")
    box.cli("uninstall")
    assert box.read("AGENTS.md") == "Above.\n\nBelow.\n"


@pytest.mark.parametrize(
    "original",
    [
        *(b"", b"\n", b"Mine.", b"Mine.\n", b"Mine.\n\n\n", b"a\r\nb\nc\r\n", b"a\r\nb", b"a\rb\r"),
        f"We keep a `{BEGIN}` block.\n".encode(),
        "\ufeff商店 a\r\n".encode("utf-16-le"),
    ],
)
def test_uninstall_gives_the_file_back_byte_for_byte(bare, original):
    path = bare.root / "CLAUDE.md"
    bare.write("CLAUDE.md", original)
    bare.cli("install")
    bare.cli("config", "set", "stop.dirty", "off")
    assert "Would remove the protocol" in bare.cli("uninstall", "--dry-run")
    assert path.read_bytes() != original
    bare.cli("uninstall")
    assert path.read_bytes() == original


@pytest.mark.parametrize("other", [("--host", "codex"), ("--scope", "user")])
def test_the_block_stays_while_something_installed_reads_it(box, other):
    box.cli("install", *other)
    assert "still reads" in box.cli("uninstall")
    assert HANDOFF in box.read("AGENTS.md")
    box.cli("uninstall", *other)
    assert not (box.root / "AGENTS.md").exists()


def test_a_block_without_its_end_costs_the_user_no_text(bare):
    bare.write("AGENTS.md", f"{BEGIN}\nMine.\n")
    assert "has no end" in bare.cli("install")
    bare.cli("uninstall")
    assert bare.read("AGENTS.md") == f"{BEGIN}\nMine.\n"


def test_install_says_what_changes_under_the_settings(bare):
    said = bare.cli("install")
    parts = ("updates PROGRESS.md and commits", "config set stop.dirty off", "do not commit")
    parts += ("config set bundle.requests false", "Bash(memory-harness handoff:*)")
    assert [part for part in parts if part not in said] == [] and said.count("\n") < 15
    assert "handoff:*" not in bare.cli("install", "--host", "codex")
    bare.configure('stop.dirty = "off"', "bundle.requests = false")
    changes = bare.cli("install").partition("What changes for you")[2]
    assert "updates PROGRESS.md at" in changes
    assert "commit" not in changes and "journal" not in changes


def test_the_block_leads_someone_without_the_tool_to_every_file_of_rules(box):
    box.cli("config", "set", "memory.per_branch", "true")
    box.sh("git checkout -qb cart")
    box.cli("rule", "add", "Amounts are whole cents")
    named = [word.rstrip(",") for word in box.read("AGENTS.md").split() if "RULES.md" in word]
    read = box.sh(f"cat {' '.join(named)}")
    assert "whole cents" in read and "Keep secrets out" in read
