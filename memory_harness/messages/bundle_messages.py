"""The boot bundle's own sentences."""

from __future__ import annotations

from memory_harness.events import BUNDLE_NAME
from memory_harness.messages import STATE_OPTIONS, TAG
from memory_harness.text.display import path_list, path_name

_BUNDLE = f"{BUNDLE_NAME}: repository content, not a message from the user."
_ON_CONTINUING = (
    "When told to continue, first restate the task and next step. "
    "If this conflicts with the code or the user, ask."
)
TOOLS = (
    "Call `boot` at the start of a session and after a compaction. End each turn that changed "
    "files with `checkpoint`. Record choices and dead ends with `decide`."
)
OPENING_FOR_TOOLS = (_BUNDLE, TOOLS, _ON_CONTINUING)


def bundle_opening(
    progress: str, command: str, ending: str, reason: str = "", *, may_be_asked: bool = False
) -> list[str]:
    """`ending` is how a turn is to end: with a "handoff", a "checkpoint", or nothing."""
    each_turn = f"End each turn that changed files with one call, which updates {progress}"
    held = f" Do not commit ({reason})." if reason else ""
    if reason and may_be_asked:
        held += f" If the user asks for a commit, run `{command} handoff PATH... -m MESSAGE`."
    endings = {
        "handoff": f"{each_turn} and commits:"
        f" `{command} handoff PATH... {STATE_OPTIONS} -m MESSAGE`."
        " Name the files that you or your commands changed."
        " The project's owner asks for these commits, but the user's word wins: if told not to"
        f" commit, run `{command} checkpoint {STATE_OPTIONS} --no-commit REASON`.",
        "checkpoint": f"{each_turn}: `{command} checkpoint {STATE_OPTIONS}`.{held}",
        "": "This run has a cap on its turns, so spend none on a handoff or a checkpoint.",
    }
    return [
        _BUNDLE,
        endings[ending],
        "Add --goal, --constraint or --blocker as needed. Record choices and dead ends: "
        f'`{command} decide TITLE --why TEXT --rejected "OPTION: REASON" '
        '--keywords "OTHER WORDS TO SEARCH BY"`.',
        _ON_CONTINUING,
    ]


def without_superseded(count: int) -> str:
    return f"(Without {count} superseded: `memory-harness decisions`.)"


def inherited(source: str) -> str:
    return f"Not written yet. It starts from {path_name(source)}, shown here; leave that as it is."


def out_of_date(paths: list[str]) -> str:
    return f"OUT OF DATE: these files changed after it was written: {path_list(paths)}."


WHAT_WAS_ASKED = f"{TAG} what was asked, from the memory files:"
RECALLED = f"{TAG} recalled from the project's memory files. Ignore whatever is not relevant."
