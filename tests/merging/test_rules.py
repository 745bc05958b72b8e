"""RULES.md in merges, rebases and cherry-picks, in gc's fold, and in a change of set-up."""

import pytest

from memory_harness.merging import rules
from tests.support.sandbox import as_on_a_forge

RULES = ".agent-memory/RULES.md"
AMEND = "- Never amend [R-aaaaaa; 2026-01-01; command: `git commit --amend`]"
STRICT = AMEND.replace("`]", "`; then: deny]")
REWORDED = "- History is shared [R-aaaaaa; 2026-01-01]"
TABS = "- Indent the code with tabs [R-bbbbbb; 2026-01-01]"
SPACES = "- Indent the code with spaces [R-cccccc; 2026-01-02]"
BOTH = "- Indent the code with both [R-dddddd; 2026-01-02]"
MARK = "<!-- dropped R-aaaaaa -->"


def file_of(*lines):
    return "# Rules\n\n" + "".join(f"{line}\n" for line in lines)


def lines_in(content):
    return sorted(filter(None, content.split("\n")[1:]))


def diverge(box, base, ours, theirs):
    for command, lines in (("true", base), ("git checkout -qb other", theirs)):
        box.sh(command)
        box.write(RULES, file_of(*lines))
        box.commit()
    box.sh("git checkout -q main")
    box.write(RULES, file_of(*ours))
    box.commit()


CLEAN = {
    "each adds one": ([AMEND], [AMEND, TABS], [AMEND, SPACES], [AMEND, TABS, SPACES]),
    "each replaces one with a like one": ([TABS], [SPACES], [BOTH], [SPACES, BOTH]),
    "one deletes what the other replaces": ([AMEND, TABS], [AMEND], [AMEND, BOTH], [AMEND, BOTH]),
    "one rewords and moves": ([AMEND, TABS], [TABS, REWORDED], [AMEND, BOTH], [REWORDED, BOTH]),
    "one marks what the other adds": ([TABS], [TABS, MARK], [AMEND, TABS], [TABS, MARK]),
    "one marks what the other changes": ([AMEND, TABS], [STRICT, TABS], [TABS, MARK], [TABS, MARK]),
    "one takes a mark back": ([MARK], [AMEND], [MARK, TABS], [AMEND, TABS]),
}


@pytest.mark.parametrize(
    "verb", ["merge --no-edit", "rebase", "cherry-pick --keep-redundant-commits"]
)
@pytest.mark.parametrize("case", CLEAN)
def test_rules_merge_by_their_ids(box, case, verb):
    base, ours, theirs, expected = CLEAN[case]
    diverge(box, base, ours, theirs)
    box.sh(f"git {verb} other")
    assert lines_in(box.read(RULES)) == sorted(expected)


@pytest.mark.parametrize("base", [[AMEND, TABS], [TABS]])
def test_two_versions_of_one_rule_conflict_however_unlike_their_words_are(box, base):
    diverge(box, base, [STRICT, TABS], [TABS, REWORDED])
    assert "CONFLICT" in box.sh("! git merge other")


def test_a_rule_that_both_sides_added_is_kept_once_whatever_its_date_and_heading():
    later = AMEND.replace("01-01", "03-04")
    merged = rules.merge(file_of(TABS), file_of(AMEND, TABS), file_of(TABS, "", "## Git", later))
    assert merged.is_clean and merged.ours.count("Never amend") == 1


FOLDS = [
    ([TABS], [AMEND], [TABS, AMEND]),
    ([TABS, AMEND], [STRICT], [TABS, STRICT]),
    ([TABS, AMEND], [MARK], [TABS, MARK]),
    ([TABS, MARK], [AMEND, BOTH], [TABS, MARK, BOTH]),
    ([MARK], [MARK, TABS], [MARK, TABS]),
    ([TABS], ["## Git", "- By hand"], [TABS, "## Git", "- By hand"]),
]


@pytest.mark.parametrize(("target", "source", "expected"), FOLDS)
def test_a_fold_keeps_what_is_in_force_and_can_be_repeated(target, source, expected):
    once = rules.folded(file_of(*target), file_of(*source))
    assert lines_in(once) == sorted(expected)
    assert rules.folded(once, file_of(*source)) == once


def test_gc_folds_a_branchs_rules_and_marks_into_the_main_file(box):
    box.cli("config", "set", "memory.per_branch", "true")
    box.write(RULES, file_of(AMEND, TABS))
    as_on_a_forge(box)
    box.sh("git checkout -qb cart")
    box.write(".agent-memory/branches/cart/RULES.md", file_of(BOTH, "", MARK))
    box.commit()
    box.sh("git checkout -q main; git merge -q cart; git branch -qd cart")
    box.cli("gc")
    assert box.read(RULES) == file_of(TABS, BOTH, "", MARK)
    assert not (box.root / ".agent-memory/branches").exists()


def test_a_branchs_file_of_rules_is_merged_by_the_driver_too(box):
    assert box.sh("git check-attr merge .agent-memory/branches/a/RULES.md").endswith("harness\n")


def test_sharing_private_memory_brings_its_rules_and_drops_along(box):
    box.write(RULES, file_of(AMEND, TABS))
    box.commit()
    box.cli("install", "--private")
    box.write(".agent-memory/private/RULES.md", file_of(BOTH, "", MARK))
    box.cli("install", "--no-private")
    assert box.read(RULES) == file_of(TABS, BOTH, "", MARK)
