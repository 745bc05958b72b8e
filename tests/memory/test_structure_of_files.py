"""People's files are read by their headings and nesting, in any language."""

import pytest

from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.progress import edit as progress_edit
from memory_harness.memory.progress.outline import Outline

FIELDS = "## Decision\n* {}\n## Rationale\n* One file\n## Implementation Details\n* Add orders.db\n"
GERMAN = "## Entscheidung\n{}\n## Begründung\n- Eine Datei\n- Kein Dienst\n"
RUSSIAN = "## {}\n* **Описание:** Один файл.\n* **Обоснование:** Проще копировать.\n"
FINNISH = "## {}\n### Tausta\n- Pieni\n- Nopea\n### Päätös\nTehdään.\n"
TABLE = "| Date | Decision | Why |\n|-|-|-|\n| 2031-01-02 | A | a |\n| 2031-01-03 | B | b |\n"
DECIDE = ("decide", "New", "--why", "w", "--rejected", "r")
SHAPES = [
    (FIELDS.format("Keep orders in SQLite"), ["Keep orders in SQLite"]),
    (FIELDS.format("A") + FIELDS.format("B") + "## C\n- Why: c\n", ["A", "B", "C"]),
    (GERMAN.format("A") + GERMAN.format("B"), ["A", "B"]),
    (RUSSIAN.format("Решение: SQLite"), ["Решение: SQLite"]),
    (RUSSIAN.format("A") + RUSSIAN.format("B"), ["A", "B"]),
    (FINNISH.format("A") + FINNISH.format("B"), ["A", "B"]),
    (
        "## Sending mail\n**Decision (original):** By cron.\n**Rules:**\n- One.\n- Two.\n",
        ["Sending mail"],
    ),
    ("## Use SQLite\nWe chose it since:\n- It is small\n- It is there\n", ["Use SQLite"]),
    (f"## Scope\nA shop.\n\n## Carnet\n{TABLE}", ["Scope", "A", "B"]),
    ("## Storage\n- **Orders:** SQLite\n- **Cache:** none\n", ["Orders: SQLite", "Cache: none"]),
    ("## Storage\nAs agreed.\n- A\n- B\n", ["A", "B"]),
    (
        "".join(f"## 2031-01-0{n}\n### Web\n- A{n}\n### Shop\n- B{n}\n" for n in (1, 2)),
        ["A1", "B1", "A2", "B2"],
    ),
    ("## Use PG\n### Pros\n- Fast\n### Cons\n- Large\n", ["Use PG"]),
    ("## Use PG\n### Context\nIt is slow.\n### Options\n- PG\n- Redis\n", ["Use PG"]),
    ("## ADR-1: A\n### ADR-2: B\nWords.\n### Notes\n", ["A", "B"]),
    ("- Read from the top.\n\n## D-1: A\n- Why: a\n", ["A"]),
    ("## Use Postgres\nIt is there.\n## Rejected alternatives\n- Redis\n", ["Use Postgres"]),
    ("## Use Postgres\nIt is there.\n## Alternatives considered\n- Redis\n", ["Use Postgres"]),
]


@pytest.mark.parametrize("title", ["", "# Decision log\n\n"])
@pytest.mark.parametrize(("content", "titles"), SHAPES)
def test_an_entrys_fields_are_not_decisions_of_their_own(title, content, titles):
    assert [found.title for found in decisions.parse(title + content, "D")] == titles


@pytest.mark.parametrize(("content", "titles"), SHAPES)
def test_superseding_one_entry_changes_how_no_other_is_read(box, content, titles):
    box.write("DECISIONS.md", f"# Decisions\n\n{content}")
    first, *others = [found["id"] for found in box.json("decisions")]
    new = box.cli(*DECIDE, "--supersedes", first).split()[1]
    read = {found["id"]: found["status"] for found in box.json("decisions")}
    assert read == {first: "superseded"} | dict.fromkeys([*others, new], "active")
    assert len(read) == len(titles) + 1


