"""Secrets in prompts, in JSON and in the archive, and the files that masking must not spoil."""

import json

import pytest

from tests.support.secrets import KEY, PASSWORD, TOKEN

ARCHIVE = ".agent-memory/archive"
ORIGINALS = ".agent-memory/state/originals"


def holders(box, value):
    """The folder of each file that has the value in it."""
    found = box.sh(
        f"grep -rlaF '{value}' . .git/memory-harness* --exclude-dir=.git || true"
    ).split()
    return {path.removeprefix("./").rpartition("/")[0] for path in found}


def test_a_password_in_a_prompt_is_neither_stored_nor_passed_on(box, agent):
    agent.prompt(f"Always connect with DB_PASSWORD={PASSWORD} and authorization: bearer {KEY}")
    agent.compact("manual")
    said = agent.start("compact").raw + box.cli("journal")
    assert "DB_PASSWORD=[redacted]" in said and PASSWORD not in said and KEY not in said
    assert holders(box, PASSWORD) | holders(box, KEY) == set()


@pytest.mark.parametrize("command", ["task list", "config", "skill list"])
def test_json_output_is_masked_and_still_json(box, command):
    words = f'use\n{TOKEN} and password="{PASSWORD}"'
    box.cli("task", "add", "TITLE")
    tasks = box.project.locations.file_for("tasks").name
    box.write(tasks, box.read(tasks).replace('"TITLE"', json.dumps(words)))
    box.configure(f"verify.command = {json.dumps(words)}")
    skill = f"---\nname: ship\ndescription: {json.dumps(words)}\n---\nShip.\n"
    box.write(".claude/skills/ship/SKILL.md", skill)
    said = json.dumps(box.json(*command.split()))
    assert "[redacted]" in said and TOKEN not in said and PASSWORD not in said


def test_a_usage_error_does_not_repeat_a_secret(box):
    said = box.cli("status", TOKEN, status=2)
    assert "[redacted]" in said and TOKEN not in said


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("decisions.log", f"2020-01-02 Connect with DB_PASSWORD={PASSWORD}\n"),
        ("ledger.json", json.dumps({"current_task": "Connect", "db_password": PASSWORD})),
    ],
    ids=["log", "ledger"],
)
def test_imported_state_is_archived_masked_and_its_original_is_kept_ignored(bare, name, content):
    bare.write(f".agent-memory/state/{name}", content)
    assert ORIGINALS in bare.cli("install")
    assert bare.read(f"{ARCHIVE}/{name}") == content.replace(PASSWORD, "[redacted]")
    assert holders(bare, PASSWORD) == {ORIGINALS}
    assert bare.sh(f"cat {ORIGINALS}/*") == content
    assert "originals" not in bare.sh("git status --porcelain --untracked-files=all")


def test_an_old_decision_is_archived_masked(box):
    entries = [f"## D-{n}: Choice {n}\n- Date: 2020-01-01\n- Why: reason {n}\n" for n in range(21)]
    box.write("DECISIONS.md", "# D\n\n" + "\n".join(entries).replace("reason 0", TOKEN))
    assert ORIGINALS in box.cli("gc")
    assert "Why: [redacted]" in box.read(f"{ARCHIVE}/decisions-2020-01.md")
    assert holders(box, TOKEN) == {ORIGINALS}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_what_a_deleted_branch_left_is_archived_masked_in_its_own_encoding(box, encoding):
    left = box.root / ".agent-memory/branches/gone/note.md"
    left.parent.mkdir(parents=True)
    left.write_bytes(f"Café uses {TOKEN}\r\n".encode(encoding))
    assert ORIGINALS in box.cli("gc")
    archived = (box.root / ARCHIVE / "branches/gone/note.md").read_bytes()
    assert archived == "Café uses [redacted]\r\n".encode(encoding)
    assert not left.parent.exists()


def test_a_link_is_archived_without_being_read(box):
    box.write("../outside.md", f"Private words, and {TOKEN}")
    box.sh("mkdir -p .agent-memory/branches/gone")
    (box.root / ".agent-memory/branches/gone/note.md").symlink_to(box.folder / "outside.md")
    box.cli("gc")
    assert (box.root / ARCHIVE / "branches/gone/note.md").is_symlink()
    assert holders(box, "Private words") == set()


def test_restore_keeps_a_value_that_the_file_still_has(box):
    box.write("PROGRESS.md", f"# Progress\n\nDB_PASSWORD={PASSWORD}\n\n## Next\nFirst.\n")
    box.cli("checkpoint", "--next", "Second.")
    box.cli("checkpoint", "--next", "Third.")
    assert "[redacted]" not in box.cli("restore")
    restored = box.read("PROGRESS.md")
    assert "Second." in restored and PASSWORD in restored

    box.write("PROGRESS.md", "Lost.\n")
    assert "This version has [redacted]" in box.cli("restore")
