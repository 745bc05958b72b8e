"""The hooks of a host that lists them in a JSON file: adding ours, and taking back only those."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from memory_harness.errors import Fault
from memory_harness.hosts import receipt as receipts
from memory_harness.hosts.condition import REPAIR, Condition
from memory_harness.hosts.installer import MARK, OPENING, command
from memory_harness.hosts.receipt import Receipt
from memory_harness.system import files
from memory_harness.text.fastjson import table
from memory_harness.text.jsonedit import Document, Place

_BOM = "\ufeff"
_GROUP_DEPTH = 3  # An item of an event's list is at ("hooks", EVENT, INDEX).


class Handler(NamedTuple):
    """One hook executable on one of the host's events. An event may have several."""

    event: str
    hook: str
    options: Mapping[str, Any]
    matcher: str = ""

    def listed(self, line: str, *, grouped: bool = True) -> dict[str, Any]:
        """As an item of its event's list, with `line` as its command."""
        fields = {"type": "command", "command": line, **self.options}
        if grouped:
            fields = {"hooks": [fields]}
        return {"matcher": self.matcher, **fields} if self.matcher else fields


@dataclass(frozen=True)
class JsonAdditions:
    """All that we put in a host's settings file."""

    host: str
    handlers: Sequence[Handler]
    # Strings to add to lists in the settings, by the list's place.
    rules: Mapping[tuple[str, ...], Sequence[str]] = field(default_factory=dict)
    # Keys that the host wants in any file of this kind. A file that we make begins with them.
    header: Mapping[str, Any] = field(default_factory=dict)
    # An event lists groups, each of a matcher and its hooks. Otherwise it lists the hooks.
    grouped: bool = True
    allows_comments: bool = False

    @property
    def events(self) -> list[tuple[str, str]]:
        return [(handler.hook, handler.event) for handler in self.handlers]

    def open(self, path: Path) -> SettingsFile:
        return SettingsFile(path, self)


