"""The cues only save time, so they must never hide what the full reader would find."""

import json
from pathlib import Path

import pytest

from memory_harness.calls import shell, test_cues, test_output, test_runs

RUNS = json.loads((Path(__file__).parents[1] / "fixtures/runners.json").read_text())
TASKS = sorted(test_runs._TESTING | test_runs._CHECKING | {"t", "testDebug", "unitTest"})


def has_cue(line, configured="", output=""):
    return test_cues.may_run_tests(shell.commands(line), configured, output)


@pytest.mark.parametrize(
    "line",
    [
        *sorted(test_runs._RUNNERS),
        *(f"{builder} build" for builder in test_runs._BUILDERS),
        *(f"make {task}" for task in TASKS),
        *("tox", "nox", "node --test", "ssh host 'npm t'", "memory-harness verify"),
    ],
)
def test_each_runner_and_task_has_a_cue(line):
    assert test_runs.runner_among(shell.commands(line), "").is_likely
    assert has_cue(line)


def test_each_output_that_proves_a_run_has_a_cue():
    outputs = [run["output"] for run in RUNS]
    outputs += ["ok  \tshop", "\x1b[32mok\x1b[0m  \tshop", "1 passed", "(fail) a", "Ran 1 test"]
    proofs = [output for output in outputs if test_output.summarise(output, strictly=True).ran]
    assert len(proofs) > 10
    assert [output for output in proofs if not has_cue("./run.sh", output=output)] == []


@pytest.mark.parametrize(
    ("line", "configured", "output", "expected"),
    [
        ("timeout 9 python qa.py", "python qa.py", "", True),
        ("git diff --exit-code", "git diff --exit-code", "", True),
        ("python app.py", "python qa.py", "Listening", False),
        ("grep -r pytest tests | head", "pytest -q", "1 passed", False),
        ("> out", "", "", False),
    ],
)
def test_which_other_lines_have_a_cue(line, configured, output, expected):
    assert has_cue(line, configured, output) == expected
