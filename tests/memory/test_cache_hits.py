"""A hook that finds the memory files unchanged does not pay for the parser."""

import subprocess
import sys

READ_EVERY_CACHE = """
import sys
from memory_harness.memory import extracts, freeze
from memory_harness.memory.decisions import cache, extract
from memory_harness.memory.progress.summary import Progress
from memory_harness.memory.tasks.view import TaskView
from memory_harness.project.project import Project

project = Project(sys.argv[1])
assert Progress(project).next and cache.in_force(project) and TaskView(project).others
assert extract.for_bundle(project).blocks and not freeze.FreezeList(project).item_for("a.py")
extracts.requirements(project)
extracts.learned(project, "lessons")
extracts.constraints(project)
print("memory_harness.memory.markdown" in sys.modules, "pydantic" in sys.modules)
"""


def test_only_a_cache_miss_loads_the_parser(box):
    box.cli("decide", "Use SQLite", "--why", "w", "--rejected", "Redis")
    box.cli("task", "add", "Tax")
    command = [sys.executable, "-c", READ_EVERY_CACHE, box.project.root]
    assert subprocess.check_output(command, text=True).split() == ["True", "True"]
    assert subprocess.check_output(command, text=True).split() == ["False", "False"]
