"""Which commands ran tests, and how they ended.

`fixtures/runners.json` holds what real runners printed for a green and a red suite.
"""

import json
from pathlib import Path

import pytest

from memory_harness.journal import entries
from memory_harness.journal.story import Story
from tests.support.readers import outcome

PRINTED = json.loads((Path(__file__).parents[1] / "fixtures/runners.json").read_text())
each_real_run = pytest.mark.parametrize(
    "run", PRINTED, ids=[f"{run['runner']} {run['outcome']}" for run in PRINTED]
)


@each_real_run
def test_a_piped_run_ends_as_its_output_says(run):
    assert outcome(f"{run['command']} 2>&1 | tail -50", run["output"]) == run["outcome"]


@each_real_run
def test_a_script_of_any_name_is_a_test_run_if_tests_ran(run):
    expected = run["outcome"] if run["tests_ran"] else None
    assert outcome("bun run validate 2>&1 | tail -50", run["output"]) == expected


@each_real_run
def test_a_summary_is_found_above_a_long_coverage_table(run):
    table = " cart.ts | 100 | 100 |\n" * 300
    assert outcome(f"{run['command']} | tee log", run["output"] + table) == run["outcome"]


@pytest.mark.parametrize(
    "command",
    [
        *("npm run tsc:check", "pnpm format:check", "yarn check-types", "make lint-tests"),
        *("npm run build:test", "deno check a.ts", "python check_db.py", "npm run lint -- tests"),
        *("go test -c ./cart", "go test -list . ./...", "go vet ./test", "cargo clippy --tests"),
        *("dotnet build Shop.Tests", "./gradlew build -x test", "make -n test", "vitest list"),
        *("npx playwright test --list", "pkill -f vitest", "npm view jest", "bun run validate"),
    ],
)
def test_a_command_that_is_only_about_tests_or_checks_is_no_run(command):
    assert outcome(command, "Done in 2s") is None


@pytest.mark.parametrize(
    "command",
    [
        *("pnpm --filter web test", "yarn workspace web test", "npm --prefix web run test:e2e"),
        *("make -C api clean test", "go -C api test ./...", "cargo +nightly test", "npm run ci"),
        *(
            "./gradlew integrationTest",
            "pnpm exec vitest run",
            "pytest -c tox.ini",
            "deno task test",
        ),
        *("pytest && npm run build", "npm run check:all", "bash scripts/ci.sh", "go test -count 1"),
    ],
)
def test_a_run_is_known_by_its_words_however_quiet_it_is(command):
    assert outcome(command) in ("passed", "unclear")


@pytest.mark.parametrize(
    ("command", "output", "code", "expected"),
    [
        ("pytest | grep FAILED", "", 1, "unclear"),
        ("bun test 2>&1 | grep pass", " 1 pass", 0, "unclear"),
        ("go test ./... | head -1", "ok  \tshop/a\t0.1s", 0, "unclear"),
        ("pytest | grep passed", "2 passed in 0.1s", 0, "passed"),
        ("make test | tail -1", "make: *** [Makefile:2: test] Error 1", 0, "failed"),
        (
            "mvn test | tail",
            "[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0",
            0,
            "failed",
        ),
        ("mvn test", "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0", 0, "passed"),
        ("rspec | tail", "3 examples, 1 failure", 0, "failed"),
        ("npm run check", "Found 2 errors.", 2, None),
        ("npm run check", "", 0, "unclear"),
        ("make check", "", 0, "passed"),
        ("bun run validate", " 2 pass\n 0 fail\nFound 2 errors.", 1, "unclear"),
        ("python sync.py", "2 failed", 1, None),
        ("pytest", "FAIL over to the replica\n" + "log\n" * 1000, 0, "passed"),
        ("cat old.log", "2 passed in 0.1s", 0, None),
    ],
)
def test_neither_a_filter_nor_another_check_speaks_for_the_tests(command, output, code, expected):
    assert outcome(command, output, code) == expected


def open_failures(box, agent):
    return [entry.about for entry in Story(entries.read(box.project, agent.id)).failures]


def test_a_script_that_ran_tests_supports_a_claim_and_ends_its_own_earlier_failure(box, agent):
    agent.write("app.py")
    agent.step("Bash", {"command": "bun run validate 2>&1"}, "Exit code 1\nlint: 1 problem")
    agent.step("Bash", {"command": "bun run validate 2>&1"}, " 2 pass\n 0 fail\nRan 2 tests")
    assert "You said" not in agent.stop("All tests and lint pass.").context
    assert box.json("status")["verification"]["command"] == "bun run validate"
    assert open_failures(box, agent) == []


def test_a_script_that_fails_after_its_tests_passed_stays_an_open_failure(box, agent):
    agent.step("Bash", {"command": "bun run validate"}, "Exit code 1\n 2 pass\nlint: 1 problem")
    assert open_failures(box, agent) == ["lint: 1 problem"]
