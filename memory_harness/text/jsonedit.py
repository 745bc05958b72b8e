"""Editing a JSON file in place. Every character outside the edit stays as the user wrote it."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any

from memory_harness.errors import Fault
from memory_harness.text import jsonc

Place = tuple[str | int, ...]

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
# Only for what lies between two values, where there are no strings.
_COMMENT = r"//[^\r\n]*|/\*(?s:.*?)\*/"
_TOKEN = re.compile(rf"{_STRING}|[{{}}\[\]]|[^\s{{}}\[\],:\"]+")


@dataclass
class _Node:
    lead: int  # Where its key starts, if it has one.
    start: int
    end: int = 0
    key: str | int = 0
    children: list[_Node] = field(default_factory=list)


class Document:
    def __init__(self, text: str, name: str, *, comments: bool = False) -> None:
        self.name = name
        self.comments = comments
        self.newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r"\n([ \t]+)\S", text)
        self.indent = indented[1] if indented else "  "
        self._set(text)
        if not isinstance(self.value, dict):
            raise Fault(f"{name} must hold a JSON object (line 1). Correct it; it is untouched.")

    def _set(self, text: str) -> None:
        self.text = text
        self._bare = jsonc.blanked(text) if self.comments else text
        try:
            self.value: Any = json.loads(self._bare)
        except (ValueError, RecursionError) as error:
            where = getattr(error, "lineno", 1)
            cause = getattr(error, "msg", "nested too deeply")
            raise Fault(
                f"{self.name} is not valid JSON: line {where}: {cause}. "
                "Correct it and try again; it is untouched."
            ) from None

    def get(self, place: Place) -> Any:
        value = self.value
        for step in place:
            if isinstance(value, dict):
                value = value.get(step)
            elif isinstance(value, list) and isinstance(step, int):
                value = value[step]
            else:
                return None
        return value

    def _node(self, place: Place) -> _Node:
        top = _Node(0, 0)
        stack = [top]
        key = None
        for token in _TOKEN.finditer(self._bare):
            parent = stack[-1]
            if token[0] in ("}", "]"):
                stack.pop().end = token.end()
            elif key is None and parent is not top and self._bare[parent.start] == "{":
                key = token
            else:
                name = json.loads(key[0]) if key else len(parent.children)
                node = _Node((key or token).start(), token.start(), token.end(), name)
                parent.children.append(node)
                key = None
                if token[0] in ("{", "["):
                    stack.append(node)
        node = top.children[0]
        for step in place:
            # Of two equal keys, JSON readers take the last.
            node = next(child for child in reversed(node.children) if child.key == step)
        return node

    def _splice(self, start: int, end: int, new: str) -> None:
        self._set(self.text[:start] + new + self.text[end:])

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _render(self, value: Any, margin: str | None) -> str:
        indent = None if margin is None else self.indent
        rendered = json.dumps(value, indent=indent, ensure_ascii=False)
        return rendered.replace("\n", self.newline + (margin or ""))

    def add(self, place: Place, value: Any, key: str | None = None) -> None:
        """Append to the list at `place`, or set a new `key` of the object there."""
        kind = list if key is None else dict
        *parent, last = place or ("",)
        container = self.get(tuple(parent))
        exists = isinstance(container, dict) and last in container
        if place and isinstance(last, str) and not exists:
            self.add(tuple(parent), [value] if key is None else {key: value}, last)
            return
        node = self._node(place)
        if not isinstance(self.get(place), kind):
            line = self.text.count("\n", 0, node.start) + 1
            raise Fault(
                f"{self.name}, line {line}: {'.'.join(map(str, place))} must be "
                f"{'a list' if key is None else 'an object'}. Correct it; the file is untouched."
            )
        label = "" if key is None else json.dumps(key) + ": "
        if not node.children:
            outer = self._margin(node.start)
            inner = outer + self.indent
            new = self.newline + inner + label + self._render(value, inner) + self.newline + outer
            # Comments in an empty container stay; its white space is replaced.
            kept = self.text[node.start + 1 : node.end - 1].rstrip()
            self._splice(node.start + 1 + len(kept), node.end - 1, new)
            return
        final = node.children[-1]
        margin = self._margin(final.lead) if "\n" in self.text[node.start : final.lead] else None
        gap = " " if margin is None else self.newline + margin
        self._splice(final.end, final.end, f",{gap}{label}{self._render(value, margin)}")

    def replace(self, place: Place, value: Any) -> None:
        node = self._node(place)
        self._splice(node.start, node.end, self._render(value, self._margin(node.lead)))

    def remove(self, place: Place) -> None:
        parent = self._node(place[:-1])
        children = parent.children
        at = max(index for index, child in enumerate(children) if child.key == place[-1])
        if len(children) == 1:
            start = parent.start + 1
            end = parent.end - 1
        elif at:
            start = children[at - 1].end
            end = children[at].end
        else:
            start = children[0].lead
            end = children[1].lead
        around = self.text[start : children[at].lead] + self.text[children[at].end : end]
        comments = re.findall(_COMMENT, around)
        self._splice(start, end, "".join(f" {comment}{self.newline}" for comment in comments))
