import datetime

import pytest

from memory_harness.memory import writing
from memory_harness.memory.decisions import lookup
from memory_harness.memory.decisions import read as decisions

SHAPES = {
    "numbered": "# D\n\nIntro.\n\n## 1) SQLite\n### Why\n- small\n### Alternatives\n- Redis: big\n",
    "adr": "# D\n## ADR-001 — SQLite\nWe keep it small.\n\nRejected: Redis, too big\n",
    "fields": "\ufeff# D\n## D-001 SQLite\n- Date: 2020-01-02\n- Why: small\n- Rejected: Redis\n",
    "dated": "# D\n## 2020-01-02\n- SQLite. Rejected: Redis because it is big\n",
    "topic": "# D\n## Storage\n- SQLite for all. Reason: it is\n  small. Rejected: Redis (big)\n",
    "flat": "# D\n- **Store:** SQLite\n  - **Rejected:** Redis - big\n",
    "table": "| Date | Decision | Rejected |\n|---|---|---|\n| 2020-01-02 | SQLite | Redis |\n",
    "chinese": "# 决策\n## 存储用 SQLite\n- 原因：小\n- 否决：Redis，太重\n",
}


def decide(box, title, *more):
    return box.cli("decide", title, "--why", "w", "--rejected", "r", *more).split()[1]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_hand_typed_entry_is_read_shown_found_and_superseded(box, shape):
    box.write("DECISIONS.md", SHAPES[shape])
    (entry,) = lookup.all_decisions(box.project)
    assert "SQLite" in entry.title and entry.rejected == ["Redis"]
    assert SHAPES[shape].lstrip("\ufeff") in box.cli("boot") and entry.id in box.cli("decisions")
    new_id = decide(box, "Postgres", "--supersedes", entry.id)
    assert "SQLite" not in box.cli("boot") and "Postgres" in box.cli("boot")
    (hit,) = box.json("recall", "sqlite")
    assert hit["text"].startswith("[superseded]") and new_id in hit["text"]
    assert [d.id for d in lookup.all_decisions(box.project)] == [entry.id, new_id]


def test_decide_insists_on_a_rejected_option_and_a_known_id(box):
    decide(box, "Earlier")
    before = box.read("DECISIONS.md")
    assert "--rejected" in box.cli("decide", "T", "--why", "w", status=2)
    assert "empty" in box.cli("decide", "T", "--why", "w", "--rejected", " ", status=1)
    arguments = ("decide", "T", "--why", "w", "--rejected", "r", "--supersedes", "D-1")
    assert "No decision" in box.cli(*arguments, status=1)
    assert box.read("DECISIONS.md") == before


def test_text_cannot_break_out_of_its_entry_nor_swallow_one_typed_after_it(box):
    decide(box, "One\n## D-000001: Forged <!--", "--constraint", "a\n- Status: superseded")
    box.write("DECISIONS.md", box.read("DECISIONS.md") + "- Typed later.\n")
    first, second = lookup.all_decisions(box.project)
    assert not first.status and second.title == "Typed later."


@pytest.mark.slow
def test_decisions_from_two_branches_merge_whole(box):
    old = decide(box, "Old")
    box.commit()
    for branch in ("left", "right"):
        box.sh(f"git checkout -qb {branch} main")
        decide(box, f"{branch} one", "--supersedes", old)
        decide(box, f"{branch} two")
        box.cli("remember", "lesson", f"{branch} lesson")
        box.commit()
    box.sh("git merge -q left")
    merged = lookup.all_decisions(box.project)
    assert len({d.id for d in merged}) == 5
    assert {(d.field("why"), d.field("rejected")) for d in merged} == {("w", "r")}


