import pytest

from memory_harness.project import branch_folders, lineage, locations


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("docs/0007-title.md", "0007"),
        ("ADR-7-title.md", "7"),
        ("shop-007-title.md", "007"),
        ("shop-120-title.md", "120"),
        ("python-3.md", ""),
        ("notes-2024.md", ""),
        ("0000-template.md", ""),
        ("0007-title.txt", ""),
    ],
)
def test_the_number_of_a_decision_record(name, number):
    assert locations.record_number(name) == number


@pytest.mark.parametrize(
    ("ref", "name"), [("refs/heads/fix/cart", "fix/cart"), ("refs/remotes/up/fix/cart", "fix/cart")]
)
def test_the_short_name_of_a_branch(ref, name):
    assert lineage.short_name(ref) == name


@pytest.mark.parametrize(
    ("refs", "default"),
    [
        (
            {
                "refs/remotes/fork/HEAD": "refs/remotes/fork/mine",
                "refs/remotes/origin/HEAD": "refs/remotes/origin/develop",
            },
            "develop",
        ),
        ({"refs/heads/main": "", "refs/remotes/up/HEAD": "refs/remotes/up/next"}, "next"),
        ({"refs/heads/master": "", "refs/remotes/up/main": ""}, "main"),
        ({"refs/heads/work": ""}, "work"),
        ({}, "work"),
        ({"refs/heads/work": "", "refs/heads/other": ""}, ""),
    ],
)
def test_the_default_branch(refs, default):
    assert branch_folders.default_branch("work", refs) == default


def test_only_a_plain_name_is_its_own_folder():
    folders = [branch_folders.folder_of(name) for name in ("fix-a", "Fix-a", "fix/a", "商店")]
    assert folders[0] == "fix-a" and len(set(folders)) == 4 and folders[3].startswith("branch-")
