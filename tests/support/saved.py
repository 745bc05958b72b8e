"""Transcripts in a sandbox's home, where Claude Code and Codex would have saved them."""

import json
import re
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

RECORDED = Path(__file__).parents[1] / "past/recorded"
RECORDED_ROOT, RECORDED_HOME = "/home/user/project", "/home/user"
ONLY_IN_A_TRANSCRIPT = "Said before the install."
WITH_HOSTS = [
    f"memory-harness history {rest}"
    for rest in (
        *("--hosts", "--words --hosts", "--hosts --words", "--since 7d --hosts", "'--hosts'"),
        *("--ho''sts", "--ho\\sts", "--host{s,s}", "$(echo --hosts)", "--words \\\n--hosts"),
        "--hosts --no-hosts",
    )
] + ["echo --hosts | xargs memory-harness history --words"]
WITH_BOTH = [f"memory-harness history --no-hosts {rest}" for rest in ("--ho''sts", "--hosts")]


def slug(folder):
    return re.sub("[^a-zA-Z0-9]", "-", str(folder))


def texts(found):
    """The user's words in the output of `history --words --json`."""
    return [said["text"] for session in found["sessions"] for said in session["words"]]


def restore(box, client):
    """Put in place what `record_transcripts` kept of a client, and return the files."""
    is_claude = client.startswith("claude")
    folder = f".claude/projects/{slug(box.root)}" if is_claude else ".codex/sessions/2026/12/31"
    root = json.dumps(str(box.root))[1:-1]
    restored = []
    for path in sorted((RECORDED / client).rglob("*.jsonl")):
        target = box.home / folder / path.relative_to(RECORDED / client)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(path.read_text().replace(RECORDED_ROOT, root))
        restored.append(target)
    return restored


class _Saved:
    def __init__(self, folder, session, began):
        self.id = session or str(uuid.uuid4())
        self.folder = folder
        self.clock = datetime.fromisoformat(began).astimezone(UTC)
        self.step = timedelta(seconds=1)

    def _time(self):
        self.clock += self.step
        return self.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def write(self, row):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(row if isinstance(row, bytes) else json.dumps(row).encode() + b"\n")


class Transcript(_Saved):
    """Claude Code's. Set `last` to an earlier row's id to rewind."""

    def __init__(self, box, folder=None, session=None, began="2026-03-01T09:00Z", config=None):
        super().__init__(folder or box.root, session, began)
        config = config or box.home / ".claude"
        self.path = config / "projects" / slug(self.folder) / f"{self.id}.jsonl"
        self.last = None

    def row(self, kind, content, **fields):
        row = {"parentUuid": self.last, "isSidechain": False, "type": kind}
        self.last = str(uuid.uuid4())
        row |= {"message": {"role": kind, "content": content}, "uuid": self.last}
        row |= {"timestamp": self._time(), "cwd": str(self.folder), "sessionId": self.id}
        self.write(row | {"gitBranch": "main"} | fields)
        return self

    def turn(self, prompt, answer="Done."):
        return self.row("user", prompt).row("assistant", [{"type": "text", "text": answer}])

    def call(self, name, given, result, *more, is_error=False, **fields):
        call = f"toolu_{uuid.uuid4().hex}"
        self.row("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}])
        block = {"type": "tool_result", "tool_use_id": call, "content": result}
        return self.row("user", [block | {"is_error": is_error}, *more], **fields)


class Rollout(_Saved):
    """Codex's."""

    def __init__(
        self, box, folder=None, session=None, began="2026-03-01T09:00Z", config=None, **opening
    ):
        super().__init__(folder or box.root, session, began)
        config = config or box.home / ".codex"
        self.path = config / f"sessions/2026/03/01/rollout-2026-03-01T09-00-00-{self.id}.jsonl"
        self.row(
            "session_meta", id=self.id, cwd=str(self.folder), git={"branch": "main"}, **opening
        )

    def row(self, kind, **payload):
        self.write({"timestamp": self._time(), "type": kind, "payload": payload})
        return self

    def begin(self, prompt):
        self.row("event_msg", type="task_started", turn_id=str(uuid.uuid4()))
        self.row("turn_context", cwd=str(self.folder))
        item = {"type": "UserMessage", "content": [{"type": "text", "text": prompt}]}
        return self.row("event_msg", type="item_completed", item=item)

    def turn(self, prompt, answer="Done."):
        return self.begin(prompt).row("event_msg", type="task_complete", last_agent_message=answer)
