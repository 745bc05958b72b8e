import pytest

from memory_harness.checkpoints import uncommitted

MANY = [f"gen/a/{number}.py" for number in range(41)]
SCATTERED = [f"{number}.py" for number in range(41)]


@pytest.mark.parametrize(
    ("folder", "paths", "certain", "line"),
    [
        ("", ["a.py", "b c.py", "-d.py"], True, "a.py 'b c.py' ./-d.py"),
        ("/shop/src", ["a.py", "src/b.py"], True, "../a.py b.py"),
        ("", [*MANY, "z.py"], True, "gen/a z.py"),
        ("", [*MANY, "gen/b.py"], False, "'gen/a/**' gen/b.py"),
        ("", ["src/line\nbreak.py"], True, "src"),
        ("", SCATTERED, True, "."),
    ],
)
def test_paths_become_arguments_and_too_many_become_folders(folder, paths, certain, line):
    assert uncommitted.as_arguments("/shop", folder, paths, certain=certain) == line
