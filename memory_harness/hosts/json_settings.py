"""Adding our entries to a host's settings file, and taking back exactly those."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from memory_harness.errors import Fault
from memory_harness.hosts.installer import MARK, command, first_command
from memory_harness.system import files, platform
from memory_harness.text.fastjson import table
from memory_harness.text.jsonedit import Document, Place

_BOM = "\ufeff"

Rules = Mapping[tuple[str, ...], Sequence[str]]
Spelling = Callable[[str, str], str]  # From a hook and a host to the command.


@dataclass(frozen=True)
class Entry:
    """One hook executable on one of the host's events. An event may have several."""

    event: str
    hook: str
    options: Mapping[str, Any]
    matcher: str = ""
    adds: str = ""  # For a hook that an install can do without: what it brings.


@dataclass(frozen=True)
class Additions:
    """All that we put in a host's settings file."""

    host: str
    entries: Sequence[Entry]
    rules: Rules = field(default_factory=dict)
    """Strings to add to lists in the settings, by the list's place."""
    retired: Rules = field(default_factory=dict)
    """Those that an earlier release added, and this one takes out."""
    header: Mapping[str, Any] = field(default_factory=dict)
    """Keys that the host wants in any file of this kind. A file that we make begins with them."""
    grouped: bool = True
    """An event lists groups, each of a matcher and its hooks. If not, it lists the hooks."""


class Receipt(BaseModel):
    """What a settings file had before the first install that looks like ours afterwards."""

    version: Literal[1] = 1
    existed: bool = False
    blank: str | None = None
    rules: list[str] = []
    empty: dict[str, str] = {}