def test_gc_leaves_an_entry_that_would_be_read_otherwise_in_the_archive(box):
    days = [f"2020-01-{day:02}" for day in range(1, 26)]
    box.write("DECISIONS.md", "# D\n" + "".join(GERMAN.format(f"{day}: Wahl") for day in days))
    before = box.json("decisions")
    box.cli("gc")
    assert box.json("decisions") == before and len(before) == 25


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("- Estado: **superado** (v3)", "unclear"),
        ("- Estado: propuesta para validar", "proposed"),
        ("- Estado: aceptada", ""),
        ("- Status: no longer valid", "unclear"),
        ("- Status: Accepted with changes", ""),
        ("- Status: ~~Accepted~~ shelved", "unclear"),
        ("- Status: Accepted (superseded by ADR-4)", "superseded"),
        ("- Status: Supersedes ADR-0", ""),
        *((f"- Status: {word}", "") for word in ("Done", "Final", "Current", "In use (2031)")),
        ("- Status: Final draft", "unclear"),
        ("- Status: Acceptance pending", "unclear"),
        ("- Status: Accepted, later deprecated", "unclear"),
        ("- Status: Accepted, rollout pending", ""),
        ("- Date: 2031-01-02\n- State: Rejected", "unclear"),
        ("### Situação\nRejeitada", "unclear"),
        ("> Superseded by [ADR-4](4.md)\n\nWords.", "unclear"),
        ("- v1: deprecated\n- Status: Accepted", ""),
        ("Open-source parts only.", ""),
        ("**By:** Ann · **Status:** parked", "unclear"),
        ("- Context: it answers with `Status: 500`", ""),
        ("| Date | Status |\n|-|-|\n| 2031-01-02 | Rejected |", "rejected"),
        ("| Status | Date | Deciders |\n|-|-|-|\n| Accepted | 2031-01-02 | Ann |", ""),
        ("| Field | Value |\n|-|-|\n| Status | Rejected |\n| Date | 2031-01-02 |", "rejected"),
        ("| Status | Meaning |\n|-|-|\n| 404 | Gone |\n| 500 | Broken |", ""),
        (
            "### Status\n| Date | Status |\n|-|-|\n| 2031-2-1 | Retired |\n| 2031-1-1 | Active |",
            "superseded",
        ),
        (
            "Words.\n# Index\n| No. | Title | Status |\n|-|-|-|\n| ADR-1 | A | Rejected |",
            "rejected",
        ),
    ],
)
def test_a_stated_status_is_in_force_only_if_it_plainly_says_so(said, status):
    assert [found.status for found in decisions.parse(f"## ADR-1: A\n{said}\n", "D")] == [status]


def test_a_status_that_is_not_understood_is_shown_in_its_own_words_and_not_guarded(box, agent):
    box.write("DECISIONS.md", "## ADR-1: Cola\n- Estado: superado\n- Rejected: celery\n")
    assert "unclear    Cola [status: superado]" in box.cli("decisions")
    assert "status is not understood: ADR-1" in box.cli("doctor")
    assert "Estado: superado" in box.cli("boot")
    assert "ADR-1" not in agent.step("Bash", {"command": "pip install celery"}).raw


def test_an_entry_that_is_cut_to_its_title_keeps_a_status_under_an_unknown_label(box):
    older = f"## D-0: Sakot\n- Tila: hylätty\n- Miksi: {'Rahaa. ' * 20}\n"
    newer = "".join(f"\n## D-{n}: S\n- Why: {'Words. ' * 150}\n" for n in range(1, 20))
    box.write("DECISIONS.md", older + newer)
    assert "Sakot\n- Tila: hylätty" in box.cli("boot")


def test_a_records_title_passes_none_of_its_signs_on_to_the_next(bare):
    bare.write("docs/adr/0001-a.md", "# 1. `--force` is off\n\n## Status\n\nAccepted\n")
    bare.cli("init")
    assert bare.read(bare.cli(*DECIDE).split()[-1]).startswith("# 2. New\n")


def test_the_list_says_what_it_leaves_out(box):
    box.write("DECISIONS.md", "# D\n\nA preface.\n\n## D-1: A\n- Why: a\n\n## More\n- Tabs\n")
    assert "not plainly a decision: the text at DECISIONS.md:9." in box.cli("decisions")


def test_records_with_a_prefix_are_read_and_continued_and_those_with_no_number_are_named(box):
    for name in ("shop-001-sqlite", "notes-2024", "README"):
        box.write(f"doc/adr/{name}.md", "# SQLite\n\n## Status\n\nAccepted\n")
    box.configure("[paths]", 'decision_records = "doc/adr"')
    assert [found["id"] for found in box.json("decisions")] == ["ADR-001"]
    assert "doc/adr/shop-002-new.md" in box.cli(*DECIDE)
    for command in ("decisions", "doctor"):
        assert "doc/adr/notes-2024.md" in box.cli(command) and "README" not in box.cli(command)