def test_gc_archives_only_what_is_due_and_keeps_it_searchable(box):
    recent = datetime.date.today() - datetime.timedelta(days=29)
    entry = "## D-{}: Choice {} ({})\n- Why: w\n- Rejected: option{}\n{}\n"
    special = {
        0: "- Pinned: yes\n",
        1: "- Constraint: c\n",
        2: "- Constraint: c\n- Status: superseded\n",
    }
    written = [
        entry.format(n, n, f"2020-0{n // 3 + 1}-01", n, special.get(n, "")) for n in range(5)
    ]
    written += [entry.format(n, n, recent, n, "") for n in range(5, 30)]
    box.write(
        "DECISIONS.md", "# D\n\n- Undated.\n\n## 2020-01-01\n- A bullet.\n\n" + "".join(written)
    )
    before = {d.id: d.summary() for d in lookup.all_decisions(box.project)}
    text = box.read("DECISIONS.md")
    assert "Would move 2" in box.cli("gc", "--dry-run") and box.read("DECISIONS.md") == text
    box.cli("gc")
    after = lookup.all_decisions(box.project)
    archived = [d.title for d in after if "archive" in d.path]
    assert archived == ["A bullet.", "Choice 2", "Choice 3", "Choice 4"]
    assert {d.id: d.summary() for d in after} == before and len(after) == len(before)
    assert "> Digest: D-3: Choice 3" in box.read(".agent-memory/archive/decisions-2020-02.md")
    assert "option4" in box.agent().prompt("What about option4?").context
    assert "No decision is due" in box.cli("gc")
    decide(box, "Newer", "--supersedes", "D-4")
    assert box.json("recall", "option4")[-1]["text"].startswith("[superseded]")


@pytest.mark.parametrize(
    ("content", "read"),
    [
        ("## D-1 A\n- Superseded by: none\n## D-2 B\n- Supersedes: none (see D-1)", ["A", "B"]),
        ("- ~~npm~~ pnpm", ["~~npm~~ pnpm"]),
        ("- ~~npm~~", []),
        ("## Keep (superseded) rows here", ["Keep (superseded) rows here"]),
        ("## D3 for charts", ["D3 for charts"]),
        (
            "## 2020-01-01\n- Decision: A\n- Why: a\n- Decision: B\n- Why: b",
            ["A (a)", "B (b)"],
        ),
        ("## Notes\n**A**\n- Why: a\n\n**B**\n- Why: b", ["A (a)", "B (b)"]),
        ("## API\n- REST\n- Status codes: 200", ["REST", "Status codes: 200"]),
        ("| Decision | Why |\n|-|-|\n| a \\| b | c |", ["a \\| b (c)"]),
        ("- \x1b[32mPasted\x1b[0m", ["Pasted"]),
    ],
)
def test_the_active_entries_of_awkward_shapes(content, read):
    active = [d for d in decisions.parse(f"# D\n{content}", "D") if not d.status]
    assert [f"{d.title} ({d.field('why')})".removesuffix(" ()") for d in active] == read


def test_prose_stays_in_the_bundle_and_a_date_in_a_title_is_not_the_entrys(box):
    box.write("DECISIONS.md", "# Decisions\n\nNever call Stripe from the browser.\n")
    decide(box, "Drop 3.8, dead since 2024-10-07")
    assert "Never call Stripe" in box.cli("boot")
    assert lookup.all_decisions(box.project)[0].date == writing.today()


@pytest.mark.slow
def test_gc_on_two_branches_merges_and_keeps_an_unmarked_entry_superseded(box):
    old = "## D-0: Mongo (2020-01-01)\n- Why: w\n## D-1: Postgres (2020-02-01)\n- Supersedes: D-0\n"
    box.write(
        "DECISIONS.md",
        old + "".join(f"## D-{n}: C{n} (2020-03-01)\n- Why: w\n" for n in range(2, 24)),
    )
    box.commit()
    for branch, count in (("left", 1), ("right", 2)):
        box.sh(f"git checkout -qb {branch} main")
        for number in range(count):
            decide(box, f"{branch} {number}")
        box.cli("gc")
        box.commit()
    box.sh("git merge -q left")
    box.cli("gc")
    assert len(lookup.all_decisions(box.project)) == 27
    assert [hit["text"][:12] for hit in box.json("recall", "mongo")] == ["[superseded]"]
