"""How much of the suite a run takes.

                                     --quick       by default    in CI, or named by path
    tests that need no repository    every case    every case    every case
    tests in a repository            first case    every case    every case
    tests marked `slow`              none          first case    every case
    tests marked `downloads`         none          none          every case

All of tests/clients counts as `downloads`.
"""

import os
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
    functions_seen = set()
    for test in tests:
        if downloads(test):
            continue
        function = (test.path, test.originalname)
        if _is_wanted(test, is_first_case=function not in functions_seen, quick=quick):
            kept.append(test)
        functions_seen.add(function)
    return kept


def _is_wanted(test, *, is_first_case, quick):
    if test.get_closest_marker("slow"):
        return is_first_case and not quick
    if quick and ("bare" in test.fixturenames or "box" in test.fixturenames):
        return is_first_case
    return True
