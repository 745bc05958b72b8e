"""How much of the suite a run takes.

                                   --quick             by default      in CI, or named by path
    tests that need no repository  every case          every case      every case
    tests in a repository          3 from each file    2 cases each    every case
    tests marked `slow`            none                1 case each     every case
    tests marked `downloads`       none                none            every case

All of tests/clients counts as `downloads`.
"""

import os
from collections import Counter
from pathlib import Path

IN_CI = bool(os.environ.get("CI"))
_CLIENTS = Path(__file__).parents[1] / "clients"


def size(in_ci, elsewhere):
    """How many examples a property is tried on."""
    return in_ci if IN_CI else elsewhere


def downloads(test):
    return test.get_closest_marker("downloads") is not None or test.path.is_relative_to(_CLIENTS)


def chosen(tests, *, quick):
    """The tests of a run that does not take them all."""
    kept = []
    cases_taken = Counter()  # For each test function.
    repositories_taken = Counter()  # For each file.
    for test in tests:
        function = (test.path, test.originalname)
        needs_repository = "bare" in test.fixturenames or "box" in test.fixturenames
        if downloads(test):
            wanted = False
        elif test.get_closest_marker("slow"):
            wanted = not quick and not cases_taken[function]
        elif not needs_repository:
            wanted = True
        elif quick:
            wanted = not cases_taken[function] and repositories_taken[test.path] < 3
        else:
            wanted = cases_taken[function] < 2
        if wanted:
            kept.append(test)
            cases_taken[function] += 1
            if needs_repository:
                repositories_taken[test.path] += 1
    return kept
