"""Who wrote, removed and moved each line."""

import collections

from tests.support.shared_checkout.checkout import lines

USER = "user"
TEAMMATE = "mate"
GIT_HOOK = "hook"
PEOPLE = {USER, TEAMMATE}


def author(line):
    return line.partition("_")[0]


def change(old, new):
    """The lines added and the lines removed."""
    return lines(new) - lines(old), lines(old) - lines(new)


class Ledger:
    def __init__(self):
        self.count = 0
        self.removers = collections.defaultdict(set)
        self.movers = collections.defaultdict(set)
        self.published = set()  # Has been in HEAD.
        self.held = set()  # An agent's, under "do not commit" or left by a crash.
        self.excused = set()  # The cases that no hook can know.

    def new_line(self, who):
        self.count += 1
        return f"{who}_{self.count}"

    def removed(self, who, gone):
        for line in gone:
            self.removers[line].add(who)

    def moved(self, who, carried):
        for line in carried:
            self.movers[line].add(who)

    def by_people(self, old, new):
        """The lines of a change that no agent may commit: those added, and those removed."""
        added, removed = change(old, new)
        theirs = {line for line in added if author(line) in PEOPLE}
        only_moved = {line for line in theirs & self.published if self.movers[line]}
        not_by_agents = {line for line in removed if self.removers[line] <= PEOPLE}
        return theirs - only_moved - self.excused, not_by_agents - self.excused

    def has_work_of(self, who, path, now):
        """Whether the path differs from HEAD by something that `who` did."""
        added, removed = change(now.head.get(path), now.tree.get(path))
        if path not in now.index:
            removed = lines(now.head.get(path))
        wrote = any(author(line) == who or who in self.movers[line] for line in added)
        return wrote or any(self.removers[line] == {who} for line in removed)
