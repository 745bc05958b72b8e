"""The same call, with the same result, for the third time."""

from __future__ import annotations

import re

from memory_harness import messages, text
from memory_harness.events import Call
from memory_harness.memory.progress import Progress
from memory_harness.scene import Scene

# What such calls look at changes by itself, so repeating them is waiting.
_POLLING = re.compile(
    r"(?i)(?<![a-z0-9])(?:(?<!git )status|wait|poll|watch|tail|(?<!git )logs?|output"
    r"|curl|wget|ping|nc"
    r"|ps|pgrep|jobs|lsof|health|ready|isready|gh|glab|kubectl|docker|systemctl|aws|gcloud|az"
    r"|screenshot|snapshot|click|press|scroll|test -[defs])(?![a-z0-9])"
)


def point_out(scene: Scene, call: Call, signature: str) -> None:
    # Of a path, only the ending says that it is a log: the folders could be called anything.
    subject = call.command or (
        call.paths[0].rpartition(".")[2] if call.paths else call.request.partition(" ")[0]
    )
    if _POLLING.search(subject.replace(scene.project.root, "")) or messages.TAG in call.result:
        return
    if scene.speaks_first("loop", f"{text.clip(call.request, 100)} {signature}"):
        scene.verdict.context.append(messages.loop(text.clip(Progress(scene.project).next, 300)))
