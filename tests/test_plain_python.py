"""The package is written in ordinary Python, and only the core has rules of its own."""

import ast
import graphlib
from pathlib import Path

import grimp
import pytest

import memory_harness
from tests.test_core import CORE

PACKAGE = Path(memory_harness.__file__).parent
SOURCES = {str(path.relative_to(PACKAGE)): path.read_text() for path in PACKAGE.rglob("*.py")}
# The core on other hosts, with other settings, or for a part of the steps; and the status line.
ALSO_QUICK = """calls/git_words.py calls/written.py enforcing/calls.py enforcing/edits.py
    enforcing/hit.py guards/undo.py hosts/bridge.py hosts/claude/rewinds.py hosts/claude/turns.py
    hosts/codex/rows.py hosts/copilot/rows.py hosts/opencode/tools.py lifecycle/pre_call.py
    lifecycle/statusline.py rules/cues.py rules/meeting.py"""


def is_truth_value(node):
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") in ("bool", "any", "all", "isinstance")
    is_negation = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    return is_negation or isinstance(node, ast.Compare)


def multiplies_by_a_truth_value(node):
    is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
    return is_product and (is_truth_value(node.left) or is_truth_value(node.right))


def chains_anything_but_a_range(node):
    if not isinstance(node, ast.Compare) or len(node.ops) == 1:
        return False
    return not all(isinstance(operator, ast.Lt | ast.LtE) for operator in node.ops)


def calls_in_a_parallel_assignment(node):
    if not (isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple)):
        return False
    has_a_call = any(isinstance(part, ast.Call) for part in ast.walk(node.value))
    return isinstance(node.value, ast.Tuple) and has_a_call


@pytest.fixture(scope="module")
def nodes():
    trees = {name: ast.parse(source) for name, source in SOURCES.items()}
    return [(name, node) for name, tree in trees.items() for node in ast.walk(tree)]


@pytest.mark.parametrize(
    ("is_trick", "example"),
    [
        (multiplies_by_a_truth_value, "[word] * (not said)"),
        (chains_anything_but_a_range, "a > 0 < b"),
        (calls_in_a_parallel_assignment, "a, b = 1, look()"),
    ],
)
def test_no_line_has_to_be_deciphered(nodes, is_trick, example):
    assert any(map(is_trick, ast.walk(ast.parse(example))))
    assert [f"{name}:{node.lineno}" for name, node in nodes if is_trick(node)] == []


def test_only_the_core_does_without_typing():
    allowed = set(ALSO_QUICK.split())
    for folder, names in CORE.items():
        for name in [*names.split(), "__init__"]:
            allowed.add(f"{folder.replace('.', '/')}/{name}.py".lstrip("/"))
    by_hand = {name for name, source in SOURCES.items() if "TYPE_CHECKING = False" in source}
    assert {name for name in by_hand - allowed if not name.endswith("/adapter.py")} == set()


def test_no_import_leads_in_a_circle_even_from_inside_a_function():
    graph = grimp.build_graph("memory_harness", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    in_order = list(graphlib.TopologicalSorter(imports).static_order())  # A circle raises.
    assert len(in_order) == len(SOURCES)
