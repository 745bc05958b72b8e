"""Finding the goal, blockers and live next step in a progress file of any shape."""

from __future__ import annotations

import re
from itertools import chain, filterfalse, groupby, pairwise, takewhile, zip_longest

from memory_harness.memory import markdown
from memory_harness.memory.markdown import Unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_ROLES = {
    "legend": r"(?:\w+ )?(?:legend[ae]?|key|leyenda|légende|图例|凡例|범례)\W*$",
    "uncommitted": r"uncommitted|未提交",
    "next": (
        r"(?:(?:immediate|recommended|suggested|the) )?next(?!\.?js)\b|up next|what.?s next"
        r"|where am i going|resume here|下一?步|接下来|后续|後續|다음|次の|次に|nächste"
        r"|prochaine|pr[oó]xim[oa]|siguiente|prossim|следующ|дальше|sonraki|sıradaki"
    ),
    "todo": (
        r"(?:to.?dos?|remaining|pending|in progress)(?: (?:work|tasks?|items?|steps?|list))?"
        r"\W*(?:[/(].*)?$|待办|待辦|待完成|进行中|미완성|할 일"
    ),
    "goal": (
        r"(?:(?:current|project|main|overall) )?(?:goals?|objectives?|mission)\b|original prompt"
        r"|current task|what.?s the goal|(?:当前|项目|总体)?目[标標](?!用户|客户|平台)"
        r"|当前任务|목표|ziel|objectif"
        r"|objetivo|цель|hedef"
    ),
    "blockers": (
        r"block(?:ers?|ed|ing)\b|(?:main |known )?risks?\b|open (?:questions|issues)|known issues"
        r"|阻塞|阻碍|风险|風險|未解决|待解决|블로커|차단|課題|bloque"
    ),
    "constraints": r"constraints?\b|约束|約束|제약|制約",
    "done": r"done\b|completed?\b|(?:current )?state\b|已完成|完成|완료",
}
_ROLE = re.compile(
    r"[\W\d_]{0,12}(?:" + "|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items()) + ")"
)
_EXACT = re.compile(
    r"[\W\d_]*(?:(?:current |project )?(?:goals?|objectives?|task|state)|done|completed?"
    r"|next(?: steps?| actions?| up| focus| tasks?)?|up next|what.?s next|blockers?|blocked"
    r"|constraints?|约束"
    r"|(?:当前|项目)?目[标標]|下一步(?:计划|工作)?|阻塞项?|已完成|목표|다음 (?:단계|작업))"
    r"[\W_]*(?:[/(（:：].*)?"
)
_COUNTER = re.compile(r"(?:session|day|entry|iteration|update|sprint|week|第)\s?#?(\d{1,6})", re.I)
_SHORT_DATE = re.compile(
    r"\W*(?:\w{3},? )?(\d\d?)(?:/|月|[.-](?=\d\d?[.-]))(\d\d?)(?:[/.-](\d{2,4}))?(?!\d)"
)


class Group:
    """A section or a labelled line that plays one role."""

    def __init__(self, role: str, head: Unit, key: str) -> None:
        self.role = role
        self.head = head
        self.key = key  # That of the log entry it stands in; empty outside a log.
        self.units = [head]
        # "Next Auth setup" may be about what comes next; "Next step" surely is.
        name = head.title or markdown.label(head.lines[0])[0] or head.lines[0]
        self.exact = bool(_EXACT.fullmatch(name.lower()))

    @property
    def text(self) -> str:
        head = self.head
        first, *more = [head.title] if head.kind == "heading" else head.text.split("\n")
        name, value = markdown.label(first)
        # Subsections speak for a section only if it says nothing itself.
        direct = list(takewhile(lambda unit: unit.kind != "heading", self.units[1:]))
        parts = [value if name else "", *more, *(unit.text for unit in direct or self.units[1:])]
        return "\n".join(part for part in parts if part).strip()


def _role(words: str) -> str:
    found = _ROLE.match(words.lower())
    return found.lastgroup or "" if found else ""


def _entry_key(unit: Unit) -> str:
    """What orders a log entry: its date, or else its number."""
    start = unit.title if unit.kind == "heading" else unit.lines[0][:24]
    if date := markdown.date_in(start):
        return date
    counter = _COUNTER.search(start) if unit.kind == "heading" else None
    return f"#{int(counter[1]):06}" if counter else ""


def _by_short_dates(units: list[Unit]) -> dict[Unit, str]:
    """Headings such as 6/12 show which way a log runs, if day and month do in either order."""
    dates = {u: m.groups("0") for u in units if u.title and (m := _SHORT_DATE.match(u.title))}
    orders = [[(int(y), int(a), int(b)) for a, b, y in dates.values()]]
    orders.append([(year, b, a) for year, a, b in orders[0]])
    ways = {_trend(order) for order in orders if all(month <= 12 for _, month, _ in order)} - {0}
    way = ways.pop() if len(ways) == 1 else 0
    return {unit: f"0{10**6 + way * n:07}" for n, unit in enumerate(dates) if way}


def _trend(keys: Sequence[Any]) -> int:
    rises = sum((a < b) - (a > b) for a, b in pairwise(keys))
    return int(rises > 0) - int(rises < 0)


