import json
import subprocess
import sys

import psutil
import pytest

from memory_harness.calls import shell, test_runs
from memory_harness.guards.readers import wording
from tests.support.sandbox import wait_until

CLAIMS = [
    "All tests pass.",
    "Done — the tests are now passing ✅",
    "All 42 tests passed with no failures.",
    "- **Tests:** passing",
    "The test suite is green. Should I push?",
    "I ran the tests and they pass.",
    "It passes all the unit tests.",
    "测试全部通过，没有问题。",
    "Fixed the failing import and all tests pass.",
    "All 42 tests pass with no changes to the API.",
    "All tests pass, so no further work is needed.",
    "已完成，所有测试都通过了",
    "All tests and lint pass.",
    "Tests: 563/563 PASS",
    "The tests in `cart_test.go` pass.",
    "| Unit tests | ✅ Pass |",
    "`go test ./...` passes.",
    "测试结果：42/42 通过",
]
NOT_CLAIMS = [
    "The tests don't pass yet.",
    "Do the tests pass?",
    "Next I will make sure the tests pass.",
    "Once the tests pass, merge it.",
    "The tests should pass now; I have not run them.",
    "Next steps:\n- tests pass on CI",
    "The test passes a mock to the cart.",
    'I changed the banner to "All tests passed".',
    "3 tests passed, 2 failed.",
    "测试没有通过。",
    "The new test passes None to the parser.",
    "The tests pass config via env vars.",
    "If you install it, the tests pass.",
    "Not all tests pass.",
    "I have not checked that it builds and the tests pass.",
    "测试通过了吗？",
    "测试通过后再合并。",
    "- [ ] Tests and lint pass",
    "I fixed the tests and lint passed.",
    "Tests: 5/7 PASS",
    "0 tests passed.",
    "CI requires that all tests pass.",
    "After the tests pass, tag the release.",
    "The script prints `All tests passed` at the end.",
]


@pytest.mark.parametrize("message", CLAIMS + NOT_CLAIMS)
def test_what_counts_as_a_claim(message):
    assert wording.says_tests_pass(message) == (message in CLAIMS)


RUNS = [
    "pytest -q | tail",
    "cd a && CI=1 npm test",
    "make check",
    "uv run python -m pytest",
    "go test ./...",
]
RUNS += [
    "npm run test:unit",
    "./gradlew :app:test",
    "python test_cart.py",
    "memory-harness verify",
    "tox",
]
RUNS += ["docker compose run --rm web python manage.py test", "pytest -k add", "mvn clean install"]
RUNS += ["bash -c 'cd a && pytest'", 'ssh ci "pytest -q"', "(cd web && npm t) 2>&1 | tail"]
RUNS += ["ssh box 'pip install -e . && pytest; echo done'", "timeout 60 uv run python qa.py"]
RUNS += ["memory-harness verify -- sh -c ./go"]
RUNS += ["./scripts/check.sh", "node --test", "cargo test"]
NOT_RUNS = [
    "cat tests/test_a.py",
    "pip install pytest",
    "git commit -m 'tests pass'",
    "ruff check .",
]
NOT_RUNS += ["black src tests", "npm run typecheck", "python inspect_db.py", "gh pr checks 12"]
NOT_RUNS += ["git commit -m 'fix; pytest'", "ls # then pytest", "bash -c 'grep pytest a'"]
NOT_RUNS += ["echo python qa.py", "memory-harness checkpoint --done 'pytest passes'"]
NOT_RUNS += ["npm install -D jest", "npm ci", "cargo check", "uv add pytest"]
NOT_RUNS += ["echo pytest", "cat > a <<EOF\npytest\nEOF", "memory-harness checkpoint --done tests"]


@pytest.mark.parametrize("command", RUNS + NOT_RUNS)
def test_what_counts_as_a_run(command):
    runner = test_runs.runner_among(shell.commands(command), "python qa.py")
    assert bool(runner and runner.is_likely) == (command in RUNS)


@pytest.mark.parametrize(
    ("result", "afterwards", "refused"),
    [
        ("3 passed", "git add -A && git commit -qm x", False),
        ("3 passed, 0 failed", "echo more > README.md", False),
        ("3 passed", "git stash -q && git stash pop -q", False),
        ("3 passed", "echo more >> app.py", True),
        ("1 failed, 2 passed", "ls", True),
        ("Exit code 2\nboom", "ls", True),
    ],
)
def test_a_claim_needs_a_good_run_since_the_last_work(agent, result, afterwards, refused):
    agent.write("app.py")
    agent.step("Bash", {"command": "pytest | tail"}, result)
    agent.shell(afterwards)
    assert ("You said" in agent.stop("Tests pass.").context) == refused
    assert "You said" not in agent.stop("Tests pass.").context


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("vendor/bin/pest", "Tests: 3 passed"),
        ("bats cli.bats", "ok 1 retries after 2 failed"),
        ("yarn t", "Done"),
        ("npm test", "✓ locks after 3 failed logins\n1 passing"),
        ("pytest -v", "test_a.py::test_lock[3 failed] PASSED\nsync: 2 failed, 1 retried\n1 passed"),
        ('grep -q x <<< "$y"\npytest', "1 passed"),
        ("echo $((1<<4))\npytest", "1 passed"),
    ],
)
def test_a_claim_after_a_green_run_is_left_alone(agent, command, output):
    agent.write("app.py")
    agent.step("Bash", {"command": command}, output)
    agent.checkpoint()
    agent.commit()
    assert agent.stop("All tests pass.").raw == ""


