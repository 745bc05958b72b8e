"""Telling the reports and caches that tools leave behind from work. Both are untracked."""

from __future__ import annotations

_NAMES = frozenset(
    """__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox htmlcov .nyc_output
    .coverage coverage.xml lcov.info junit.xml playwright-report .phpunit.cache
    .phpunit.result.cache .eslintcache .rspec_status node_modules .venv .env .env.local""".split()
)
# What a test run may write that belongs in a commit.
_KEPT = ("snap", "golden", "fixture", "testdata", "cassette", "regressions", "lock", "go.sum")


def root(path: str, *, left_by_tests: bool) -> str:
    """What to ignore, if the path is litter: the name that gives it away, or else the path."""
    parts = path.split("/")
    for at, part in enumerate(parts):
        numbered = part.startswith(".coverage.") and any(map(str.isdigit, part))
        # Deeper in the tree, a folder of this name may be source code.
        has_results = part == "test-results" and (left_by_tests or at == 0)
        if part in _NAMES or numbered or has_results:
            is_folder = at < len(parts) - 1
            return f"{part}/" if is_folder else part
    if left_by_tests and not any(word in path.lower() for word in _KEPT):
        return path
    return ""


def by_shape(roots: list[str]) -> dict[str, str]:
    """The first of the names for each shape, which is a name without its digits.

    Some tools number their reports, and the user need not hear of each one.
    """
    return {"".join(c for c in name if not c.isdigit()): name for name in reversed(roots)}