class SettingsFile:
    def __init__(self, path: Path, additions: Additions, *, comments: bool) -> None:
        self.additions = additions
        self.path = path
        try:
            self.original = files.read(str(path))
            text = (self.original or b"").decode("utf-8")
        except UnicodeDecodeError as error:
            line = (self.original or b"").count(b"\n", 0, error.start) + 1
            raise Fault(f"{path} is not UTF-8 (line {line}). Save it as UTF-8.") from None
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._text = text.removeprefix(_BOM)
        body = self._text if self._text.strip() else "{}\n"
        self.document = Document(body, str(path), comments=comments)
        self._receipt_path = platform.data(f"receipts/{files.digest(os.path.realpath(path))}.json")
        self._new_receipt: Receipt | None = None
        self._delete = False

    def ours(self) -> Iterator[tuple[Place, dict[str, Any]]]:
        events = table(self.document.get(("hooks",)))
        found = [item for event in events for item in _items(("hooks", event), events[event])]
        if self.additions.grouped:
            lists = [((*place, "hooks"), table(group).get("hooks")) for place, group in found]
            found = [item for place, handlers in lists for item in _items(place, handlers)]
        for place, handler in found:
            if str(table(handler).get("command")).startswith(f'h="$HOME/{MARK}'):
                yield place, handler

    @property
    def installed(self) -> bool:
        return any(self.ours())

    def _place_of(self, entry: Entry) -> Place | None:
        for place, handler in self.ours():
            matcher = self.document.get((*place[:3], "matcher")) or ""
            known = [spell(entry.hook, self.additions.host) for spell in (command, first_command)]
            if (place[1], matcher) == (entry.event, entry.matcher) and handler["command"] in known:
                return place
        return None

    @property
    def spelling(self) -> Spelling:
        """The first release's, if any of the commands is still in that."""
        first = [first_command(entry.hook, self.additions.host) for entry in self.additions.entries]
        return first_command if any(h["command"] in first for _, h in self.ours()) else command

    def respell(self, spell: Spelling) -> None:
        """In place, so that each entry keeps its position and any option that the user has set."""
        for entry in self.additions.entries:
            wanted = spell(entry.hook, self.additions.host)
            if (place := self._place_of(entry)) and self.document.get(place)["command"] != wanted:
                self.document.replace((*place, "command"), wanted)

    def missing(self) -> list[Entry]:
        return [entry for entry in self.additions.entries if self._place_of(entry) is None]

    def install(self, spell: Spelling) -> None:
        document = self.document
        additions = self.additions
        if not (upgrading := self.installed):
            self._new_receipt = self._receipt_now()
        for key, value in () if self._text.strip() else additions.header.items():
            document.add((), value, key)
        self.respell(spell)
        for entry in self.missing():
            handler = {"type": "command", "command": spell(entry.hook, additions.host)}
            matcher = {"matcher": entry.matcher} if entry.matcher else {}
            handler |= entry.options
            listed = {"hooks": [handler]} if additions.grouped else handler
            document.add(("hooks", entry.event), {**matcher, **listed})
        current = {self._place_of(entry) for entry in additions.entries}
        self._remove_hooks([p for p, _ in self.ours() if p not in current], Receipt())
        for place, rules in additions.rules.items():
            for rule in rules:
                if rule not in self._strings(place):
                    document.add(place, rule)
        if upgrading:
            self._remove_rules(additions.retired, self._stored_receipt())

    def uninstall(self) -> None:
        if not self.installed:
            return
        receipt = self._stored_receipt()
        self._remove_hooks([place for place, _ in self.ours()], receipt)
        self._remove_rules(self.additions.rules, receipt)
        self._remove_rules(self.additions.retired, receipt)
        self._undo_creation(receipt)

    def _remove_rules(self, doomed: Rules, receipt: Receipt) -> None:
        for place, rules in doomed.items():
            for rule in rules:
                if rule in self._strings(place) and f"{place[-1]} {rule}" not in receipt.rules:
                    self._remove((*place, self._strings(place).index(rule)), receipt)

    def take_out(self, place: Place) -> None:
        receipt = self._stored_receipt()
        self._remove(place, receipt)
        self._undo_creation(receipt)

    def _undo_creation(self, receipt: Receipt) -> None:
        was_empty = not receipt.existed or receipt.blank is not None
        if was_empty and self.document.value.keys() <= self.additions.header.keys():
            for key in list(self.document.value):
                self.document.remove((key,))
        if not self.document.value:
            self._delete = not receipt.existed and not self.path.is_symlink()
            if receipt.blank is not None:
                self.document.text = receipt.blank

    def _strings(self, place: Place) -> list[Any]:
        found = self.document.get(place)
        return found if isinstance(found, list) else []

    def _remove_hooks(self, doomed: list[Place], receipt: Receipt) -> None:
        for place in reversed(doomed):
            alone = len(self.document.get(place[:-1])) == 1
            self._remove(place[:3] if alone else place, receipt)

    def _remove(self, place: Place, receipt: Receipt) -> None:
        """Remove the value, then each container around it that was only there to hold it."""
        self.document.remove(place)
        parent = place[:-1]
        if not self.document.get(parent):
            if (inside := receipt.empty.get(_key(parent))) is not None:
                self.document.set_inside(parent, inside)
            elif parent:
                self._remove(parent, receipt)

    def _receipt_now(self) -> Receipt:
        document = self.document
        additions = self.additions
        lists = [("hooks", entry.event) for entry in additions.entries] + list(additions.rules)
        containers = {place[:length] for place in lists for length in range(len(place) + 1)}
        return Receipt(
            existed=self.original is not None,
            blank=None if self._text.strip() else self._text,
            rules=[
                f"{place[-1]} {rule}"
                for place, rules in (*additions.rules.items(), *additions.retired.items())
                for rule in rules
                if rule in self._strings(place)
            ],
            empty={_key(p): document.inside(p) for p in containers if document.get(p) in ([], {})},
        )

    def _stored_receipt(self) -> Receipt:
        try:
            return Receipt.model_validate_json(files.read(self._receipt_path) or b"")
        except ValidationError:
            return Receipt()  # Installed on another machine.

    @property
    def content(self) -> bytes:
        return (self._bom + self.document.text).encode()

    @property
    def changed(self) -> bool:
        untouched = not self._text.strip() and not self.document.value
        return not untouched and self.content != self.original

    def save(self) -> None:
        if self._new_receipt:
            files.replace(self._receipt_path, self._new_receipt.model_dump_json().encode())
        if self._delete:
            self.path.unlink()
            with contextlib.suppress(OSError):
                self.path.parent.rmdir()
        elif self.changed:
            files.rewrite(str(self.path), self.content)


def _items(place: Place, value: object) -> list[tuple[Place, Any]]:
    return [
        ((*place, at), item) for at, item in enumerate(value if isinstance(value, list) else [])
    ]


def _key(place: Place) -> str:
    return ".".join(map(str, place))
