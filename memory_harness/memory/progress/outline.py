"""Finding the goal, blockers and live next step in a progress file of any shape."""

from __future__ import annotations

import re
import textwrap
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
        r"(?:(?:current|project|main|overall) )?(?:goals?|objectives?|mission)\b"
        r"|current task|what.?s the goal|(?:当前|项目|总体)?目[标標](?!用户|客户|平台)"
        r"|当前任务|목표|ziel|objectif"
        r"|objetivo|цель|hedef"
    ),
    "blockers": r"block(?:ers?|ed|ing)\b|阻塞项?|阻碍|블로커|차단|bloque\w*",
    "constraints": r"constraints?\b|约束|約束|제약|制約",
    "done": r"done\b|completed?\b|(?:current )?state\b|已完成|完成|완료",
    "prompt": r"original prompt",
    "risks": (
        r"(?:main |known )?risks?\b|open (?:questions|issues)|known issues"
        r"|风险|風險|未解决|待解决|課題"
    ),
}
# These stand in for a role, but say something else too, so that no command changes them.
_STAND_INS = {"prompt": "goal", "risks": "blockers"}
_ROLE = re.compile(r"[\W\d_]{0,12}(?:" + "|".join(f"(?P<{r}>{w})" for r, w in _ROLES.items()) + ")")
# After a role's name: the ending of the word, and then at most an aside.
_NO_MORE = re.compile(r"[a-zа-я]{0,3}[\W_]*(?:(?:[/(（:：—]|\s[-–]\s).*)?")
_STEP = (
    r"(?:step|action|task|focus|up\b|session|priorit|pass?[oi]s?\b|schritt|[eé]tape|шаг|adım"
    r"|步|计划|工作|단계|작업|할 일|ステップ|やること)"
)
_HOW_MANY_OR_SOON = (
    r"(?:\d\S*|few|two|three|five|immediate|concrete|planned|recommended|suggested|logical|best)"
)
# Any other word before "tasks" names a topic, as in "Next release tasks".
_OF_STEPS = re.compile(rf"(?<=步).*|\w{{0,3}}\W*(?:{_HOW_MANY_OR_SOON} )?{_STEP}.*")
REPLACED = ("goal", "next")  # The roles that hold one answer. The others are lists.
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
        first = head.title or head.lines[0]
        name, value = markdown.label(first)
        is_label = bool(name) and name.count("(") == name.count(")")
        self.inline = value if is_label else ""  # What it says on the line of its name.
        self.named = _is_named(name or first)
        self.exact = self.named and head.kind != "row"  # Only such a one is ever changed.

    @property
    def body(self) -> list[Unit]:
        """It ends at a subsection, a rule, or a paragraph that is labelled or follows a list."""
        body: list[Unit] = []
        for last, unit in pairwise(self.units):
            new_paragraph = bool(body) and unit.kind == "text" and unit.start > last.end
            apart = new_paragraph and (last.kind == "item" or markdown.label(unit.lines[0])[0])
            past_answer = self.role in REPLACED and last.verbatim and not unit.verbatim
            if unit.kind == "heading" or unit.follows != last.start or apart or past_answer:
                break
            body.append(unit)
        return body

    @property
    def text(self) -> str:
        more = "" if self.head.title else textwrap.dedent(self.head.text.partition("\n")[2])
        if self.role in REPLACED and (self.body or self.inline or more):
            units = self.body  # Just what a command would replace.
        else:  # Subsections speak for a section only if it says nothing itself.
            units = [*takewhile(lambda u: u.kind != "heading", self.units[1:])] or self.units[1:]
        parts = [self.inline, more, *(unit.text for unit in units)]
        return markdown.unescaped("\n".join(filter(None, parts)).strip())


def role_of(words: str) -> str:
    found = _ROLE.match(words.lower())
    role = (found and found.lastgroup) or ""
    return _STAND_INS.get(role, role)


def _is_named(words: str) -> bool:
    """ "Next Auth setup" may be about what comes next; "Next step" surely is."""
    found = _ROLE.match(words.lower())
    if not found or found.lastgroup in _STAND_INS:
        return False
    if found.string.startswith("next/") and not role_of(found.string.removeprefix("next/")):
        return False  # A module of Next.js.
    endings = (_NO_MORE, _OF_STEPS) if found.lastgroup == "next" else (_NO_MORE,)
    return any(ending.fullmatch(found.string, found.end()) for ending in endings)


def _entry_key(unit: Unit) -> str:
    """What orders a log entry: its date, or else its number."""
    if unit.verbatim:
        return ""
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
        self.units = markdown.unless_blank(self.all)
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
            if unit.level == dated[-1].level and within and not role_of(unit.title):
                key = self._own.get(unit, key)
                self._own |= {unit: key} if key else {}

    def _key(self, unit: Unit) -> str:
        entry = self._entry(unit)
        return self._own[entry] if entry else ""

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
        headed = {role_of(u.title) for u in self.all if _is_named(u.title) and not self._key(u)}
        for unit in self.all:
            section = next((sections[p] for p in unit.parents if p in sections), None)
            if unit.kind == "heading":
                is_title = titles == [unit] and any(u.level > 1 for u in self.all)
                role = "" if is_title else role_of(unit.title)
                open_label = None
                if role and (section is None or role in ("next", "uncommitted", "legend")):
                    sections[unit] = Group(role, unit, self._key(unit))
                    groups.append(sections[unit])
                    continue
            else:
                name, value = markdown.label(unit.lines[0])
                if unit.kind == "text" and not name and unit.lines[0].endswith("**"):
                    name = unit.lines[0]
                    value = ""
                role = role_of(name) if unit.kind != "code" and not unit.verbatim else ""
                # "In progress: x" is as likely to describe an item as to name the next step.
                role = "" if role == "todo" and value else role
                nested = within.role if (within := section or open_label) else ""
                breaks_out = nested != role and role in ("next", "uncommitted")
                breaks_out |= nested == "done" and role == "blockers" and _is_named(name)
                # A heading outranks a label: beside "## Next step", "- Next: tax" is just an item.
                outranked = role in headed and (unit.kind == "item" or nested in REPLACED)
                if role == "uncommitted" and section:
                    opens_answer = nested in REPLACED and len(section.units) == 1
                    outranked = unit.kind == "item" or opens_answer
                free = section is None or (breaks_out and not outranked)
                if role and free and not (nested == "legend" and unit.kind != "text"):
                    groups.append(Group(role, unit, self._key(unit)))
                    open_label = groups[-1] if unit.kind == "text" and not value else None
                    continue
                continues = unit.kind == "item" or unit.verbatim
                if open_label and (continues or len(open_label.units) == 1):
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

    def goal(self) -> str:
        return next((group.text for group in self.live("goal")), "")

    def next_step(self) -> tuple[str, list[Unit]]:
        """Failing a named next step, a to-do list or the first unticked boxes stand in."""
        groups = self.live("next") + self.live("todo")
        # "Next meeting" is worth its room in the bundle, but is not reported as the next step.
        plain = [group for group in groups if group.named or group.key or group.role == "todo"]
        if groups:
            kept = self.live("next") or groups
            return plain[0].text if plain else "", interleave([group.units for group in kept])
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
