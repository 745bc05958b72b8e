"""People's own files reach the model as written, and a field is read only where it is plain."""

import datetime
from pathlib import Path

import pytest

from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.progress.outline import Outline

FILES = Path(__file__).parents[1] / "fixtures/files"
DECIDED = {
    "why-not": ["Thumbnails are made at upload"],
    "why-not-beside-why": ["Thumbnails are made at upload"],
    "proposed": ["Keep loans in SQLite", "Drop the paper receipts", "Charge late fees by the hour"],
    "considered-options": ["Sending overdue notices"],
    "status-under-title": [
        "Decision 1: Loans last three weeks",
        "Decision 2: Children pay no fees",
        "Decision 3: No self-service returns",
    ],
    "title-starts-with-why": ["Receipt layout", "Why-join banner"],
    "padded-table": ["How reminders are sent"],
    "data-table": ["Late fees"],
    "legend-decisions": ["Keep loans in SQLite"],
    "flag-in-title": [
        "`--dry-run` is the default for imports",
        ".env files are never read in production",
    ],
}


def sample(name):
    return (FILES / f"{name}.md").read_text()


def started(box, name, content):
    box.write(name, content)
    box.cli("init")
    return box.cli("boot")


@pytest.mark.parametrize("name", DECIDED)
def test_decisions_that_fit_are_given_as_written_and_counted_right(bare, name):
    assert sample(name) in started(bare, "DECISIONS.md", sample(name))
    assert [found["title"] for found in bare.json("decisions")] == DECIDED[name]


def test_why_not_is_no_reason_and_an_option_that_lost_is_rejected():
    (entry,) = decisions.parse(sample("why-not-beside-why"), "D")
    assert entry.field("why").startswith("Each picture") and "Imgproxy" not in entry.field("why")
    (entry,) = decisions.parse(sample("considered-options"), "D")
    assert entry.rejected == ["Phone each member"]


@pytest.mark.parametrize(
    ("entry", "status"),
    [
        ("## ADR-1: A\n**Status:** Accepted\n\nIt was rejected once.", ""),
        ("## ADR-1: A\n**Status:** ❌ Rejected (2031-01-02)", "rejected"),
        ("## ADR-1: A\n### Status\nProposed", "proposed"),
        ("## ADR-1: A\n- Status: Proposed → Accepted", ""),
        ("## ADR-1: A [Draft]\nWords.", "proposed"),
        ("## ADR-1: A\n- Estado: Rechazada", "rejected"),
        ("## ADR-1: A\n- 状态：已废弃", "superseded"),
        ("| Decision | Status |\n|-|-|\n| A | deferred |", "proposed"),
        ("## ADR-1: A\n- Status: Accepted\n- Superseded by: _N/A_", ""),
        ("## ADR-1: A\n**Status:** Accepted\n### AngularJS\n- Status: deprecated", ""),
        ("## ADR-1: A\n### Status\nAccepted\n\nDeprecated endpoints stay until v3.", ""),
        ("## ADR-1: A\n### Status\n- [ ] Proposed\n- [x] Accepted\n- [ ] Deprecated", ""),
        ("## ADR-1: A\n### Status\nProposed 2031-02-01\n\nAccepted 2031-03-01", ""),
        ("- 2031-01-01: Orders begin with Status: pending until paid.", ""),
        ("- We keep Redis, although ADR-2 was superseded by ADR-4.", ""),
        ("## Rejected\n- Rewrite in Rust", "rejected"),
        ("## ADR-1: A\n- Status: Rejected -> see ADR-9", "rejected"),
        ("## ADR-1: A\n- Status: :x: 2031-03-01 Rejected", "rejected"),
        ("## ADR-1: Kafka (Rejected, 2031-03-01)\nWords.", "rejected"),
        ("- 2031-01-04: [Proposed] Use Kafka", "proposed"),
        ("## ADR-1: A\n- Why: the old API says Status: rejected", ""),
    ],
)
def test_a_status_is_read_where_it_is_plain(entry, status):
    assert [d.status for d in decisions.parse(f"# Decisions\n\n{entry}\n", "D")] == [status]


@pytest.mark.parametrize("status", ["Accepted", "Proposed", "Rejected"])
def test_only_a_decision_in_force_is_offered_or_guarded(box, status):
    entry = f"## ADR-1: Queue in Postgres\n- Status: {status}\n- Rejected: celery\n"
    filler = "".join(f"## ADR-{n}: Shelf {n}\n- Why: {'words ' * 40}\n" for n in range(2, 200))
    box.write("DECISIONS.md", f"# D\n{entry}- Constraint: One queue\n{filler}")
    box.commit()
    agent = box.agent()
    agent.start()
    offered = "ADR-1" in agent.prompt("Should the queue in Postgres become celery?").context
    other = box.agent()
    other.start()
    guarded = "ADR-1" in other.step("Bash", {"command": "pip install celery"}).raw
    assert offered == guarded == (status == "Accepted")
    shown = box.json("decisions", "show", "ADR-1")["status"]
    assert shown == ("active" if status == "Accepted" else status.lower())


