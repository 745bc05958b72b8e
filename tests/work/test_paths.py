"""What is decided from the name of a path alone."""

import pytest

from memory_harness.work import ignored, litter
from memory_harness.work.claims import is_within
from memory_harness.work.note import Note
from memory_harness.work.tree import Tree


@pytest.mark.parametrize(
    ("path", "place", "within"),
    [
        ("src/a.py", "src", True),
        ("src", "src", True),
        ("a.py", "", True),
        ("src2/a.py", "src", False),
        ("src.py", "src", False),
        ("src", "src/a.py", False),
    ],
)
def test_what_lies_within_a_place(path, place, within):
    assert is_within(path, place) == within


@pytest.mark.parametrize(
    ("path", "after_a_command", "after_tests"),
    [
        ("src/__pycache__/a.pyc", "__pycache__/", "__pycache__/"),
        (".coverage.host.12", ".coverage.host.12", ".coverage.host.12"),
        ("test-results/a.xml", "test-results/", "test-results/"),
        ("src/test-results/a.ts", "", "test-results/"),
        ("report.html", "", "report.html"),
        ("tests/Golden/a.txt", "", ""),
    ],
)
def test_what_is_litter(path, after_a_command, after_tests):
    assert litter.root(path, left_by_tests=False) == after_a_command
    assert litter.root(path, left_by_tests=True) == after_tests


@pytest.mark.parametrize(
    ("transfers", "private"),
    [
        ({"a.txt": ".env"}, ["a.txt"]),
        ({"open": "keys"}, ["open/b.pem"]),
        ({"a.txt": "app.py"}, []),
        ({"open": "keys2"}, []),
    ],
)
@pytest.mark.parametrize("how", ["moves", "copies"])
def test_an_ignored_file_stays_private_under_a_new_name(how, transfers, private):
    now = Tree().with_dirty({"a.txt": "new", "open/b.pem": "new"})
    assert ignored.carried_over([".env", "keys/"], now, [Note(**{how: transfers})]) == private
