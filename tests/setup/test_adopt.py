import json

import pytest

LEDGER = {
    "current_task": "Port the parser",
    "status": "in_progress",
    "last_file": "app.py",
    "last_line": 7,
    "next_action": "Handle tabs",
    "open_issues": ["Slow on big files"],
    "closed_issues": [{"id": 3}],
    "constraints_applied": ["No regex"],
    "mood": "fine",
}


@pytest.mark.parametrize(
    "names",
    [
        [f"memory/{n}.md" for n in ("project", "decisions", "preferences", "progress", "lessons")],
        ["AGENTS_STATE.md", "REQUIREMENTS.md"],
        ["boot/30-current-task.md", "boot/40-progress.md"],
        [".agent-memory/boot/30-current-task.md", ".agent-memory/boot/40-progress.md"],
    ],
)
def test_existing_files_are_used_in_place(bare, names):
    for number, name in enumerate(names):
        bare.write(name, f"- marker{number} is here\n")
    said, bundle = bare.cli("init"), bare.cli("boot")
    for number, name in enumerate(names):
        assert name in said and bundle.count(f"marker{number}") == 1
        assert bare.json("recall", f"marker{number}")[0]["path"] == name
        assert bare.read(name) == f"- marker{number} is here\n"
    assert not (bare.root / "PROGRESS.md").exists()


def test_a_feature_list_counts_as_tasks_and_is_never_written(bare):
    features = [{"description": "Log in", "steps": ["See the cart"], "passes": False}]
    content = json.dumps({"features": [*features, {"description": "Sign up", "passes": True}]})
    bare.write(".agent/feature_list.json", content)
    bare.cli("init")
    first, second = (task["id"] for task in bare.json("task", "list"))
    bare.write(
        ".agent/feature_list.json", content := content.replace("[{", '[{"name": "New"}, {', 1)
    )
    bare.cli("task", "start", first)
    assert f"{first}: Log in\n- Done when: See the cart\nOpen: F-" in bare.cli("boot")
    assert "Reopen it there" in bare.cli("task", "start", second, "--reopen", status=1)
    assert len(bare.json("recall", "log")) == 1
    assert bare.read(".agent/feature_list.json") == content


def test_committed_hand_written_state_is_imported_and_archived(bare):
    log = "2020-01-02 10:30 - Use tabs\n  over spaces\nno date here\n"
    bare.write(".agent-memory/state/decisions.log", log)
    bare.write(".agent-memory/state/ledger.json", json.dumps(LEDGER))
    bare.commit()
    assert bare.cli("install").count("Imported") == 2
    reply = bare.agent().start()
    facts = ["Port the parser", "in_progress", "app.py:7", "Handle tabs", "Slow on", '{"id": 3}']
    facts += ["No regex", "mood: fine", "Use tabs\n  over spaces", "no date here"]
    assert [fact for fact in facts if fact not in reply.context] == [] and not reply.notice
    assert bare.read(".agent-memory/archive/decisions.log") == log
    assert json.loads(bare.read(".agent-memory/archive/ledger.json")) == LEDGER


def test_a_checkpoint_never_overwrites_a_hand_written_ledger(box, agent):
    box.write(".agent-memory/state/ledger.json", json.dumps(LEDGER))
    agent.checkpoint("Newer.")
    box.cli("init")
    assert box.json("status")["next"] == "Newer."
    assert box.json("recall", "tabs")[0]["path"] == ".agent-memory/notes/ledger.md"


@pytest.mark.parametrize(
    "name",
    ["HANDOFF.md", ".planning/STATE.md", "memory-bank/activeContext.md", "docs/PROGRESS.md"],
)
def test_progress_kept_elsewhere_is_named_and_gets_no_rival(bare, name):
    bare.write(name, "# Where the work stands\n\n## Next step\nRefuse a renewal.\n")
    assert f"Using {name} as the progress file" in bare.cli("init")
    assert "Refuse a renewal." in bare.cli("boot") and not (bare.root / "PROGRESS.md").exists()


def test_the_choice_among_several_is_named_and_an_ignored_file_is_left(bare):
    for name in ("HANDOFF.md", "docs/PROGRESS.md", ".planning/STATE.md", "docs/DECISIONS.md"):
        bare.write(name, f"- Words of {name}\n")
    bare.write(".gitignore", "HANDOFF.md\n")
    said, bundle = bare.cli("init"), bare.cli("boot")
    assert "docs/PROGRESS.md as the progress file, rather than .planning/STATE.md" in said
    assert "Not using HANDOFF.md: git ignores it" in said and "Words of HANDOFF" not in bundle
    assert "Words of .planning" in bundle and "Words of docs/DECISIONS.md" in bundle
    assert not (bare.root / "DECISIONS.md").exists()
