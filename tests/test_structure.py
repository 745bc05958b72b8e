"""What the import contract cannot see."""

import ast
import importlib
import pkgutil
import re
from pathlib import Path

import memory_harness
from memory_harness.project.record import Record

PACKAGE = Path(memory_harness.__file__).parent
SOURCES = {str(path.relative_to(PACKAGE)): path.read_text() for path in PACKAGE.rglob("*.py")}
TREES = {name: ast.parse(source) for name, source in SOURCES.items()}
MUTATORS = {"append", "extend", "insert", "pop", "clear", "update", "remove", "setdefault", "sort"}


def matching(pattern):
    return {name for name, source in SOURCES.items() if re.search(pattern, source)}


def changed_attributes(tree):
    for node in ast.walk(tree):
        stored = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if isinstance(node, ast.Attribute) and stored:
            yield node
        elif (isinstance(node, ast.Subscript) and stored) or getattr(node, "attr", "") in MUTATORS:
            yield from ([node.value] if isinstance(node.value, ast.Attribute) else [])


def test_only_a_records_own_methods_change_its_fields():
    for module in pkgutil.walk_packages([str(PACKAGE)], "memory_harness."):
        if "(Record)" in Path(module.module_finder.find_spec(module.name).origin).read_text():
            importlib.import_module(module.name)
    classes = (
        node
        for record in Record.__subclasses__()
        for node in TREES[record.__module__.partition(".")[2].replace(".", "/") + ".py"].body
        if getattr(node, "name", "") == record.__name__
    )
    fields = {node.attr for record in classes for node in changed_attributes(record)}
    assert {"refusals", "deferrals", "unsealed", "said"} <= fields
    # Adapters and readers fill in objects of their own, some of whose names are the same.
    builders = ("calls/", "work/attribution/", "hosts/", "system/", "memory/", "text/", "gates/")
    outside = [
        f"{name}:{node.lineno}"
        for name, tree in TREES.items()
        for node in changed_attributes(tree)
        if node.attr in fields
        and getattr(node.value, "id", "")
        not in ("self", "facts", "event", "section", "twin", "rule")
        and not name.startswith(builders)
    ]
    assert outside == []


def test_no_property_does_io():
    """A property may call only what is known to be pure."""
    properties = [
        node
        for tree in TREES.values()
        for node in ast.walk(tree)
        if any("property" in ast.unparse(d) for d in getattr(node, "decorator_list", ()))
    ]
    io = r"\b(?:os|files|platform|store|repository|locations|time|tracker)\.|\bopen\(|\.exists\("
    assert len(properties) > 10
    assert [node.name for node in properties if re.search(io, ast.unparse(node))] == []


def test_one_folder_knows_the_operating_system():
    calls = r"os\.(?:kill|killpg|lockf|posix_spawn|pread|fchmod|open|access|O_\w+|pathsep)\b"
    others = r"expanduser|Path\.home|select\.select|start_new_session|/bin/sh|/usr/bin"
    knowing = {"system/platform.py", "system/processes.py", "system/programs.py"}
    assert matching(f"{calls}|{others}") == knowing


def test_one_module_says_where_the_memory_is():
    assert matching(r"config\.paths\b") == {"project/locations.py"}
    assert matching(r"""["']\.agent-memory["']""") == {"project/locations.py"}


def test_only_dispatch_makes_a_session_and_only_a_host_an_event():
    assert matching(r"\bSession\((?!Record)") == {"dispatch/locate.py", "session/session.py"}
    assert {name.partition("/")[0] for name in matching(r"\bEvent\(")} == {"hosts"}
