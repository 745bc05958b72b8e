"""Listing and dropping the rules that stand outside RULES.md."""

import pytest

from memory_harness.errors import Fault
from memory_harness.rules import older, reading
from tests.support.sandbox import as_on_a_forge, progress

CONVENTIONS = ".agent-memory/boot/20-conventions.md"
WORDS = "Use whole cents"


def texts(box):
    return sorted(rule.text for rule in older.listed(box.project))


def drop(box, words=WORDS):
    return older.drop(box.project, reading.id_of_words(words))


def fill_every_place(box, words):
    box.write(CONVENTIONS, f"# Conventions\n\nRead these first.\n\n- {words[0]}\n")
    box.cli("checkpoint", "--constraint", words[1])
    reasons = ("--why", "Sums are exact", "--rejected", "Floats: they round")
    box.cli("decide", "Store integers", *reasons, "--constraint", words[2])
    box.cli("remember", "preference", words[3], "--keywords", "money")
    box.cli("remember", "preference", words[4], "--user")


def test_each_place_is_listed_with_its_source_date_and_reason(box):
    fill_every_place(box, ["One", "Two", "Three", "Four", "Five"])
    box.cli("freeze", "app.py", "--why", "It is signed")
    rules = {rule.text: rule for rule in older.listed(box.project)}
    assert {text: rule.source for text, rule in rules.items()} == {
        "One": CONVENTIONS,
        "Two": "PROGRESS.md",
        "Three": "DECISIONS.md",
        "Four": ".agent-memory/preferences.md",
        "Five": f"{box.home}/.config/memory-harness/preferences.md",
        "`app.py`: It is signed": ".agent-memory/boot/90-freeze.md",
    }
    assert rules["Three"].why == "Sums are exact"
    assert rules["Three"].date == rules["Four"].date != ""
    frozen = rules["`app.py`: It is signed"]
    assert (frozen.edits, frozen.then) == (["app.py"], "deny")
    box.cli("config", "set", "guards.frozen", "false")
    assert not any(rule.triggers for rule in older.listed(box.project))


def test_a_drop_takes_the_words_out_of_every_place_and_restore_undoes_it(box):
    fill_every_place(box, [WORDS, f"{WORDS}.", WORDS.lower(), WORDS, WORDS])
    before = box.read("DECISIONS.md")
    assert drop(box, "Something else") == []
    assert len(drop(box)) == 4 and len(texts(box)) == 1
    assert older.drop(box.project, reading.id_of_words(WORDS), "user") and texts(box) == []
    assert "Store integers" in box.cli("decisions")
    box.cli("restore", "DECISIONS.md")
    assert box.read("DECISIONS.md") == before
    box.cli("restore", f"{box.home}/.config/memory-harness/preferences.md")
    assert texts(box) == [WORDS, WORDS.lower()]


def test_a_dropped_freeze_item_is_no_longer_enforced(agent):
    agent.box.cli("freeze", "app.py", "--why", "Signed")
    assert agent.write("app.py").decision == "deny"
    drop(agent.box, "`app.py`: Signed")
    assert agent.write("app.py").decision != "deny"


# What stands between « and » is to go.
LAYOUTS = [
    (CONVENTIONS, "- Tabs\n«- Use whole\n  cents\n»- No globals"),
    (CONVENTIONS, "- Tabs\n«- Use whole cents»"),
    ("PROGRESS.md", "## Constraints\n«- Use whole cents\n»\n## Next step\nGo.\n"),
    ("PROGRESS.md", "Goal: ship\n«Constraints: Use whole cents\n»Next: go\n"),
    ("PROGRESS.md", "- Constraints:\n«  - Use whole cents\n»  - Tabs\n- Next: go\n"),
    (
        "PROGRESS.md",
        "## 2026-01-01\n- Constraints:\n«  - Use whole cents\n»  - Tabs\n\n"
        "## 2026-01-02\n- Constraints:\n«  - Use whole cents\n»  - Tabs\n",
    ),
    ("DECISIONS.md", "## D-1: Use whole cents\n- Why: exact\n«- Constraint: Use whole cents\n»"),
    ("DECISIONS.md", "## D-1: Integers\n«- **Constraint:** Use whole\n  cents\n»- Why: exact\n"),
    ("DECISIONS.md", "- 2026-01-01: Integers. Reason: exact.« Constraint: Use whole cents»\n"),
    ("DECISIONS.md", "| Decision | Constraint |\n|---|---|\n| Integers |« Use whole cents» |\n"),
    (
        ".agent-memory/archive/decisions-2026-01.md",
        "## D-1: Integers\n- Why: exact\n- Constraints:\n«  - Use whole cents\n»  - Tabs\n",
    ),
    (
        "adr/0001-integers.md",
        "# 1. Integers\n\n## Status\n\nAccepted\n\n## Constraints\n\n«- Use whole cents\n»- Tabs\n",
    ),
]


