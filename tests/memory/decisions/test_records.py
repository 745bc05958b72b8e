"""Folders of Nygard and MADR records."""

import pytest

from memory_harness.memory import writing
from memory_harness.memory.decisions import lookup

NYGARD = (
    "# 7. Barcodes are Code 128\n\nDate: 2031-01-02\n\n## Status\n\nAccepted\n\n"
    "## Context\n\nThe scanners are old.\n\n## Decision\n\nPrint every label in Code 128.\n"
)
MADR = (
    "---\nstatus: accepted\ndate: 2031-01-02\n---\n\n# Barcodes are Code 128\n\n"
    "## Considered Options\n\n* Code 128\n* qrcode\n\n"
    '## Decision Outcome\n\nChosen option: "Code 128", because the scanners are old.\n'
)
DECIDE = (
    "decide",
    "Labels: use QR/2D",
    "--why",
    "# New scanners",
    "--rejected",
    "datamatrix: rare",
)


@pytest.mark.parametrize("folder", ["docs/adr", "doc/adr", "docs/decisions"])
def test_a_folder_of_records_is_adopted_with_no_rival(bare, folder):
    bare.write(f"{folder}/0007-barcodes.md", NYGARD)
    bare.write(f"{folder}/README.md", "# Index\n\n- An index line\n")
    assert folder in bare.cli("init") and not (bare.root / "DECISIONS.md").exists()
    assert NYGARD in bare.cli("boot")
    assert bare.json("recall", "barcodes")[0]["path"] == f"{folder}/0007-barcodes.md"
    assert [found["id"] for found in bare.json("decisions")] == ["ADR-0007"]


@pytest.mark.parametrize(
    ("model", "opening", "section"),
    [
        (NYGARD, "# 8. Labels: use QR/2D\n\nDate: ", "## Status\n\nAccepted"),
        (MADR, "---\nstatus: accepted\n", "## Considered Options"),
    ],
)
def test_decide_writes_the_next_record_in_the_folders_style(bare, model, opening, section):
    bare.write("docs/adr/0007-barcodes.md", model)
    bare.installed()
    agent = bare.agent()
    agent.start()
    said = bare.cli(*DECIDE, "--supersedes", "7", "--keywords", "sticker")
    assert said == "Recorded ADR-0008 in docs/adr/0008-labels-use-qr-2d.md\n"
    written = bare.read(said.split()[-1])
    assert written.startswith(opening) and section in written
    old, new = lookup.all_decisions(bare.project)
    assert (old.status, new.status, new.rejected) == ("superseded", "", ["datamatrix"])
    marked = model.replace("Accepted", "accepted").replace("accepted", "Superseded by ADR-0008")
    assert bare.read("docs/adr/0007-barcodes.md") == marked
    assert bare.json("recall", "sticker")[0]["path"] == new.path
    bare.cli("handoff", "--done", "d", "--next", "n", "-m", "Decide", "docs/adr")
    assert bare.sh("git status --porcelain") == "" and not (bare.root / "DECISIONS.md").exists()


def test_a_decisions_file_whose_name_begins_with_a_number_is_no_record(box):
    box.write("docs/2031-decisions.md", "# D\n\n## D-1: One\n- Why: a\n\n## D-2: Two\n- Why: b\n")
    box.configure("[paths]", 'decisions = "docs/2031-decisions.md"')
    assert [found["id"] for found in box.json("decisions")] == ["D-1", "D-2"]


def test_records_named_by_their_day_are_told_apart_and_continued(bare):
    for name in ("pg", "vue"):
        bare.write(f"docs/adr/20240101-{name}.md", f"# Use {name}\n\n- Status: accepted\n")
    bare.cli("init")
    for more in (("--supersedes", "Use vue"), ()):
        assert f"/{writing.today().replace('-', '')}-labels" in bare.cli(*DECIDE, *more)
    assert [d["status"] for d in bare.json("decisions")][:2] == ["active", "superseded"]
    assert len(bare.json("decisions")) == 4


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("**Status:** Accepted · **By:** the board", "**Status:** {} · **By:** the board"),
        ("## Status\nAccepted on trial\nonly.", "## Status\n{}, formerly Accepted on trial\nonly."),
        ("| Status | Accepted |", "| Status | {} |"),
    ],
)
def test_superseding_changes_only_the_status_word(bare, before, after):
    bare.write("docs/adr/0001-a.md", f"# A\n\n{before}\n")
    bare.cli("init")
    bare.cli(*DECIDE, "--supersedes", "1")
    assert bare.read("docs/adr/0001-a.md") == f"# A\n\n{after}\n".format("Superseded by ADR-0002")
    assert bare.json("decisions", "show", "1")["status"] == "superseded"


def test_front_matter_is_no_title_and_the_chosen_option_has_not_lost(bare):
    record = MADR.replace("status:", "# Optional fields.\nsuperseded-by: null\nstatus:")
    bare.write("docs/adr/0001-a.md", record.replace("* Code 128", "* [Code 128](a) at 300 dpi"))
    bare.write("docs/adr/0002-b.md", "# B\n## Status\nAccepted. Partly supersedes ADR-0001.\n")
    bare.cli("init")
    one, _ = sorted(lookup.all_decisions(bare.project), key=lambda found: found.id)
    assert (one.title, one.status, one.rejected) == ("Barcodes are Code 128", "", ["qrcode"])


def test_a_typed_record_whose_title_ends_in_its_choice_keeps_the_whole_title(bare):
    record = "# Never use Redis\n\n## Context\n\nIt is one more service.\n\n## Decision\n\nRedis\n"
    bare.write("docs/adr/0001-a.md", record)
    bare.cli("init")
    assert bare.json("decisions")[0]["title"] == "Never use Redis"
