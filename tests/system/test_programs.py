import os
import signal
import time

import pytest

from memory_harness.system import deadline, processes, programs
from tests.support.sandbox import wait_until


def run(line, seconds=30.0, most=1_000_000):
    return programs.run([*programs.SHELL, line], {"PATH": os.environ["PATH"]}, seconds, most)


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("echo out; echo err >&2; exit 3", (3, b"out\n", b"err\n")),
        ("cat; echo $HOME", (0, b"\n", b"")),
        ("kill -TERM $$", (-signal.SIGTERM, b"", b"")),
        ("head -c 200000 /dev/zero >&2; echo out", (0, b"out\n", bytes(200_000))),
    ],
    ids=["both streams", "no input and only its environment", "killed", "a full pipe"],
)
def test_a_program_gives_its_code_and_output(line, result):
    assert run(line) == result


def test_a_missing_program_is_an_error_of_the_system(tmp_path):
    with pytest.raises(FileNotFoundError):
        programs.run([str(tmp_path / "missing")], {}, 1, 100)


@pytest.mark.parametrize(
    ("then", "seconds", "alarm", "error"),
    [
        ("wait", 1, None, TimeoutError),
        ("wait", 30, 1, deadline.OutOfTime),
        ("head -c 101 /dev/zero; wait", 30, None, OverflowError),
        ("head -c 101 /dev/zero >&2; wait", 30, None, OverflowError),
    ],
)
def test_a_program_that_is_given_up_is_ended_with_its_children(
    tmp_path, then, seconds, alarm, error
):
    began = time.monotonic()
    try:
        if alarm:
            deadline.begin(alarm)
        with pytest.raises(error):
            run(f"sleep 25 & echo $! > {tmp_path}/child; {then}", seconds, most=100)
    finally:
        deadline.end()
    child = int((tmp_path / "child").read_text())
    wait_until(lambda: not processes.has_run_since(child, time.time()), 5)
    assert time.monotonic() - began < 20


def test_a_failure_is_seen_even_if_our_parent_left_us_ignoring_children():
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert run("exit 3")[0] == 3
    finally:
        signal.signal(signal.SIGCHLD, before)
