"""What version 1 stored must open whole in every later release. The fixtures never change."""

import json
import shutil
from pathlib import Path

import pytest

from memory_harness.checkpoints import formats
from memory_harness.memory.decisions import lookup
from memory_harness.session import log_format
from memory_harness.system import files

V1 = Path(__file__).parent / "fixtures/v1"


@pytest.fixture
def old(box):
    shutil.copytree(V1 / "memory", box.root / ".agent-memory", dirs_exist_ok=True)
    data, settings = box.home / ".local/share/memory-harness", box.root / ".claude/settings.json"
    places = {
        "PROGRESS.md": box.root / "PROGRESS.md",
        "DECISIONS.md": box.root / "DECISIONS.md",
        "claude-settings.json": settings,
        "user-preferences.md": box.home / ".config/memory-harness/preferences.md",
        "receipt.json": data / f"receipts/{files.digest(str(settings))}.json",
        "trust.json": data / f"trust/{files.digest(str(box.root))}.json",
    }
    for name, place in places.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        root = json.dumps(str(box.root))
        place.write_text((V1 / name).read_text().replace('"/projects/shop"', root))
    box.write("Makefile", "test:\n\ttrue\n")
    return box


def test_the_memory_files_and_settings_open(old):
    bundle = old.cli("boot")
    for words in ("Add tax.", "Done when: Totals add up", "Pin the linter", "Small commits"):
        assert words in bundle
    assert "Answer briefly" in bundle and "- Constraint: One database" in bundle
    found = lookup.all_decisions(old.project)
    assert len(found) == 21 and "archive" in found[0].path
    assert [(d.status == "superseded", d.pinned) for d in found[-2:]] == [
        (True, False),
        (False, True),
    ]
    assert old.json("config")["stop"]["max_refusals"] == 2


def test_checkpoints_the_ledger_the_log_and_runs_open(old):
    store = old.project.store
    (sealed,) = formats.read_checkpoints(store)
    ledger = formats.Ledger.model_validate(store.read("ledger.json"))
    assert (sealed.next, sealed.changed, ledger.checkpoint) == ("Add tax.", ["cart.py"], sealed.id)
    reasons = [formats.Snapshot.model_validate(s).reason for s in old.stored("snapshot")]
    assert reasons == ["automatic compaction", "session end"]
    assert len(log_format.read_log(store)) == store.read_bytes("events.jsonl").count(b"\n") > 5
    assert old.json("status")["verification"]["command"] == "make test"
    assert "copy" in old.cli("restore", "lessons.md", "--list")


def test_a_session_and_a_learned_window_open(old):
    assert old.json("status")["gauge"]["tokens"] == 100_000
    old.cli("install")  # The settings lack hooks that came later.
    assert "an earlier automatic compaction" in old.cli("doctor")
    agent = old.agent()
    agent.id = "fixture"
    start = agent.start("compact")
    assert "> Build the cart." in start.journal and "tax.py, cart.py" in start.context


def test_the_approval_the_installed_hooks_and_their_receipt_hold(old):
    assert "exit 0" in old.cli("verify")
    old.cli("install")
    assert old.json("doctor")["ok"]
    old.cli("uninstall")
    assert old.read(".claude/settings.json") == '{\n  "hooks": {}\n}\n'


def test_the_names_of_stored_files_are_derived_as_they_were():
    assert files.digest("/projects/shop") == "d48ad3204905cf1e"
