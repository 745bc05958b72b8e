"""Finding the goal, blockers and live next step in a progress file of any shape."""

from __future__ import annotations

import re
import textwrap
from itertools import chain, groupby, pairwise, takewhile, zip_longest

from memory_harness.memory import markdown
from memory_harness.memory.markdown import Unit
from memory_harness.memory.progress.place import Place
from memory_harness.memory.progress.roles import REPLACED, is_named, role_of

_COUNTER = re.compile(r"(?:session|day|entry|iteration|update|sprint|week|第)\s?#?(\d{1,6})", re.I)
_SHORT_DATE = re.compile(
    r"\W*(?:\w{3},? )?(\d\d?)(?:/|月|[.-](?=\d\d?[.-]))(\d\d?)(?:[/.-](\d{2,4}))?(?!\d)"
)


class Group:
    """A section or a labelled line that plays one role."""

    def __init__(self, role: str, head: Unit, key: str) -> None:
        self.role = role
        self.head = head
        self.key = key  # The key of the log entry that it stands in. Empty outside a log.
        self.units = [head]
        first = head.title or head.lines[0]
        name, value = markdown.label(first)
        is_label = bool(name) and name.count("(") == name.count(")")
        self.inline = value if is_label else ""  # What it says on the line of its name.
        self.named = is_named(name or first)
        self.exact = self.named and head.kind != "row"  # Commands change only an exact group.

    @property
    def own_units(self) -> list[Unit]:
        """What stands under its head, up to the first subsection."""
        return list(takewhile(lambda unit: unit.kind != "heading", self.units[1:]))

    @property
    def body(self) -> list[Unit]:
        """The units that a command replaces or adds to.

        They end at a subsection, at a rule, or at a paragraph that is labelled or follows a list.
        """
        body: list[Unit] = []
        for last, unit in pairwise(self.units):
            follows_rule = unit.follows != last.start
            if unit.kind == "heading" or follows_rule:
                break
            is_new_paragraph = bool(body) and unit.kind == "text" and unit.start > last.end
            if is_new_paragraph and (last.kind == "item" or markdown.label(unit.lines[0])[0]):
                break
            if self.role in REPLACED and last.verbatim and not unit.verbatim:
                break  # The answer that a command wrote ends here.
            body.append(unit)
        return body

    @property
    def text(self) -> str:
        more = "" if self.head.title else textwrap.dedent(self.head.text.partition("\n")[2])
        if self.role in REPLACED and (self.body or self.inline or more):
            units = self.body  # Just what a command would replace.
        else:  # Subsections speak for a section only if it says nothing itself.
            units = self.own_units or self.units[1:]
        parts = [self.inline, more, *(unit.text for unit in units)]
        return markdown.unescaped("\n".join(filter(None, parts)).strip())


def _entry_key(unit: Unit) -> str:
    """What orders a log entry: its date, or else its number. Empty if the unit opens no entry."""
    if unit.verbatim:
        return ""
    if unit.kind != "heading":
        return markdown.date_in(unit.lines[0][:24])
    if date := markdown.date_in(unit.title):
        return date
    counter = _COUNTER.search(unit.title)
    return f"#{int(counter[1]):06}" if counter else ""


def _keys_of_short_dates(units: list[Unit]) -> dict[Unit, str]:
    """Keys for headings such as 6/12, which may have the day or the month first.

    They get keys only if the log runs the same way in each reading that is possible.
    """
    headings = []
    month_first = []
    day_first = []
    for unit in units:
        if match := _SHORT_DATE.match(unit.title):
            first, second, year = map(int, match.groups("0"))
            headings.append(unit)
            month_first.append((year, first, second))
            day_first.append((year, second, first))
    directions = set()
    for dates in (month_first, day_first):
        if all(month <= 12 for _, month, _ in dates):
            directions.add(markdown.trend(dates))
    directions.discard(0)
    if len(directions) != 1:
        return {}
    direction = directions.pop()
    return {unit: f"0{10**6 + direction * place:07}" for place, unit in enumerate(headings)}


