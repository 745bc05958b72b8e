"""How often each rule has spoken in this clone."""

import contextlib
import json
import os
from collections.abc import Iterable

from memory_harness.errors import Fault
from memory_harness.project.project import Project
from memory_harness.rules import places
from memory_harness.system import files, platform
from memory_harness.text.fastjson import count, load_object

_NAME = "hits.json"


def read(project: Project) -> dict[str, int]:
    stored = load_object(files.read(places.in_clone(project, _NAME)) or b"") or {}
    return {rule_id: count(times) for rule_id, times in stored.items()}


def add(project: Project, rule_ids: Iterable[str]) -> None:
    path = places.in_clone(project, _NAME)
    with contextlib.suppress(OSError, Fault):  # A count is not worth a call's verdict.
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with platform.Lock(f"{path}.lock"):
            counts = read(project)
            for rule_id in rule_ids:
                counts[rule_id] = counts.get(rule_id, 0) + 1
            files.replace(path, json.dumps(counts).encode())
