import pytest

from memory_harness.system.git_status import Status

KINDS = ("dirty", "staged", "staged_otherwise", "added", "unlisted", "unmerged", "ignored")


def changed(letters):
    return f"1 {letters} N... 100644 100644 100644 aaa bbb shop/a b.py"


@pytest.mark.parametrize(
    ("record", "kinds"),
    [
        (changed(".M"), {"dirty"}),
        (changed("M."), {"dirty", "staged"}),
        (changed("MM"), {"dirty", "staged", "staged_otherwise"}),
        (changed("A."), {"dirty", "staged", "added"}),
        (changed(".A"), {"dirty", "added"}),
        (changed("D."), {"dirty", "staged", "unlisted"}),
        (changed(".D"), {"dirty"}),
        ("u UU N... 100644 100644 100644 100644 aaa bbb ccc shop/a b.py", {"dirty", "unmerged"}),
        ("! shop/a b.py", {"ignored"}),
    ],
)
def test_each_kind_of_record(record, kinds):
    status = Status([record], "/top/shop", "shop/")
    assert {kind for kind in KINDS if getattr(status, kind) == ["a b.py"]} == kinds
