"""Two sides' random edits of one memory file, and what any merge of them must hold."""

import copy
import random
import re
import string
import subprocess
from dataclasses import dataclass, field

SECTIONS = {
    "progress": ("## State", "## Constraints", "## Ideas"),
    "decisions": ("",),
    "list": ("", "## Testing"),
}


@dataclass
class Item:
    name: str
    words: str
    value: str = "10"
    children: list = field(default_factory=list)

    def family(self):
        return [self, *self.children]


class Fork:
    """`base`, `ours` and `theirs` are the three texts. We are the working side."""

    def __init__(self, shape, seed):
        self.shape = shape
        self.chance = random.Random(f"{shape} {seed}")
        self.count = 0
        base = {head: self._items(self.chance.randrange(5)) for head in SECTIONS[shape]}
        shared = self._items(2)
        self.models = [base, self._edited(base, shared, "3"), self._edited(base, shared, "5")]
        goals = ("base", self.chance.choice(["base", "our"]), self.chance.choice(["base", "their"]))
        self.goal = goals[1]
        self.base, self.ours, self.theirs = map(self._text, self.models, goals)

    def _item(self, value="10"):
        self.count += 1
        words = ("".join(self.chance.choices(string.ascii_lowercase, k=6)) for _ in range(5))
        return Item(f"{self.count:06}", " ".join(words), value)

    def _items(self, number):
        items = [self._item() for _ in range(number)]
        for item in items:
            item.children = [self._item(" ") for _ in range(self.chance.choice([0, 0, 2, 3]))]
        return items

    def _edited(self, base, shared, number):
        chance, model = self.chance, copy.deepcopy(base)
        old = {item.name for items in base.values() for item in items}
        for item in shared:  # As if by a cherry-pick.
            if chance.random() < 0.4:
                items = model[SECTIONS[self.shape][0]]
                items.insert(chance.randint(0, len(items)), copy.deepcopy(item))
        for _ in range(chance.randint(1, 5)):
            items = chance.choice([*model.values()])
            action = chance.choice(["append", "insert", "delete", "edit", "tick", "nest", "prune"])
            earlier = [item for item in items if item.name in old]
            if action == "append" or not earlier:
                items += self._items(1)
                continue
            item = chance.choice(earlier)
            if action == "insert":
                items.insert(items.index(item), self._item())
            elif action == "delete":
                items.remove(item)
            elif action == "edit":
                item.value = chance.choice([number, number, "7"])
            elif action == "nest" or not item.children:
                item.children.append(self._item(" "))
            elif action == "tick":
                chance.choice(item.children).value = "x"
            else:
                item.children.remove(chance.choice(item.children))
        return model

    def _text(self, model, goal):
        lines = ["# Title", "", "<!-- Keep it short. -->"]
        if self.shape == "progress":
            lines += ["", "## Goal", "", f"The {goal} goal"]
        for head, items in model.items():
            lines += ["", head, ""] if head else [""]
            for item in items:
                children = [f"- [{c.value}] n{c.name} {c.words}" for c in item.children]
                said = f"n{item.name} {item.words} at most {item.value}"
                if self.shape == "decisions":
                    lines += [f"## D-{item.name}: {said}", "- Why: w", *children]
                    lines += [f"<!-- end D-{item.name} -->", ""]
                else:
                    lines += [f"- {said}", *(f"  {child}" for child in children)]
        if self.shape == "progress":
            lines += ["", "## Next step", "", f"The {goal} step"]
        return "\n".join(lines).rstrip("\n") + "\n"

    def _expected(self):
        """By name, the values that may stand (None: gone), and whether the sides clash."""
        base, ours, theirs = (
            {part.name: part for items in model.values() for i in items for part in i.family()}
            for model in self.models
        )
        expected, clash = {}, False
        for name in base | ours | theirs:
            old, our, their = (m[name].value if name in m else None for m in (base, ours, theirs))
            expected[name] = {our, their} - {old} or {old}
            clash |= len(expected[name]) > 1
        for name, item in base.items():
            kept = [side[name] for side in (ours, theirs) if name in side]
            was = {(part.name, part.value) for part in item.family()}
            if len(kept) == 1 and {(part.name, part.value) for part in kept[0].family()} - was:
                clash = True
                for part in kept[0].family():
                    expected[part.name] = {None, part.value}
        return expected, clash

    def _may_have_replaced_one_entry(self):
        """To delete an entry and add another in its place cannot be told from rewording it."""
        base, ours, theirs = (set(re.findall(r"n\d{6}", text)) for text in self.texts())
        return bool(base - ours - theirs and ours - base and theirs - base)

    def texts(self):
        return self.base, self.ours, self.theirs

    def by_git(self, folder):
        """What `git merge-file` gives if it is clean, the goal and next step aside."""
        names = ("base", "ours", "theirs")
        for name, text in zip(names, self.texts(), strict=True):
            (folder / name).write_text(text)
        command = ["git", "merge-file", "-p", "ours", "base", "theirs"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            return None
        return re.sub(r"The \w+ (goal|step)", rf"The {self.goal} \1", done.stdout)

    def check(self, merged, folder):
        """`merged` has markers if there is a conflict. Returns how it came about."""
        conflict = r"(?ms)^<{7} ours\n(.*?)^={7}\n(.*?)^>{7} theirs\n"
        ways = [re.sub(conflict, half, merged) for half in (r"\1", r"\2")]
        expected, clash = self._expected()
        clean = self.by_git(folder)
        names = re.findall(r"n\d{6}", clean or "")
        if clean is not None and len(names) == len(set(names)):
            assert merged == clean
            return "git"
        is_conflict = ways[0] != ways[1]
        may_conflict = clash or self._may_have_replaced_one_entry()
        assert is_conflict or not clash or clean is not None
        assert may_conflict or not is_conflict
        for name, values in expected.items():
            found = [re.findall(rf"(?:\[(.)\] )?n{name} [a-z ]+(\d*)", way) for way in ways]
            assert len(found[0]) <= 1 and len(found[1]) <= 1, f"{name} is doubled"
            standing = {"".join(match[0]) if match else None for match in found}
            assert standing - {None} == values - {None}, name
        if self.shape == "progress":
            for way in ways:
                assert re.findall(r"The (\w+) (?:goal|step)", way) == [self.goal, self.goal]
        if not is_conflict:
            self._check_nesting(merged)
        return "conflict" if is_conflict else "by entry"

    def _check_nesting(self, merged):
        """Each entry stands under the heading, and each sub-item under the item, that it had."""
        for model in self.models[1:]:
            for head, items in model.items():
                for item in items:
                    for part in item.family():
                        before, found, _ = merged.partition(f"n{part.name}")
                        if found and part is not item:
                            assert re.findall(r"(?<!\] )n(\d{6})", before)[-1] == item.name
                        if found and self.shape != "decisions":
                            assert ["", *re.findall(r"(?m)^## .*", before)][-1] == head
