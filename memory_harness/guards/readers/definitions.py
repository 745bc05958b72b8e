"""Top-level definitions in Python, JavaScript and TypeScript, and who uses them."""

from __future__ import annotations

import ast
import os
import re
import warnings
from functools import lru_cache
from itertools import repeat

_SCRIPT_DEFINITION = re.compile(
    r"(?m)^(?:export )?(?:declare |abstract |async )*"
    r"(?:function\*?|class|const|let|var|interface|type|enum) +([\w$]+)"
)
_LINE_COMMENT = re.compile(r"(?<!:)//[^\n]*")
_SCRIPT_COMMENT = re.compile(rf"(?s)/\*.*?\*/|{_LINE_COMMENT.pattern}")
_SCRIPT_STRING = re.compile(r"'[^'\n]*'|\"[^\"\n]*\"")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import)\b[^\n(\\]*(?:\([^()]*\)|(?:\\\r?\n[^\n\\]*)*)")
_WORD = re.compile(r"[\w$-]+")
_MEMBER = re.compile(r"\b(\w++)\.(?=(\w+))")


def module(path: str) -> str:
    folder, base = os.path.split(path)
    stem = base.partition(".")[0]
    return os.path.basename(folder) if stem in ("__init__", "index") else stem


def _script(code: bytes) -> str:
    """Without comments. Any encoding that keeps ASCII in place keeps the names readable."""
    text = code.decode("utf-8-sig", "replace")
    # Past the last `*/`, each `/*` in a glob would be followed to the end of the file in vain.
    closed, mark, rest = text.rpartition("*/")
    return _SCRIPT_COMMENT.sub("", closed + mark) + _LINE_COMMENT.sub("", rest)


@lru_cache(maxsize=4)
def _parse(code: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return None


def imports(path: str, code: bytes) -> dict[str, set[str]]:
    """Each module that the file may import, with the names that it may take. It errs on more.

    This is far quicker than parsing, which is then needed for very few files.
    """
    text = code.decode("utf-8-sig", "replace")
    if not path.endswith(".py"):
        named = _WORD.findall(" ".join(_SCRIPT_STRING.findall(text)))
        return dict(zip(named, repeat(set(_WORD.findall(text.replace("-", " "))))))
    members: dict[str, set[str]] = {}
    for owner, member in _MEMBER.findall(text):
        members.setdefault(owner, set()).add(member)
    found: dict[str, set[str]] = {}
    for statement in _IMPORT.findall(text):
        words = set(_WORD.findall(statement))
        taken = words.union(*(members.get(word, ()) for word in words))
        for word in words:
            # The words of one statement share one set, so that a long statement stays cheap.
            found[word] = found[word] | taken if word in found else taken
    return found


def defined(path: str, code: bytes) -> list[str]:
    if not path.endswith(".py"):
        return _SCRIPT_DEFINITION.findall(_script(code))
    tree = _parse(code)
    if tree is None:
        return []
    names = []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names += [target.id for target in targets if isinstance(target, ast.Name)]
    return names


def _may_provide(path: str, code: bytes, name: str) -> bool:
    """Whether the name is still bound in any way, by a re-export too. In doubt it is."""
    if not path.endswith(".py"):
        word = rf"(?<![\w$]){re.escape(name)}(?![\w$])"
        binding = rf"(?:function\*?|class|const|let|var|interface|type|enum) +{word}"
        opening = rf"(?:import|export|const)\b(?>[^;=()]{{0,500}}?{word})"
        listing = rf"{opening}[^;=()]{{0,1000}}?(?:\}}|from)"
        return bool(re.search(rf"{binding}|{listing}|export \*", _script(code)))
    tree = _parse(code)
    if tree is None:
        return True
    for node in ast.walk(tree):
        if _name_bound_by(node) in (name, "*", "__getattr__") or getattr(node, "arg", "") == name:
            return True
    return False


def _name_bound_by(node: ast.AST) -> object:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    return getattr(node, "asname", None) or getattr(node, "name", None)


def lost(path: str, before: bytes, now: bytes) -> list[str]:
    gone = dict.fromkeys(defined(path, before)).keys() - set(defined(path, now))
    return [name for name in sorted(gone) if not _may_provide(path, now, name)]


def uses(path: str, code: bytes, name: str, source: str) -> bool:
    """Whether the file takes this name from `source`, as against having one like it."""
    if path.endswith(".py") != source.endswith(".py") or name.encode() not in code:
        return False
    stem = module(source)
    if not path.endswith(".py"):
        return _script_uses(_script(code), name, stem, own=path == source)
    tree = _parse(code)
    nodes = list(ast.walk(tree)) if tree else []
    imports = [node for node in nodes if isinstance(node, ast.alias)]
    aliases = {a.asname or stem for a in imports if a.name.rpartition(".")[2] == stem}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and (node.module or "").rpartition(".")[2] == stem:
            found = any(alias.name == name for alias in node.names)
        elif isinstance(node, ast.Attribute) and node.attr == name:
            found = getattr(node.value, "id", getattr(node.value, "attr", "")) in aliases
        else:
            found = path == source and isinstance(node, ast.Name) and node.id == name
        if found:
            return True
    return False


def _script_uses(code: str, name: str, stem: str, *, own: bool) -> bool:
    word = re.escape(name)
    if own:
        return bool(
            re.search(rf"(?<![\w$.]){word}\((?![^()]*\)\s*[{{:])", _SCRIPT_STRING.sub("", code))
        )
    place = rf"\s*(?:from|=\s*require\()\s*['\"][^'\"]*/{re.escape(stem)}(?:/index)?(?:\.\w+)?['\"]"
    lists = re.findall(rf"\{{([^{{}}]*+)\}}{place}", code)
    if any(re.search(rf"(?<![^,\s])(?<!as ){word}(?![\w$])", names) for names in lists):
        return True
    aliases = re.findall(rf"(?:\* as|const|let|var) ([\w$]+){place}", code)
    return any(re.search(rf"{re.escape(alias)}\.{word}(?![\w$])", code) for alias in aliases)
