"""What a command's output says about tests: whether any ran, and how they ended."""

from __future__ import annotations

from memory_harness.calls.test_cues import SUMMARY_WITHIN

# The summary is near the end. Further up there is also what the tests themselves print, so that
# is read only if a coverage table or a build has pushed the summary out.
_NEAR = 3_000
_CUES = ("pass", "fail", "error", "err!", "ok", "test", "lifecycle")
_FAILING = ("failed", "failing", "fail", "failure", "failures")
_ERRORS = ("error", "errors")
_PASSING = ("passed", "passing", "pass")
_PASS_MARKS = ("✓", "✔", "√", "ok", "PASS", "PASSED", "(pass)")
_FAIL_MARKS = ("FAILED", "FAIL", "FAILURES!")
# Unlike the words above, these come from test runners only.
_FAILED_TEST = ("--- FAIL", "(fail)", "FAIL\t")
# How make, cargo and the like say that what they ran has failed. A pipe does not hide that.
_GAVE_UP = (
    *("make: ***", "npm ERR!", "npm error", "ELIFECYCLE", "error Command failed", "BUILD FAILED"),
    *("error: script ", "error: test failed", "error: could not compile", "[INFO] BUILD FAILURE"),
)
_BREAKS = dict.fromkeys(map(ord, ",;|=()"), " ")
_SUMMARY_WORDS = frozenset(
    """skipped pending ignored measured filtered out warning warnings xfailed xpassed deselected
    rerun subtests flaky todo total incomplete risky assertions finished in of tests Tests Files
    test example examples FAILED. ok.""".split()
).union(_FAILING, _ERRORS, _PASSING)


class Summary:
    """What the lines of some output say, taken together."""

    def __init__(self, output: str, *, strictly: bool) -> None:
        self.ran = False  # Tests ran beyond doubt, which makes a test run of any script.
        self.failed = False
        self.errors = False  # A compiler or a linter counts errors too.
        self.passed = False
        self.passed_in_full = False  # The line that says so would have counted failures as well.
        self.gave_up = False
        for line in map(_without_colours, output.splitlines()):
            lowered = line.lower()
            if any(cue in lowered for cue in _CUES):
                self._add_line(line, strictly)

    def _add_line(self, line: str, strictly: bool) -> None:
        words = _number_first(line.translate(_BREAKS).split())
        sure = _counted(words, strictly=True)
        counted = sure if strictly else _counted(words, strictly=False)
        test_failed = line.startswith(_FAILED_TEST) or '"Action":"fail"' in line
        package_passed = line.startswith("ok  \t") and "[no tests to run]" not in line
        self.failed |= test_failed or line.split()[0] in _FAIL_MARKS
        self.failed |= not counted.isdisjoint(_FAILING)
        self.errors |= not counted.isdisjoint(_ERRORS)
        self.passed |= package_passed or line == "OK" or line.startswith("OK (")
        self.passed |= not sure.isdisjoint(_PASSING)
        self.passed_in_full |= "passed" in sure
        self.gave_up |= line.startswith(_GAVE_UP)
        self.ran |= test_failed or package_passed or not sure.isdisjoint(_PASSING)
        self.ran |= "Tests run: " in line or (line.startswith("Ran ") and " test" in line)
        self.ran |= not sure.isdisjoint(_FAILING) and ("test" in line.lower() or "in" in words)


def summarise(output: str, *, strictly: bool) -> Summary:
    """`strictly` suits a run that exited well, where what reads like a failure may be logging."""
    near = Summary(output[-_NEAR:], strictly=strictly)
    if near.ran or near.failed or near.passed or len(output) <= _NEAR:
        return near
    far = Summary(output[-SUMMARY_WITHIN:], strictly=True)
    return far if far.ran or not strictly else near


def _number_first(words: list[str]) -> list[str]:
    """Put Node's `# fail 1` and JUnit's `Failures: 1` in the usual order, as in `1 fail`."""
    if len(words) == 3 and words[0] in ("#", "\N{INFORMATION SOURCE}"):
        return [words[2], words[1]]
    reordered = []
    for at, number in enumerate(words[1:]):
        label = words[at]
        name = label.removesuffix(":").lower()
        if label.endswith(":") and number.isdecimal() and name in _SUMMARY_WORDS:
            reordered += [number, name]
    has_three_counts = len(reordered) >= 6
    return reordered if has_three_counts else words


def _counted(words: list[str], *, strictly: bool) -> set[str]:
    """The words of a summary that have a count above zero: "failed" for `1 failed, 0 passed`.

    A test's name may count failures too, but then goes on: "3 failed logins". So may its logging,
    which only the strict reading rules out.
    """
    if not words or words[0] in _PASS_MARKS or words[-1] in ("PASSED", "ok"):
        return set()
    known = [word[0].isdecimal() or word in _SUMMARY_WORDS for word in words]
    last_unknown = max((at for at, is_known in enumerate(known) if not is_known), default=-1)
    found = set()
    for at in range(1, len(words)):
        number = words[at - 1]
        if not (number.isdecimal() and number.strip("0")):
            continue
        if strictly:
            begins_well = at < 2 or known[at - 2] or words[at - 2].endswith(":")
            counts = begins_well and last_unknown < at
        else:
            counts = at + 1 == len(words) or known[at + 1]
        if counts:
            found.add(words[at])
    return found


def _without_colours(line: str) -> str:
    first, *coloured = line.split("\x1b[")
    return (first + "".join(piece.partition("m")[2] for piece in coloured)).strip()
