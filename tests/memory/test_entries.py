import json

import pytest

from tests.support.sandbox import Sandbox, progress


@pytest.mark.parametrize(
    ("first", "second", "differs"),
    [
        ("Run the tests before committing", "Always run tests before you commit.", False),
        ("提交之前先运行测试", "提交之前请先运行测试。", False),
        ("Use tabs in the Makefile recipes", "Don't use tabs in the Makefile recipes", True),
        ("Run migrations before the slow tests", "Run migrations after the slow tests", True),
        ("Tests dürfen parallel laufen", "Tests dürfen nicht parallel laufen", False),
        ("Use C for the new parser module", "Use C++ for the new parser module", True),
        ("Use git branch -d to clean up", "Use git branch -D to clean up", True),
        ("The dev server listens on port 8080", "The dev server listens on port 8081", True),
        ("For new packages prefer pnpm over npm", "For new packages prefer npm over pnpm", True),
    ],
)
def test_only_an_exact_repeat_is_left_out_and_a_like_one_is_named(box, first, second, differs):
    box.cli("remember", "lesson", first)
    assert (first not in box.cli("remember", "lesson", second)) == differs
    assert "Not added" in box.cli("remember", "lesson", second)
    assert first in box.cli("boot") and box.cli("boot").count(second) == 1


def test_only_user_preferences_cross_projects(box):
    box.cli("remember", "preference", "Answer briefly", "--user")
    box.cli("remember", "preference", "Answer at length")
    assert "Only preferences" in box.cli("remember", "lesson", "x", "--user", status=1)
    assert "this project's word wins" in box.cli("boot")
    other = Sandbox(box.folder, "other").installed()
    assert [hit["text"][14:] for hit in other.json("recall", "answer")][:1] == ["Answer briefly"]
    assert "Answer briefly" in other.cli("boot") and "at length" not in other.cli("boot")


def test_skills_are_written_listed_and_shipped_ones_are_left_alone_once_edited(box):
    box.cli("skill", "new", "release", "--description", "Cut: a release", "--step", "Tag the zebra")
    assert "exists" in box.cli("skill", "new", "release", status=1)
    assert "lower-case" in box.cli("skill", "new", "../x", status=1)
    assert len(box.json("skill", "list")) == 6
    assert box.json("recall", "zebra")[0]["path"] == ".claude/skills/release/SKILL.md"
    box.write(".claude/skills/memory-recall/SKILL.md", "mine")
    box.cli("install")
    box.cli("uninstall")
    assert [skill["name"] for skill in box.json("skill", "list")] == ["memory-recall", "release"]


@pytest.mark.parametrize(
    ("front", "expected"),
    [
        ("description: >\n  Cut a release\n  and tag it.", "Cut a release and tag it."),
        ("description: 'It''s quoted'", "It's quoted"),
        ("hint: [a] [b]\ndescription: 'It''s beside bad YAML'", "It's beside bad YAML"),
        ("description: Use when: releasing", "Use when: releasing"),
        ("description: 2024-13-45", "2024-13-45"),
        ("description: [a, b]", "[a, b]"),
        ("description:\nname: mine", ""),
        ("- no mapping", ""),
    ],
)
def test_a_skills_description_is_read_as_yaml_or_else_as_its_line(box, front, expected):
    box.write(".claude/skills/mine/SKILL.md", f"---\n{front}\n---\ndescription: of the body\n")
    assert box.json("skill", "list")[-1]["description"] == expected


def test_drill_names_each_unanswered_question(box):
    said = box.cli("drill", status=1)
    assert said.count("UNANSWERED") == 3 and "Goal: Ship the shop." in said
    box.cli("checkpoint", "--blocker", "none", "--done", "All 4 tests pass")
    box.cli("decide", "SQLite", "--why", "Small", "--rejected", "Redis")
    assert "Why: Small" in box.cli("drill")


def test_restore_brings_back_a_checkpoint_or_a_commit_and_keeps_what_it_replaces(box, agent):
    agent.checkpoint("Never committed.")
    box.write("PROGRESS.md", b"\xff mangled")
    kept = box.cli("restore").split()[-1]
    assert box.read("PROGRESS.md") == progress("Never committed.")
    assert (box.root / kept).read_bytes() == b"\xff mangled"
    box.cli("restore", "--from", "HEAD")
    assert box.read("PROGRESS.md") == progress()
    box.sh("rm -r .agent-memory/RULES.md .agent-memory/state")
    box.cli("restore", "RULES.md")
    assert box.sh("git status --porcelain") == ""
    assert "not a memory file" in box.cli("restore", "app.py", status=1)


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        (
            {"PROGRESS.md": "See `src/gone.py` and `app.py`, in Next.js"},
            "do not exist: src/gone.py",
        ),
        ({"PROGRESS.md": "".join(f"## 2020-01-0{n}\nx\n" for n in range(1, 8))}, "diary"),
        ({f".agent-memory/boot/5{n}-x.md": "x" for n in range(8)}, "8 boot files"),
        ({".agent-memory/boot/50-x.md": "x" * 4000}, "oversized"),
        ({".agent-memory/boot/notes.md": "x"}, "not loaded"),
        ({"DECISIONS.md": "## Use tabs\n- Why: habit"}, "nothing rejected"),
        ({".agent-memory/lessons.md": "- Pin the linter\n- Always pin the linter"}, "duplicates"),
        (
            {
                ".agent-memory/tasks.json": json.dumps(
                    {"tasks": [{"id": "T1", "title": "Write the cart", "status": "done"}]}
                )
            },
            "T1 is closed, but PROGRESS.md has it as the next step",
        ),
    ],
)
def test_doctor_examines_the_memory(box, files, complaint):
    for name, content in files.items():
        box.write(name, content)
    (warning,) = (
        f for f in box.json("doctor")["findings"] if f["level"] != "ok" and not f["unseen"]
    )
    assert complaint in warning["detail"] and "Next.js" not in warning["detail"]


def test_a_merge_conflict_is_named_and_never_sealed(box):
    box.write("PROGRESS.md", "## Next\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    for command in ("doctor", "checkpoint"):
        assert "PROGRESS.md has a merge conflict (line 2)" in box.cli(command, status=1)


def test_what_checkpoint_replaces_can_be_restored_and_so_can_a_lost_folder(box):
    box.write("PROGRESS.md", progress("Typed, never sealed."))
    box.cli("checkpoint", "--next", "Other.")
    box.cli("restore")
    assert box.read("PROGRESS.md") == progress("Typed, never sealed.")
    box.sh("rm -r .agent-memory")
    box.cli("restore", ".agent-memory/RULES.md")
    assert "latest word wins" in box.read(".agent-memory/RULES.md")


def test_keywords_find_an_entry_and_do_not_hide_a_duplicate(box):
    box.cli("remember", "lesson", "Set TZ=UTC for the tests", "--keywords", "timezone, clock")
    box.cli("decide", "SQLite", "--why", "w", "--rejected", "r", "--keywords", "database")
    assert "TZ=UTC" in box.json("recall", "timezone")[0]["text"]
    assert "SQLite" in box.json("recall", "database")[0]["text"]
    assert "Not added" in box.cli("remember", "lesson", "Set TZ=UTC for the tests")