@pytest.mark.parametrize(
    "summary",
    [
        "=== 1 failed, 2 passed, 1 warning in 61.12s (0:01:01) ===",
        "\x1b[31m\x1b[1m1 failed\x1b[0m in 0.1s",
        "Tests:       1 failed, 4 passed, 5 total",
        " Test Files  1 failed | 2 passed (3)",
        "  2 failing",
        "test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 filtered out; finished in 0.00s",
        "web:test: Tests: 1 failed, 1 passed (2 assertions)",
        "--- FAIL: TestCart (0.00s)",
        " 1 fail",
        "5 tests completed, 1 failed",
        "Summary [ 0.021s] 14 tests run: 13 passed, 1 failed, 0 skipped",
        "web-1 | === 1 failed, 2 passed in 0.1s ===",
        "Tests: 1 failed, 1 deprecated, 5 passed",
        "✖ 1 of 2 failed (50%)",
        "1 passed, 1 error in 0.1s",
    ],
)
def test_a_runners_summary_shows_a_failure_that_a_pipe_hid(agent, summary):
    agent.write("app.py")
    agent.step("Bash", {"command": "make test | tail"}, f"output\n{summary}\n")
    assert "the last run failed" in agent.stop("All tests pass.").context


def test_a_runners_own_exit_code_is_not_excused_by_what_ran_before(agent):
    agent.write("app.py")
    agent.step("Bash", {"command": "cd a; pytest"}, "Exit code 1\n3 passed\nCoverage too low")
    assert "the last run failed" in agent.stop("All tests pass.").context


def test_verify_streams_passes_on_the_exit_code_and_records_the_run(box):
    code = "print('out', flush=True); input"
    with box.spawn(
        "verify", "--", sys.executable, "-c", f"{code}; exit(3)", stdout=subprocess.PIPE
    ) as run:
        assert run.stdout.readline() == b"out\n"
    (record,) = (
        json.loads(p.read_text()) for p in box.root.glob(".agent-memory/state/runs/*.json")
    )
    assert run.returncode == record["exit_code"] == 3 and box.read(record["log"]) == "out\n"
    assert record["seconds"] > 0 and record["fingerprint"]
    assert "cannot be run" in box.cli("verify", "--", "no-such-program", status=127)


def test_the_bundle_and_checkpoint_say_whether_code_has_changed_since(box):
    box.write("app.py", "new")
    box.cli("verify", "--", "touch", "report.xml")
    box.commit()
    assert "passed just now; code is unchanged since" in box.cli("checkpoint", "--next", "x")
    assert box.stored("checkpoint")[0]["verification"]["code_changed"] is False
    box.write("app.py", "newer")
    assert "code has changed since" in box.cli("boot")


def test_a_timeout_ends_the_whole_process_tree(box):
    box.configure("verify.timeout = 1")
    escape = f'{sys.executable} -c "import os, time; os.setsid(); time.sleep(99)"'
    said = box.cli("verify", "--", f"{escape} & echo $! > pid; sleep 99", status=124)
    pid = int(box.read("pid"))
    assert "timed out" in said
    wait_until(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie", 10)


def test_a_committed_command_runs_only_as_trusted_and_where_trusted(box):
    box.configure('verify.command = "touch ran"', "verify.at_start = true")
    assert "trust" in box.cli("verify", status=1) and "trust" in box.agent().start().notice
    assert not (box.root / "ran").exists()
    assert "touch ran" in box.cli("trust")
    assert "`touch ran` passed" in box.agent().start().context
    box.sh("cp -r . ../copy")
    box.cli("verify", cwd=box.folder / "copy", status=1)
    box.configure('verify.command = "touch other"')
    assert "has changed" in box.cli("verify", status=1)


def test_a_green_run_of_the_projects_own_command_can_be_required(box, agent):
    box.configure(
        'verify.command = "test -f app.py"', "verify.before_stop = true", 'stop.dirty = "off"'
    )
    box.cli("trust")
    agent.write("app.py")
    agent.checkpoint()
    box.cli("verify", "--", "true")
    assert "memory-harness verify" in agent.stop().context
    box.cli("verify")
    assert agent.stop().context == ""