class _Log:
    """The dated or numbered entries of a file, if it has any."""

    def __init__(self, units: list[Unit]) -> None:
        short = _keys_of_short_dates(units)
        self.keys: dict[Unit, str] = {}  # By the unit that opens each entry.
        for unit in units:
            if key := _entry_key(unit) or short.get(unit):
                self.keys[unit] = key
        # A log goes by its headings, if they are dated, since its lines mention other dates.
        headings = [unit for unit in self.keys if unit.kind == "heading"]
        if len(headings) > 1:
            self.direction = markdown.trend(self.keys[unit] for unit in headings)
            self._place_undated_entries(units, headings[-1])
        else:
            self.direction = markdown.trend(self.keys.values())

    def _place_undated_entries(self, units: list[Unit], last_dated: Unit) -> None:
        """An entry whose writer forgot the date belongs with the one before it."""
        key = ""
        for unit in units:
            is_in_log = self.direction > 0 or unit.start < last_dated.start
            if is_in_log and unit.level == last_dated.level and not role_of(unit.title):
                key = self.keys.get(unit, key)
                if key:
                    self.keys[unit] = key

    def entry_of(self, unit: Unit) -> Unit | None:
        """The unit that opens the entry in which this one stands."""
        for candidate in (*reversed(unit.parents), unit):
            if candidate in self.keys:
                return candidate
        return None

    def key_of(self, unit: Unit) -> str:
        entry = self.entry_of(unit)
        return self.keys[entry] if entry else ""


class _Grouping:
    """One pass over a file, which gives each unit to the section or label that it is under."""

    def __init__(self, units: list[Unit], log: _Log) -> None:
        self._units = units
        self._log = log
        self._groups: list[Group] = []
        self._sections: dict[Unit, Group] = {}
        self._open_label: Group | None = None  # A line such as "Next:", with its answer below.
        tops = [unit for unit in units if unit.level == 1]
        has_title = len(tops) == 1 and any(unit.level > 1 for unit in units)
        self._title = tops[0] if has_title else None
        self._roles_with_heading = {
            role_of(unit.title) for unit in units if is_named(unit.title) and not log.key_of(unit)
        }

    def run(self) -> list[Group]:
        for unit in self._units:
            around = [self._sections[parent] for parent in unit.parents if parent in self._sections]
            outermost = around[0] if around else None
            if unit.kind == "heading":
                is_taken = self._open_section(unit, outermost)
            else:
                is_taken = self._open_labelled(unit, outermost) or self._continue_label(unit)
            if not is_taken:
                for section in around:
                    section.units.append(unit)
        return self._groups

    def _open(self, role: str, head: Unit) -> Group:
        group = Group(role, head, self._log.key_of(head))
        self._groups.append(group)
        return group

    def _open_section(self, heading: Unit, section: Group | None) -> bool:
        """Returns whether the heading opens a group."""
        self._open_label = None
        role = "" if heading is self._title else role_of(heading.title)
        if not role or (section and role not in ("next", "uncommitted", "legend", "others")):
            return False
        self._sections[heading] = self._open(role, heading)
        return True

    def _open_labelled(self, unit: Unit, section: Group | None) -> bool:
        """Returns whether the unit has a label that opens a group."""
        if unit.kind == "code" or unit.verbatim:
            return False
        name, value = markdown.label(unit.lines[0])
        if unit.kind == "text" and not name and unit.lines[0].endswith("**"):
            name = unit.lines[0]  # A bold line stands for a heading.
            value = ""
        role = role_of(name)
        # "In progress: x" is as likely to describe an item as to name the next step.
        if not role or (role == "todo" and value):
            return False
        around = section or self._open_label
        if around and around.role == "legend" and unit.kind != "text":
            return False
        if section and not self._breaks_out(unit, name, section):
            return False
        group = self._open(role, unit)
        self._open_label = group if unit.kind == "text" and not value else None
        return True

    def _breaks_out(self, unit: Unit, name: str, section: Group) -> bool:
        """Whether a labelled line inside a section is a group of its own."""
        role = role_of(name)
        if section.role in (role, "others"):
            return False
        if role == "uncommitted":
            opens_answer = section.role in REPLACED and len(section.units) == 1
            return unit.kind != "item" and not opens_answer
        is_blocker_in_state = role == "blockers" and section.role == "done" and is_named(name)
        if role != "next" and not is_blocker_in_state:
            return False
        # A heading outranks a label: beside "## Next step", "- Next: tax" is just an item.
        may_be_content = unit.kind == "item" or section.role in REPLACED
        return not (may_be_content and role in self._roles_with_heading)

    def _continue_label(self, unit: Unit) -> bool:
        """Returns whether the unit is part of the answer to the label above it."""
        label = self._open_label
        if label and (unit.kind == "item" or unit.verbatim or len(label.units) == 1):
            label.units.append(unit)
            return True
        self._open_label = None
        return False


