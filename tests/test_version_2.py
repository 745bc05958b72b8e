"""What release 3977f78 stored must open whole in every later one. The fixtures never change."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from memory_harness.checkpoints import formats
from memory_harness.memory import amendments, backup, copies
from memory_harness.session import log_format
from memory_harness.session.session import Session
from memory_harness.state import kinds, store_files
from memory_harness.system import files

V2 = Path(__file__).parent / "fixtures/v2"
RECORDED_ROOT = "/projects/shop"
STATE = V2 / "shared/project/dot-agent-memory/state"


def files_under(folder):
    return [path for path in sorted(folder.rglob("*")) if path.is_file()]


def unpack(box, name):
    """Make the sandbox into the recorded project, with its commits and its user's data."""
    source = V2 / name
    shutil.rmtree(box.root)
    box.root.mkdir()
    commits = shlex.quote(str(source / "commits.fast-export"))
    box.sh(f"git init -q && git fast-import --quiet < {commits}")
    box.write(".git/HEAD", (source / "project/dot-git/HEAD").read_bytes())
    box.sh("git reset -q --hard")
    for path in files_under(source / "project"):
        place = str(path.relative_to(source / "project")).replace("dot-", ".")
        box.write(place, path.read_bytes())

    # Approvals and receipts are named by a digest of the path that they are about.
    root = json.dumps(str(box.root))
    for path in files_under(source / "data"):
        place = str(path.relative_to(source / "data"))
        for about in ("", "/.claude/settings.json", "/.claude/settings.local.json"):
            place = place.replace(
                files.digest(RECORDED_ROOT + about), files.digest(f"{box.root}{about}")
            )
        content = path.read_text()
        if content == RECORDED_ROOT:
            content = str(box.root)
        content = content.replace(json.dumps(RECORDED_ROOT), root)
        box.write(box.home / ".local/share/memory-harness" / place, content)
    return box


@pytest.fixture
def shared(box):
    preferences = (V2 / "shared/user-preferences.md").read_bytes()
    box.write(box.home / ".config/memory-harness/preferences.md", preferences)
    return unpack(box, "shared")


def resumed(box, session_id):
    agent = box.agent()
    agent.id = session_id
    return agent


def test_the_memory_files_and_settings_open(shared):
    bundle = shared.cli("boot")
    for words in ("Add tax.", "An expired code is refused", "Pin the linter", "Small commits"):
        assert words in bundle
    assert "Answer briefly" in bundle and "One database" in bundle and "It is generated" in bundle
    (decision,) = shared.json("decisions")
    assert (decision["title"], decision["pinned"]) == ("Keep carts in SQLite", True)
    assert "T3" in shared.cli(
        "task", "add", "Vouchers"
    )  # T2 was removed, so it is not given again.
    assert "release" in [skill["name"] for skill in shared.json("skill", "list")]
    assert shared.json("config")["verify"]["command"] == "make test"


def test_checkpoints_the_ledger_the_log_runs_and_the_learned_window_open(shared):
    store = shared.project.store
    sealed = formats.read_checkpoints(store)
    ledger = formats.Ledger.model_validate(store.read("ledger.json"))
    assert len(sealed) == len(shared.stored("checkpoint")) == 3
    assert (sealed[-1].next, ledger.checkpoint) == ("Add tax.", sealed[-1].id)
    reasons = [formats.Snapshot.model_validate(s).reason for s in shared.stored("snapshot")]
    assert reasons == ["automatic compaction", "session end"]
    assert len(log_format.read_log(store)) == store.read_bytes("events.jsonl").count(b"\n") > 5
    assert shared.json("status")["verification"]["command"] == "make test"
    assert "an earlier automatic compaction" in shared.cli("doctor", "--fix")


def leaves(record):
    for key, value in record.items():
        if isinstance(value, dict) and key not in ("given", "protected", "watched", "subagents"):
            yield from leaves(value)
        else:
            yield key, value


@pytest.mark.parametrize("session_id", ["ended", "running"])
def test_a_session_keeps_every_value(shared, session_id):
    stored = json.loads((STATE / f"sessions/{session_id}.json").read_text())
    opened = list(leaves(Session.load(shared.project.store, session_id).stored()))
    lost = {key for key, value in leaves(stored) if (key, value) not in opened}
    become_notes = {"shell_times", "revisions", "noted", "committed"}
    assert lost == {"version", "first_request", "latest_request"} | become_notes


