"""The token count in transcript rows that the real clients wrote, whole and damaged."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memory_harness import hosts

FOLDER = Path(__file__).parents[1] / "fixtures/transcripts"
# The context in use once each row has been written. A compaction leaves it unknown.
COUNTS = {
    "claude": [100_010, 168_010, None, 30_010, 30_010],  # The last row is an API error.
    "codex": [None, 61_010, 89_010, 91_010, None, 5_010, 6_010],  # Never the running sums.
    "gemini": [10_010, 10_010, 20_010, 520_010, None, 5_010],
}
ODD_VALUES = [None, True, 0, 7, -(10**6), 10**30, 1.5, float("nan"), "", "12", "\ud800"]
ODD_VALUES += [[], [7], [{}], {}, {"type": []}]
fuzz = settings(
    max_examples=300,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def real_rows(host):
    return (FOLDER / f"{host}.jsonl").read_bytes().splitlines()


def tokens_in(path, host, rows):
    path.write_bytes(b"".join(row + b"\n" for row in rows))
    return hosts.load(host).usage(str(path), 0).tokens


def places(value):
    """Every container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def damaged(draw, row):
    how = draw(st.sampled_from(["count", "count", "count", "replace", "replace", "drop", "bytes"]))
    if how == "bytes":
        start = draw(st.integers(0, len(row) - 1))
        return row[:start] + draw(st.binary(max_size=4)) + row[start + draw(st.integers(1, 2000)) :]
    value = json.loads(row)
    anywhere = list(places(value))
    counts = [(c, k) for c, k in anywhere if any(w in str(k) for w in ("token", "usage", "total"))]
    targets = st.sampled_from(counts if how == "count" and counts else anywhere)
    for container, key in draw(st.lists(targets, min_size=1, max_size=4)):
        if how == "drop" and isinstance(container, dict):
            container.pop(key, None)
        else:
            container[key] = draw(st.sampled_from(ODD_VALUES))
    return json.dumps(value).encode()


@pytest.mark.parametrize("host", COUNTS)
def test_real_rows_give_the_exact_count_after_each_row(tmp_path, host):
    rows = real_rows(host)
    counts = [tokens_in(tmp_path / "t", host, rows[: end + 1]) for end in range(len(rows))]
    assert counts == COUNTS[host]


@pytest.mark.slow
@pytest.mark.parametrize("host", COUNTS)
def test_a_damaged_row_gives_a_count_or_none(tmp_path, host):
    rows, outcomes = real_rows(host), []

    @fuzz
    @given(st.data())
    def read(data):
        place = data.draw(st.integers(0, len(rows) - 1))
        row = data.draw(damaged(rows[place]))
        # Alone, so that a count can have come from nowhere but the damaged row.
        outcomes.append(tokens_in(tmp_path / "t", host, [row]))
        for tokens in (outcomes[-1], tokens_in(tmp_path / "t", host, [*rows[:place], row])):
            assert tokens is None or (type(tokens) is int and 0 <= tokens < 2**53)

    read()
    counted = [tokens for tokens in outcomes if tokens is not None]
    assert len(counted) >= len(outcomes) / 4, "few rows reach the counts"
    assert sum(tokens > 0 for tokens in counted) >= len(outcomes) / 10, "nearly all counts are 0"
    assert sum(tokens not in COUNTS[host] for tokens in counted) >= 10, "few counts are damaged"
