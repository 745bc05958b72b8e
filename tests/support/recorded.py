"""Giving an adapter the payloads and transcript rows that a real client wrote."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

from memory_harness import hosts
from memory_harness.events import Bookmark

FOLDER = Path(__file__).parents[1] / "hosts/recorded"


def rows(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text().splitlines()]


class Replay:
    """A session whose transcript is read on from where its last event stopped, as in a hook."""

    def __init__(self, host, folder):
        self.host = hosts.load(host)
        self.transcript = folder / "transcript.jsonl"
        self.position = 0
        self.after_prompt = False

    def write(self, *written):
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in written)

    def event(self, kind, **fields):
        path = str(self.transcript)
        usual = {"session_id": "s", "sessionId": "s", "cwd": "/project"}
        usual |= {"transcript_path": path, "transcriptPath": path}
        event = self.host.parse(kind, usual | fields)
        self.host.measure(event, Bookmark(path, self.position, [], after_prompt=self.after_prompt))
        self.after_prompt = kind == "prompt"
        self.position = event.usage.position
        return event

    def begun(self):
        self.write({"type": "an earlier row"})
        self.event("session-start")
        return self


@contextlib.contextmanager
def process_with(*arguments):
    """The id of a process that has these on its command line, as a client would."""
    command = [sys.executable, "-c", "print(flush=True); input()", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        try:
            yield process.pid
        finally:
            process.kill()
