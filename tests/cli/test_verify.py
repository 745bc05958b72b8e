import pytest


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        (("A=1", "printenv", "A"), "1\n"),
        (("A=it's $x", "B=", "C=a=b", "printenv", "A", "B", "C"), "it's $x\n\na=b\n"),
        (("A=1 B='2 3' printenv A B",), "1\n2 3\n"),
        (("A=1", "echo", "B=2", "$A;"), "B=2 $A;\n"),
    ],
)
def test_assignments_before_the_command_reach_it(box, words, printed):
    assert box.cli("verify", "--", *words).startswith(printed)
    assert box.json("status")["verification"]["command"].startswith("A=")


@pytest.mark.parametrize("words", [("A=1",), ("A=1", "B=2"), ("A=1 B=2",)])
def test_assignments_alone_are_no_passing_check(box, words):
    assert "no command" in box.cli("verify", "--", *words, status=1)
    assert box.json("status")["verification"] is None