class SettingsFile:
    """A `HookFile` that we share with the user, whose own text stays as it is."""

    def __init__(self, path: Path, additions: JsonAdditions) -> None:
        self.additions = additions
        self.path = path
        self._original = files.read(str(path))
        text = _decoded(self._original or b"", path)
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._text = text.removeprefix(_BOM)
        self._was_blank = not self._text.strip()
        body = "{}\n" if self._was_blank else self._text
        self.document = Document(body, str(path), comments=additions.allows_comments)
        self._new_receipt: Receipt | None = None
        self._is_to_be_deleted = False

    def ours(self) -> Iterator[tuple[Place, dict[str, Any]]]:
        """Each hook of ours in the file, with its place, whichever release wrote it."""
        for place, fields in self._every_hook():
            if str(table(fields).get("command")).startswith(OPENING):
                yield place, fields

    def _every_hook(self) -> Iterator[tuple[Place, Any]]:
        for event, listed in table(self.document.get(("hooks",))).items():
            for place, item in _items(("hooks", event), listed):
                if self.additions.grouped:
                    yield from _items((*place, "hooks"), table(item).get("hooks"))
                else:
                    yield place, item

    def _place_of(self, handler: Handler) -> Place | None:
        """Where the file has this handler, however its command is spelled."""
        for place, fields in self.ours():
            matcher = self.document.get((*place[:_GROUP_DEPTH], "matcher")) or ""
            found = (place[1], matcher, _hook_in(fields["command"]))
            if found == (handler.event, handler.matcher, handler.hook):
                return place
        return None

    def _missing(self) -> list[Handler]:
        return [handler for handler in self.additions.handlers if not self._place_of(handler)]

    def _strays(self) -> list[Place]:
        """Hooks of ours that this release does not install, and second copies of the others."""
        wanted = {self._place_of(handler) for handler in self.additions.handlers}
        return [place for place, _ in self.ours() if place not in wanted]

    def _misspelled(self) -> list[tuple[Place, str]]:
        """The place of each command that this release spells otherwise, with that spelling."""
        found = []
        for place, fields in self.ours():
            wanted = command(_hook_in(fields["command"]), self.additions.host)
            if fields["command"] != wanted:
                found.append(((*place, "command"), wanted))
        return found

    @property
    def installed(self) -> bool:
        return any(self.ours())

    @property
    def has_old_commands(self) -> bool:
        return bool(self._misspelled())

    @property
    def is_outdated(self) -> bool:
        return self.installed and bool(self.has_old_commands or self._missing() or self._strays())

    def condition(self) -> Condition:
        if missing := self._missing():
            events = ", ".join(handler.event for handler in missing)
            return Condition("fault", f"{self.path} lacks {events}", REPAIR)
        if self.is_outdated:
            return Condition("warning", f"{self.path} is from another release", REPAIR)
        return Condition("ok", f"{len(self.additions.handlers)} hooks in {self.path}")

    def install(self) -> list[str]:
        was_outdated = self.is_outdated
        self.note_original()
        if self._was_blank:
            for key, value in self.additions.header.items():
                self.document.add((), value, key)
        self._install_handlers()
        for place, rules in self.additions.rules.items():
            for rule in rules:
                if rule not in self._list_at(place):
                    self.document.add(place, rule)
            if was_outdated:
                old_spellings = [rule for rule in self._our_rules(place) if rule not in rules]
                self._remove_rules(place, old_spellings, receipts.load(self.path))
        return []

    def note_original(self) -> None:
        """Before a first change: have `save` record what the file had."""
        if MARK not in self._text:
            self._new_receipt = self._receipt_now()

    def _install_handlers(self) -> None:
        additions = self.additions
        # In place, so that each hook keeps its position and any option that the user has set.
        for place, line in self._misspelled():
            self.document.replace(place, line)
        for handler in self._missing():
            line = command(handler.hook, additions.host)
            listed = handler.listed(line, grouped=additions.grouped)
            self.document.add(("hooks", handler.event), listed)
        self._remove_hooks(self._strays(), Receipt())

    def uninstall(self) -> list[str]:
        if self.installed:
            receipt = receipts.load(self.path)
            self._remove_hooks([place for place, _ in self.ours()], receipt)
            for place in self.additions.rules:
                self._remove_rules(place, self._our_rules(place), receipt)
            self._undo_creation(receipt)
        return []

    def take_out(self, place: Place) -> None:
        """Remove some other value that an install added."""
        receipt = receipts.load(self.path)
        self._remove(place, receipt)
        self._undo_creation(receipt)

    def _list_at(self, place: Place) -> list[Any]:
        value = self.document.get(place)
        return value if isinstance(value, list) else []

    def _our_rules(self, place: tuple[str, ...]) -> list[str]:
        """The rules in the list that are ours, even if a release put the wildcards elsewhere."""
        known = {rule.replace("*", "") for rule in self.additions.rules[place]}
        present = [rule for rule in self._list_at(place) if isinstance(rule, str)]
        return [rule for rule in dict.fromkeys(present) if rule.replace("*", "") in known]

    def _remove_rules(self, place: Place, rules: list[str], receipt: Receipt) -> None:
        for rule in rules:
            if _rule_key(place, rule) not in receipt.rules:
                self._remove((*place, self._list_at(place).index(rule)), receipt)

    def _remove_hooks(self, places: list[Place], receipt: Receipt) -> None:
        for place in reversed(places):  # From the end, so that the other places stay right.
            is_alone_in_group = len(self.document.get(place[:-1])) == 1
            self._remove(place[:_GROUP_DEPTH] if is_alone_in_group else place, receipt)

    def _remove(self, place: Place, receipt: Receipt) -> None:
        """Remove the value, then each container around it that was only there for its sake."""
        self.document.remove(place)
        parent = place[:-1]
        if parent and not self.document.get(parent) and _place_key(parent) not in receipt.empty:
            self._remove(parent, receipt)

    def _undo_creation(self, receipt: Receipt) -> None:
        """If nothing is left but what we began the file with, make it blank or absent again."""
        document = self.document
        we_began_it = not receipt.existed or receipt.blank is not None
        if we_began_it and document.value.keys() <= self.additions.header.keys():
            for key in list(document.value):
                document.remove((key,))
        if not document.value:
            self._is_to_be_deleted = not receipt.existed and not self.path.is_symlink()
            if receipt.blank is not None:
                document.text = receipt.blank

    def _receipt_now(self) -> Receipt:
        additions = self.additions
        rules = []
        for place in additions.rules:
            rules += [_rule_key(place, rule) for rule in self._our_rules(place)]
        lists = [*(("hooks", handler.event) for handler in additions.handlers), *additions.rules]
        containers = {*lists, *(place[:-1] for place in lists)}
        empty = [_place_key(place) for place in containers if self.document.get(place) in ([], {})]
        return Receipt(
            existed=self._original is not None,
            blank=self._text if self._was_blank else None,
            rules=tuple(rules),
            empty=tuple(sorted(empty)),
        )

    @property
    def _content(self) -> bytes:
        return (self._bom + self.document.text).encode()

    @property
    def changed(self) -> bool:
        is_still_blank = self._was_blank and not self.document.value
        return not is_still_blank and self._content != self._original

    def save(self) -> None:
        if self._new_receipt is not None:
            receipts.save(self.path, self._new_receipt)
        if self._is_to_be_deleted:
            self.path.unlink()
        elif self.changed:
            files.rewrite(str(self.path), self._content)


def _decoded(data: bytes, path: Path) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Fault(f"{path} is not UTF-8 (line {line}). Save it as UTF-8.") from None


def _hook_in(line: str) -> str:
    """The name of the executable that one of our commands runs."""
    return line.removeprefix(OPENING).partition('"')[0]


def _items(place: Place, value: object) -> list[tuple[Place, Any]]:
    """Each item of the list at `place`, with its own place. Any other value has none."""
    if not isinstance(value, list):
        return []
    return [((*place, index), item) for index, item in enumerate(value)]


def _place_key(place: Place) -> str:
    return ".".join(map(str, place))


def _rule_key(place: Place, rule: str) -> str:
    return f"{place[-1]} {rule}"