@pytest.mark.parametrize(("name", "marked"), LAYOUTS)
def test_only_the_rule_goes_whatever_the_layout(box, name, marked):
    box.write(".agent-memory/config.toml", 'paths.decision_records = "adr"\n')
    parts = marked.replace("»", "«").split("«")
    box.write(name, "".join(parts))
    assert [rule.source for rule in drop(box)] == [name]
    assert box.read(name) == "".join(parts[::2])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_encoding_and_each_line_ending_stay(box, encoding):
    box.write(CONVENTIONS, f"- A\r\n- {WORDS}\n- B\n- C\r\n- {WORDS}\r\n- D".encode(encoding))
    drop(box)
    assert (box.root / CONVENTIONS).read_bytes() == "- A\r\n- B\n- C\r\n- D".encode(encoding)


def test_an_older_entry_of_a_log_does_not_come_back_into_force(box):
    log = f"## 2026-01-01\nConstraints: Use floats\n\n## 2026-01-02\nConstraints: {WORDS}\n"
    box.write("PROGRESS.md", log)
    assert texts(box) == [WORDS]
    drop(box)
    assert texts(box) == [] and "Use floats" in box.read("PROGRESS.md")


def test_a_superseded_decision_gives_no_rule(box):
    box.write("DECISIONS.md", f"## D-1: Integers\n- Constraint: {WORDS}\n- Superseded by: D-2\n")
    assert texts(box) == [] and drop(box) == []


def test_a_secret_is_listed_masked_and_its_rule_can_be_dropped(box):
    box.write(CONVENTIONS, f"- Push with ghp_{'a1B2' * 9}\n")
    (text,) = texts(box)
    assert "a1B2" not in text
    drop(box, text)
    assert box.read(CONVENTIONS) == ""


@pytest.mark.parametrize("has_written", [False, True])
def test_a_constraint_dropped_on_a_branch_stays_gone_after_the_merge_and_gc(box, has_written):
    box.cli("config", "set", "memory.per_branch", "true")
    box.cli("checkpoint", "--constraint", WORDS, "--constraint", "Tabs")
    as_on_a_forge(box)
    box.sh("git checkout -qb cart")
    if has_written:
        box.cli("checkpoint", "--next", "Cart")
    drop(box)
    assert texts(box) == ["Tabs"]
    box.commit()
    box.sh("git checkout -q main")
    box.cli("checkpoint", "--goal", "Another goal")
    box.commit()
    box.sh("git merge -q --no-edit cart; git branch -qd cart")
    box.cli("gc")
    assert texts(box) == ["Tabs"]


def test_a_constraint_of_the_branch_below_stays_gone_too(box):
    box.cli("config", "set", "memory.per_branch", "true")
    box.commit()
    box.sh("git checkout -qb cart")
    box.cli("checkpoint", "--constraint", WORDS, "--constraint", "Tabs")
    box.commit()
    box.sh("git checkout -qb tax")
    box.cli("checkpoint", "--next", "Tax")
    drop(box)
    box.commit()
    box.sh("git checkout -q main; git merge -q tax; git branch -qd cart tax")
    box.cli("gc")
    assert texts(box) == ["Tabs"]


@pytest.mark.parametrize("branch", ["main", "cart"])
def test_private_memory_never_writes_the_repositorys_files(bare, branch):
    bare.write("PROGRESS.md", progress(more=f"\n## Constraints\n- {WORDS}\n- Tabs\n"))
    bare.write(CONVENTIONS, "- Tabs\n")
    bare.commit()
    bare.cli("install", "--private")
    bare.sh(f"git checkout -qB {branch}")
    drop(bare)
    with pytest.raises(Fault, match="which is the repository's own"):
        drop(bare, "Tabs")
    assert texts(bare) == ["Tabs", "Tabs"] and bare.sh("git status --porcelain") == ""
    bare.sh("git checkout -q main")
    assert WORDS not in texts(bare)


def test_dropping_a_constraint_is_no_checkpoint(agent):
    agent.checkpoint(more=f"\n## Constraints\n- {WORDS}\n")
    agent.write("cart.py")
    drop(agent.box)
    agent.step("Bash", {"command": "memory-harness rule drop R-1 && git add PROGRESS.md"})
    assert "does not cover cart.py" in agent.stop().context


def test_work_that_an_earlier_session_left_uncovered_is_still_named_after_a_drop(agent):
    agent.checkpoint(more=f"\n## Constraints\n- {WORDS}\n")
    agent.write("cart.py")
    agent.end()
    drop(agent.box)
    assert "cart.py" in agent.box.json("status")["stale"]
    assert "OUT OF DATE" in agent.box.agent().start().context


def test_a_handoff_on_a_branch_commits_the_main_file_that_a_drop_changed(box):
    box.cli("config", "set", "memory.per_branch", "true")
    box.cli("checkpoint", "--constraint", WORDS)
    box.commit()
    box.sh("git checkout -qb cart")
    agent = box.agent()
    agent.start()
    agent.prompt()
    agent.write("cart.py")
    agent.run("rule", "drop", reading.id_of_words(WORDS))
    agent.handoff("cart.py")
    assert box.sh("git status --porcelain") == "" and WORDS not in box.read("PROGRESS.md")