class Outline:
    def __init__(self, content: str) -> None:
        self.all = markdown.parse(content)
        self.units = markdown.unless_blank(self.all)
        self._log = _Log(self.all)
        self.direction = self._log.direction  # 1: newest last. -1: newest first. 0: not known.
        self.groups = _Grouping(self.all, self._log).run()

    def entries(self) -> list[Unit]:
        """The headings of a log: those that are dated or numbered, at their commonest level."""
        headings = [unit for unit in self.all if unit.title and unit in self._log.keys]
        levels = [unit.level for unit in headings]
        commonest = max(range(7), key=levels.count)
        return [unit for unit in headings if unit.level == commonest]

    def heading_at_end(self, title: str) -> str:
        """Under a top-level section or log entry, a second-level one would be a part of that."""
        tops = [unit for unit in self.all if unit.level == 1]
        heads = [group.head for group in self.groups] + self.entries()
        is_flat = bool(tops) and tops[-1] in heads
        return f"{'#' if is_flat else '##'} {title}"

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
        return standing + self._in_newest_entry(role, [group for group in groups if group.key])

    def _in_newest_entry(self, role: str, logged: list[Group]) -> list[Group]:
        newest = max((group.key for group in logged), default="")
        if role in ("next", "todo", "blockers"):
            # What a later entry of the same log does not repeat is past.
            entries = self.entries()
            parents = {parent for group in logged for parent in group.head.parents}
            if parents.intersection(entries):
                newest = max(newest, *(self._log.keys[entry] for entry in entries))
        tied = [group for group in logged if group.key == newest]
        if self.direction or len(tied) < 2:
            return tied[:1]
        return [tied[-1], tied[0]]  # The log may run either way.

    def goal(self) -> str:
        return next((group.text for group in self.live("goal")), "")

    def place(self) -> Place:
        return Place.of(self.goal(), self.next_step()[0])

    def next_step(self) -> tuple[str, list[Unit]]:
        """Its text, and the units to show for it.

        If no next step is named, a to-do list or the first unticked boxes stand in.
        """
        steps = self.live("next")
        todo = self.live("todo")
        if steps or todo:
            # "Next meeting" is worth its room in the bundle, but is not reported as the next step.
            certain = [group for group in steps if group.named or group.key] + todo
            text = certain[0].text if certain else ""
            return text, units_in_turn(steps or todo)
        unticked = [unit for unit in self.units if unit.kind == "item" and unit.unchecked][:3]
        # Beside a log, unticked boxes are as likely a standing checklist as a plan.
        is_log = len(self._log.keys) > 1
        text = unticked[0].body if unticked and not is_log else ""
        return text, unticked

    def uncommitted_entries(self) -> list[str]:
        """The lines under an `Uncommitted` heading or label."""
        texts = []
        for group in self.groups:
            if group.role == "uncommitted":
                texts += [group.text, *(unit.text for unit in group.units[1:])]
        return [line.strip() for line in "\n".join(texts).split("\n") if line.strip()]

    def newest_first(self) -> list[Unit]:
        """Every unit, in the order in which to keep them: the present state before history."""
        if not self.direction:  # The file may run either way, so both ends come first.
            return list(dict.fromkeys(_in_turn([self.units[::-1], self.units])))
        standing = [unit for unit in self.units if not self._log.key_of(unit)]
        logged = [unit for unit in self.units if self._log.key_of(unit)]
        entries = [list(units) for _, units in groupby(logged, self._log.entry_of)]
        if self.direction > 0:
            entries.reverse()
        newest, *older = entries or [[]]
        return [*newest, *standing, *chain.from_iterable(older)]


def units_in_turn(groups: list[Group]) -> list[Unit]:
    """Each group's first unit, then each one's second and so on, so that all get some room."""
    return _in_turn([group.units for group in groups])


def _in_turn(lists: list[list[Unit]]) -> list[Unit]:
    return [unit for row in zip_longest(*lists) for unit in row if unit]
