"""What all the players of one run share, and what it found."""

import collections
import random
from dataclasses import dataclass, field

from tests.support.shared_checkout.checkout import Checkout, differing, lines
from tests.support.shared_checkout.ledger import Ledger


@dataclass(frozen=True)
class Breach:
    kind: str
    detail: str
    position: int  # In the log.


@dataclass
class Result:
    seed: int
    counts: collections.Counter = field(default_factory=collections.Counter)
    breaches: list = field(default_factory=list)
    log: list = field(default_factory=list)

    def story(self, breach):
        """The moves up to a breach."""
        heading = f"Seed {self.seed}, {breach.kind}: {breach.detail}"
        return "\n".join([heading, *self.log[: breach.position + 1]])


class World:
    def __init__(self, folder, seed, product):
        self.random = random.Random(seed)
        self.product = product
        self.checkout = Checkout(folder)
        self.ledger = Ledger()
        self.result = Result(seed)
        self.now = None
        self.settings = {}  # The hooks that `install` gave Claude Code.
        self.git_hook = "none"
        self.claims = {}  # By session, for every session that there has been.

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, options):
        """Sorted first, as the order of a set differs from one process to the next."""
        return self.random.choice(sorted(options))

    def weighted(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def count(self, what):
        self.result.counts[what] += 1

    def log(self, who, words):
        self.result.log.append(f"{who:>6}  " + words.strip().replace("\n", "\n          "))

    def breach(self, kind, detail):
        self.result.breaches.append(Breach(kind, detail, len(self.result.log)))
        self.log("BREACH", f"{kind}: {detail}")

    def sh(self, who, command):
        status, output = self.checkout.sh(command)
        self.log(who, f"$ {command}  (exit {status})" if status else f"$ {command}")
        return status, output

    def with_line(self, text, line):
        """In any place, so that some merges are clean and some conflict."""
        rows = (text or "").splitlines(keepends=True)
        rows.insert(self.random.randint(0, len(rows)), f"{line}\n")
        return "".join(rows)

    def moved(self, who, *, ran_git):
        """Call after every move. Returns the paths whose content it changed."""
        before = self.now
        if ran_git:
            self.moved_to(self.checkout.look(), who)
            for claims in self.claims.values():
                # Whoever stashes the work knows where it is.
                claims.owed -= differing(before.tree, self.now.tree)
        else:
            self.moved_to(self.checkout.look_at_tree(before), who)
        return differing(before.tree, self.now.tree)

    def moved_to(self, snapshot, who):
        for claims in self.claims.values():
            claims.saw_move(who, self.now, snapshot)
        self.ledger.published.update(*map(lines, snapshot.head.values()))
        self.now = snapshot

    def heard(self, words):
        """What the product said, to any agent or to the user."""
        for claims in self.claims.values():
            claims.saw_named(words)
