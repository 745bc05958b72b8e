"""What the hooks take from a progress file."""

import pytest

from memory_harness.memory.progress.outline import Outline
from memory_harness.memory.progress.summarising import digest_of_substance
from memory_harness.memory.progress.summary import entry_covers, uncommitted_entries


@pytest.mark.parametrize(
    ("entry", "covers"),
    [
        ("- src/cart.py: half done", True),
        ("- see ./src/cart.py.", True),
        ("- src/", True),
        ("- all of src/**", True),
        ("- src: not mine", True),
        ("- all of `src`", True),
        ("- src2/ and src/", True),
        ("- waiting for src", False),
        ("- src/cart.pyc", False),
        ("- src/cart.py.bak", False),
        ("- lib/src/cart.py", False),
        ("- src/tax.py", False),
        ("- ./", False),
    ],
)
def test_an_entry_covers_a_path_that_it_names_whole_or_by_a_folder(entry, covers):
    assert entry_covers(entry, "src/cart.py") == covers


@pytest.mark.parametrize(
    ("content", "is_listed"),
    [
        ("## Uncommitted\n- a.py", True),
        ("## 未提交\n- a.py", True),
        ("## State\ndone\n\nUncommitted: a.py", True),
        ("## State\n- Uncommitted: a.py", False),
        ("## Next\nUncommitted: a.py", False),
    ],
)
def test_uncommitted_work_is_declared_by_a_heading_or_a_label_of_its_own(content, is_listed):
    assert any("a.py" in entry for entry in uncommitted_entries(content)) == is_listed


@pytest.mark.parametrize(
    ("content", "is_same"),
    [
        ("## Next\n\nship   IT\n", True),
        ("Last updated: 2030-01-02\n## Next\nShip it", True),
        ("## Goal\n<!-- say it -->\n## Next\nShip it", True),
        ("## Next\nShip it now", False),
    ],
)
def test_only_new_substance_changes_the_digest(content, is_same):
    before = digest_of_substance(Outline("## Next\nShip it"))
    assert (digest_of_substance(Outline(content)) == before) == is_same