@pytest.mark.parametrize("name", ["DECISIONS.md", "docs/adr/0001-a.md"])
@pytest.mark.parametrize("word", ["Aceptada", "Vigente"])
def test_superseding_replaces_a_status_in_any_language(bare, name, word):
    bare.write(name, f"# ADR-1: A\n\n## Estado\n\n{word}\n")
    bare.cli("init")
    new = bare.cli(*DECIDE, "--supersedes", "ADR-1").split()[1]
    assert bare.read(name).startswith(f"# ADR-1: A\n\n## Estado\n\nSuperseded by {new}\n")


@pytest.mark.parametrize(
    "heading",
    [
        *("## Siguiente paso", "## Nächste Schritte", "## Prochaines étapes", "## 次のステップ"),
        *("## Следующий шаг", "## Resume here", "## Next steps (priority: high)", "**Next steps**"),
        *("## Next 2-3 steps", "## Next steps for the release", "## 下一步行动"),
        *("## Next few steps", "## Next concrete action", "## Next three tasks"),
    ],
)
def test_what_is_read_as_the_next_step_is_replaced_as_one(heading):
    before = f"{heading}\nOLD\n"
    assert Outline(before).next_step()[0] == "OLD"
    assert progress_edit.update(before, "next", ["NEW"]).split() == [*heading.split(), "NEW"]


@pytest.mark.parametrize(
    "title",
    [
        *("Next meeting", "Next Auth session handling", "Next/Image migration"),
        *("Next release tasks", "Next quarter priorities", "Next onboarding session"),
    ],
)
def test_a_section_that_only_begins_with_next_is_neither_reported_nor_replaced(title):
    before = f"## {title}\nOn Monday\n"
    assert Outline(before).next_step()[0] == ""
    assert progress_edit.update(before, "next", ["NEW"]) == f"{before}\n## Next step\n\nNEW\n"


@pytest.mark.parametrize(
    ("topic", "status"), [("Open questions", "proposed"), ("Not doing", "rejected")]
)
def test_what_is_undecided_or_turned_down_is_not_in_force(topic, status):
    (found,) = decisions.parse(f"## {topic}\n- A cache\n", "D")
    assert found.status == status


@pytest.mark.parametrize("name", ["activeContext", "progress"])
def test_a_memory_bank_that_is_too_large_keeps_the_next_step_at_its_end(bare, name):
    filler = "".join(f"## Part {n}\n- {'Words of the past. ' * 9}\n" for n in range(90))
    for other in ("activeContext", "progress", "projectbrief", "techContext"):
        bare.write(f"memory-bank/{other}.md", f"# {other}\n{filler}")
    steps = "## Next Steps (Medium priority)\n- Add the tax rates\n"
    bare.write(f"memory-bank/{name}.md", f"# {name}\n{filler}{steps}")
    bare.cli("init")
    assert steps in bare.cli("boot")


@pytest.mark.parametrize("name", ["PROGRESS.md", ".agent-memory/RULES.md"])
def test_a_short_heading_with_nothing_under_it_is_given_too(box, name):
    box.write(name, "# Shop\n\n## Never rebase\n\n## Notes\nWords.\n")
    assert "## Never rebase\n" in box.cli("boot")


def test_a_new_entry_in_a_log_keeps_the_next_step_and_the_blockers():
    log = "## 2020-01-01\nNext: a\n\n## 2020-01-02\nNext: Add tax\nBlockers: No key\n"
    outline = Outline(progress_edit.update(log, "done", ["Totals"]))
    assert (outline.next_step()[0], outline.live("blockers")[0].text) == ("Add tax", "No key")


def test_the_list_shows_a_status_without_markup_and_does_not_miss_a_tables_header(box):
    table = "| Date | Decision | Why |\n|--|--|--|\n| 2031-01-01 | Use A | Small |\n"
    box.write("DECISIONS.md", f"## D-1: B\n- Estado: **superado** (v3)\n\n## Carnet\n{table}")
    said = box.cli("decisions")
    assert "[status: superado (v3)]" in said and "Use A" in said and "Not listed" not in said