class Outline:
    def __init__(self, content: str) -> None:
        self.all = markdown.parse(content)
        self.units = markdown.with_content(self.all)
        short = _by_short_dates(self.all)
        self._own = {unit: key for unit in self.all if (key := _entry_key(unit) or short.get(unit))}
        # A log goes by its headings, if they are dated: its lines mention other dates.
        keys = [key for unit, key in self._own.items() if unit.kind == "heading"]
        keys = keys if len(keys) > 1 else list(self._own.values())
        self.direction = _trend(keys)  # 1: newest last. -1: newest first.
        self._place_undated_entries()
        self.groups = self._groups()

    def _place_undated_entries(self) -> None:
        """An entry whose writer forgot the date belongs with the one before it."""
        dated = [unit for unit in self._own if unit.kind == "heading"]
        if len(dated) < 2:
            return
        key = ""
        for unit in self.all:
            within = self.direction > 0 or unit.start < dated[-1].start
            if unit.level == dated[-1].level and within and not _role(unit.title):
                key = self._own.get(unit, key)
                self._own |= {unit: key} if key else {}

    def _key(self, unit: Unit) -> str:
        entry = self._entry(unit)
        return self._own[entry] if entry else ""

    def is_logged(self, unit: Unit) -> bool:
        return bool(self._key(unit))

    def entries(self) -> list[Unit]:
        """The headings of a log: of those that are dated or numbered, the commonest level's."""
        found = [unit for unit in self.all if unit.title and unit in self._own]
        level = max(range(7), key=[unit.level for unit in found].count)
        return [unit for unit in found if unit.level == level]

    def _groups(self) -> list[Group]:
        groups: list[Group] = []
        sections: dict[Unit, Group] = {}
        open_label: Group | None = None
        titles = [unit for unit in self.all if unit.level == 1]
        for unit in self.all:
            section = next((sections[p] for p in unit.parents if p in sections), None)
            if unit.kind == "heading":
                is_title = titles == [unit] and any(u.level > 1 for u in self.all)
                role, open_label = "" if is_title else _role(unit.title), None
                if role and (section is None or role in ("next", "uncommitted", "legend")):
                    sections[unit] = Group(role, unit, self._key(unit))
                    groups.append(sections[unit])
                    continue
            else:
                name, value = markdown.label(unit.lines[0])
                if unit.kind == "text" and not name and unit.lines[0].endswith("**"):
                    name, value = unit.lines[0], ""
                role = _role(name) if unit.kind != "code" else ""
                # "In progress: x" is as likely to describe an item as to name the next step.
                role = "" if role == "todo" and value else role
                nested = within.role if (within := section or open_label) else ""
                free = section is None or nested != role in ("next", "uncommitted")
                free |= nested == "done" and role == "blockers" and bool(_EXACT.fullmatch(name))
                if role and free and not (nested == "legend" and unit.kind != "text"):
                    groups.append(Group(role, unit, self._key(unit)))
                    open_label = groups[-1] if unit.kind == "text" and not value else None
                    continue
                if open_label and (unit.kind == "item" or len(open_label.units) == 1):
                    open_label.units.append(unit)
                    continue
                open_label = None
            for parent in unit.parents:
                if parent in sections:
                    sections[parent].units.append(unit)
        return groups

    def live(self, role: str) -> list[Group]:
        """The role's standing sections, then its place in the newest log entry."""
        groups = [group for group in self.groups if group.role == role and group.text]
        if self.direction > 0:
            groups.reverse()
        standing = [group for group in groups if not group.key]
        if role not in ("blockers", "constraints"):
            standing = [group for group in standing if group.exact] or standing
        if len(standing) > 2:
            standing = [standing[-1], standing[0]]  # An undated log may run either way.
        logged = [group for group in groups if group.key]
        newest = max((group.key for group in logged), default="")
        # What a later entry of the same log does not repeat is past.
        log = self.entries() if role in ("next", "todo", "blockers") else []
        if {parent for group in logged for parent in group.head.parents} & set(log):
            newest = max(newest, *(self._own[unit] for unit in log))
        tied = [group for group in logged if group.key == newest]
        return standing + (tied[:1] if self.direction else tied[-1:] + tied[:-1][:1])

    def next_step(self) -> tuple[str, list[Unit]]:
        """Failing a named next step, a to-do list or the first unticked boxes stand in."""
        groups = self.live("next") or self.live("todo")
        if groups:
            return groups[0].text, interleave([group.units for group in groups])
        unticked = [unit for unit in self.units if unit.kind == "item" and unit.unchecked][:3]
        # Beside a log, unticked boxes are as likely a standing checklist as a plan.
        return unticked[0].body if unticked and len(self._own) < 2 else "", unticked

    def newest_first(self) -> list[Unit]:
        """Every unit, in the order in which to keep them: the present state before history."""
        if not self.direction:  # It may run either way.
            return list(dict.fromkeys(interleave([self.units[::-1], self.units])))
        log = [[*units] for _, units in groupby(filter(self._key, self.units), self._entry)]
        newest, *older = log[:: -self.direction] or [[]]
        return [*newest, *filterfalse(self._key, self.units), *chain.from_iterable(older)]

    def _entry(self, unit: Unit) -> Unit | None:
        return next((u for u in (*reversed(unit.parents), unit) if u in self._own), None)


def interleave(lists: list[list[Unit]]) -> list[Unit]:
    return [unit for row in zip_longest(*lists) for unit in row if unit]
