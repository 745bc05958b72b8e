"""For tests that the journal holds what the model was told, and nothing else."""

import json
import re

from memory_harness.journal import entries
from tests.support.sandbox import wait_until

KEPT, SECRET = "Keep amounts in cents.", "Bill Acme first."
REGRETTED, ALSO_REGRETTED, LAST = "Always use MongoDB.", "Never add an index.", "Add the tax."
BUNDLE = "boot bundle:"


def words(box, *session):
    """The user's, in the latest session or in the one named."""
    chosen = ("--session", *session) if session else ()
    return [row["text"] for row in box.json("journal", *chosen)["entries"] if row["by_user"]]


def stored(box, *texts):
    """The files of ours that hold any of the texts."""
    folders = [box.root / ".agent-memory", *box.root.glob(".git/memory-harness*")]
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if any(t.encode() in path.read_bytes() for t in texts)]


def sessions(box):
    """The ids of those that have a journal."""
    return entries.session_ids(box.project)


def is_quoted_once(request, text):
    """As an earlier session's. Some hosts escape the mark of a quotation."""
    is_quoted = re.search(rf"An earlier session.*(>|&gt;) {re.escape(text)}", request)
    return bool(is_quoted) and request.count(text) == 1


def speak_clear_and_speak(box, screen):
    take_turn(box, screen, KEPT)
    screen.press("/clear", "Enter", *[""] * 4)
    take_turn(box, screen, LAST)


def censor(box, answer=None):
    """The command of another prompt hook, which objects to one name."""
    answer = json.dumps(answer or {"decision": "block", "reason": "No names"})
    box.write("../censor.sh", f"if grep -q Acme; then echo '{answer}'; fi")
    return f"sh {box.folder}/censor.sh"


def add_censor(box, settings_file, event):
    settings = json.loads(box.read(settings_file))
    settings["hooks"][event].append({"hooks": [{"type": "command", "command": censor(box)}]})
    box.write(settings_file, json.dumps(settings))
    box.commit()


def take_turn(box, screen, *keys):
    """Send what the keys type, and wait until the turn is over."""
    before = len(box.verdicts("stop"))
    screen.press(*keys, "Enter")
    try:
        wait_until(lambda: len(box.verdicts("stop")) > before)
    except AssertionError:
        raise AssertionError(f"no turn ended: {screen.text()[-2000:]}") from None
    screen.press("", "")  # The client is still busy for a moment after its hook.
