"""A quick test that spares an ordinary command the loading of `test_runs`.

A cue may match in vain. It must never miss a command that `test_runs` would take for a test run.
"""

from __future__ import annotations

from memory_harness.calls import shell

# These programs run no tests, whatever words they are given.
NEVER_TEST = frozenset(
    "cat ls grep rg head tail find echo printf git gh sed awk wc which cd mkdir touch rm mv cp "
    "chmod diff less tree curl test [ [[ du stat type ps pgrep pkill killall".split()
)
SUMMARY_WITHIN = 30_000  # A test runner's summary is at most this far from the end of the output.

# Each name of a test runner or a test task contains one of these. A space marks a quoted line.
_IN_WORDS = (
    *("test", "spec", "e2e", "check", "verify", "ci", "jest", "mocha", "ava", "phpunit", "pest"),
    *("prove", "bats", "tox", "nox", "mvn", "gradle", " "),
)
# Each line that proves a test run contains one of these, unless a colour code has split it.
_IN_OUTPUT = ("test", "pass", "fail", "ok  \t", "\x1b[")


def may_run_tests(commands: list[shell.Command], verify_command: str, output: str) -> bool:
    words: list[str] = []
    for command in commands:
        if command.words and command.words[0] not in NEVER_TEST:
            words += command.words
    if words:
        names = "/".join([*words, ""]).lower()
        if "/t/" in names or any(cue in names for cue in _IN_WORDS):  # `npm t` is `npm test`.
            return True
        ending = output[-SUMMARY_WITHIN:].lower()
        if any(cue in ending for cue in _IN_OUTPUT):
            return True
    for configured in shell.commands(verify_command):
        if any(set(configured.words) <= set(command.words) for command in commands):
            return True
    return False