def test_a_long_file_is_cut_between_sentences_and_older_entries_keep_their_status(bare):
    shelf = sample("wrapped").partition("## ")[2].replace("D-001", "D-{0:03}").replace("1", "{0}")
    older = "## D-000: Fines by the hour\n- Status: Rejected\n- Why: " + "More money. " * 9
    more = "".join(f"\n## {shelf.format(n)}" for n in range(2, 101))
    bundle = started(bare, "DECISIONS.md", sample("wrapped") + more)
    assert "loan history\nonly after they have asked for it in writing." in bundle
    assert shelf.format(100) in bundle and "part of DECISIONS.md" in bundle
    long = "".join(f"\n## D-{n}: S\n- Why: {'Words. ' * 150}\n" for n in range(1, 20))
    bare.write("DECISIONS.md", f"# D\n\n{older}\n{long}")
    assert "Fines by the hour\n- Status: Rejected" in bare.cli("boot")


def test_a_wrapped_sentence_of_progress_is_whole_or_absent(bare):
    said = "You may delete shelf {0}\nonly after\nthe librarian has signed for {0}. "
    bundle = started(bare, "PROGRESS.md", "# P\n\n" + "".join(map(said.format, range(900))))
    assert 5 < bundle.count("You may delete") == bundle.count("has signed for") < 900


@pytest.mark.parametrize(
    ("name", "next_step", "blockers"),
    [
        ("comment-in-fence", "Close the comment in the footer template.", ""),
        ("old-blocker", "add an unsubscribe link", ""),
        (
            "bold-blockers",
            "Print a test label.",
            "the label printer has no driver for this system.",
        ),
        ("short-dates", "refuse renewals of reserved books", ""),
        ("question-label", "Refuse renewals of reserved books.", ""),
        ("remaining-not-next", "Refuse reserved books", ""),
        ("legend-progress", "Renewals", ""),
    ],
)
def test_progress_that_fits_is_given_as_written_and_read_right(bare, name, next_step, blockers):
    assert sample(name) in started(bare, "PROGRESS.md", sample(name))
    status = bare.json("status")
    assert (status["next"], status["blockers"]) == (next_step, blockers)


def test_a_comment_opener_in_code_hides_nothing_from_a_checkpoint(bare):
    started(bare, "PROGRESS.md", sample("comment-in-fence"))
    bare.cli("checkpoint", "--next", "NEW")
    assert bare.read("PROGRESS.md").count("## Next step") == 1
    assert Outline(bare.read("PROGRESS.md")).next_step()[0] == "NEW"


def days(first, count, step=1):
    return [first + datetime.timedelta(days=n * step) for n in range(count)]


def test_a_log_with_short_dates_keeps_its_newest_entries(bare):
    older = days(datetime.date(2031, 5, 31), 151, -1)
    log = "".join(f"\n## {day.month}/{day.day:02}\n- {'words ' * 17}\n" for day in older)
    bundle = started(bare, "PROGRESS.md", sample("short-dates") + log)
    assert "## 6/12" in bundle and "## 5/10" in bundle and "## 1/0" not in bundle


@pytest.mark.parametrize("heading", ["Estado actual", "Current state", "Stand der Dinge"])
def test_the_present_state_outlasts_history(bare, heading):
    content = sample("state-in-spanish").replace("Estado actual", heading)
    entry = content.partition("### 2026-01-01")[2]
    content += "".join(f"\n### {day}{entry}" for day in days(datetime.date(2026, 1, 2), 120))
    bundle = started(bare, "PROGRESS.md", content)
    assert content.partition("\n## Historial")[0] in bundle
    assert "2026-05-01" in bundle and "2026-01-01" not in bundle


def test_two_tables_do_not_share_columns():
    tables = (
        "| Decision | Why |\n|-|-|\n| A | a |\n\n| Decision | Status |\n|-|-|\n| B | Rejected |"
    )
    assert [(d.title, d.status) for d in decisions.parse(tables, "D")] == [
        ("A", ""),
        ("B", "rejected"),
    ]


def test_ids_that_the_first_release_derived_still_work(box):
    table = "| Date | Decision | Status |\n|-|-|-|\n| 2024-01-02 | Use Vue | Accepted |\n"
    box.write("DECISIONS.md", f"# D\n\n{table}\n- 2024-01-03: Use uv. Status: accepted\n")
    for old in ("D-2b04e9", "D-3561ed"):
        box.cli("decide", "New", "--why", "w", "--rejected", "r", "--supersedes", old)
    assert [d["status"] for d in box.json("decisions")] == ["superseded"] * 2 + ["active"] * 2


def test_an_abbreviation_ends_no_sentence_and_a_heading_may_be_a_warning(bare):
    said = "Migrate {0} only once Dr. Meier agrees, never on the U.S. East cluster. "
    warning = "## Do not deploy on a Friday evening\n\n## Log\n"
    bundle = started(bare, "PROGRESS.md", warning + "".join(map(said.format, range(900))))
    assert bundle.count("Migrate") == bundle.count("Meier agrees") == bundle.count("East cl") > 5
    bare.write("PROGRESS.md", warning + "Words.\n")
    assert warning in bare.cli("boot")


def test_a_checkpoint_keeps_a_warning_under_the_list_of_next_steps(bare):
    warning = "\nDo NOT migrate before Friday.\n\n```\nmake plan\n```\n"
    started(bare, "HANDOFF.md", f"## Next steps\n- Old step\n{warning}")
    for step in ("New step", "Newer step"):
        bare.cli("checkpoint", "--next", step)
        assert bare.read("HANDOFF.md") == f"## Next steps\n\n{step} <!-- verbatim -->\n{warning}"
        assert bare.json("status")["next"] == step