def test_the_journals_open(shared):
    rows = shared.json("journal", "--session", "ended")["entries"]
    said = [(row["kind"], row["text"]) for row in rows]
    assert ("prompt", "Build the cart. Never round before the total.") in said
    assert ("todos", "Write the cart") in said and ("reply", "The cart is built.") in said
    assert "basis points" in shared.cli("recall", "basis points")
    start = resumed(shared, "running").start("compact")
    assert "Keep every rate in basis points." in start.context + start.journal


def test_a_session_that_was_under_way_goes_on(shared):
    refusal = resumed(shared, "running").stop().context
    assert "does not cover" in refusal and "tax.py" in refusal


def test_all_old_text_moves_into_the_history(shared):
    store = shared.project.store
    shared.sh("rm -r .agent-memory/state/checkpoints")  # One has the same words.
    assert "left out of a merge" in shared.cli("recall", "Translate the invoices")
    old = [path for top in ("copies", "replaced", "merged") for path in files_under(STATE / top)]
    names = store_files.everything(store)
    new = [name for name in names if name.startswith("history/") and "amended" not in name]
    assert sorted(map(store.read_bytes, new)) == sorted(path.read_bytes() for path in old)
    assert [name for name in names if not kinds.kind_of(name)] == []

    assert len(copies.read_all(store, "PROGRESS.md")) == 5
    listed = shared.cli("restore", "preferences.md", "--list")
    (version,) = [line.split()[0] for line in listed.splitlines() if "copy" in line]
    shared.cli("restore", "preferences.md", "--from", version)
    assert "An uncommitted preference" in shared.read(".agent-memory/preferences.md")
    for name, before, after in json.loads((STATE / "amendments.json").read_text())["steps"]:
        assert amendments.explain(store, name, before, after)
        assert not amendments.explain(store, name, after, before)


def test_forget_reaches_all_of_it(shared):
    state = shared.root / ".agent-memory/state"
    for words in ("Never round before the total", "Translate the invoices", "was thrown away"):
        assert any(words.encode() in path.read_bytes() for path in files_under(state))
        shared.cli("forget", "--matching", words, "--yes")
        assert not any(words.encode() in path.read_bytes() for path in files_under(state))


def test_the_approval_the_trail_and_the_receipt_hold(shared):
    assert "exit 0" in shared.cli("verify")
    agent = resumed(shared, "running")
    agent.cwd = shared.folder  # Only the trail says where its project is.
    assert "Add tax." in agent.start("compact").context
    shared.cli("uninstall")
    assert json.loads(shared.read(".claude/settings.json")) == {"hooks": {}}


def test_the_folders_of_branches_open(box):
    unpack(box, "branches")
    bundle = box.cli("boot") + box.cli("task", "list")
    assert "Finish tax." in bundle
    for words in ("Keep {} apart", "Polish {}", "Test {} first", "Review {} twice", "{}.lock"):
        assert words.format("tax") in bundle and words.format("feature/Cart") in bundle
    box.sh("git checkout -q feature/Cart")
    assert box.json("status")["next"] == "Finish feature/Cart."


def test_private_memory_and_its_commit_ban_open(box):
    unpack(box, "private")
    bundle = box.cli("boot")
    for words in ("Send the fix.", "Fixed the total", "Keep notes private", "Upstream squashes"):
        assert words in bundle
    assert "The user asked for none" in resumed(box, "in-private").start("compact").context
    assert box.sh("git status --porcelain") == " M app.py\n"


def test_private_memory_comes_back_from_its_backup(box):
    unpack(box, "private")
    copy = Path(backup.folder(box.project.checkout))
    saved = {path.relative_to(copy): path.read_bytes() for path in files_under(copy)}
    shutil.rmtree(box.root / ".agent-memory")
    box.cli("install", "--private")
    home = box.root / ".agent-memory/private"
    assert len(saved) > 10 and {name: (home / name).read_bytes() for name in saved} == saved
