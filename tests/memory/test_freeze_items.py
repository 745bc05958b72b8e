"""Which items of the freeze list are enforced."""

import pytest

from memory_harness.memory import freeze_items


@pytest.mark.parametrize(
    ("content", "patterns"),
    [
        ("- `api/`: public", ["api/"]),
        ("1. **`a.py`**, `b.py` and `c.py`: see `d.py`", ["a.py", "b.py", "c.py"]),
        ("- Generated:\n  - [x] `gen\\*.py`", ["gen/*.py"]),
        ("- `/project/a.py`", ["/a.py"]),
        ("- Leave `a.py` alone", []),
        ("```\n- `a.py`\n```", []),
        ("<!-- - `a.py` -->", []),
    ],
)
def test_only_the_paths_that_an_item_begins_with_are_enforced(content, patterns):
    assert [pattern for pattern, _ in freeze_items.in_text(content, "/project")] == patterns
