"""What the design promises one session about each path, kept up as the moves go by."""

import collections

from tests.support.shared_checkout.checkout import IGNORE, PATHS, differing, lines


class Claims:
    def __init__(self, name, ledger, now):
        self.name = name
        self.ledger = ledger
        self.gone = False
        self.has_held = False
        self.touched = set()
        self.touched_since_hold = set()
        self.plain = set()  # Its own beyond doubt, so a handoff has to commit them.
        self.generated = set()  # Changed by one opaque command alone: to be committed if named.
        self.owed = set()  # To be committed or named.
        self.named = set()
        self.doubtful = set()  # Lines saved during an opaque command, in a file not yet its own.
        self.warned = set()  # The paths that it was told may hold a change of the user's.
        self.unseen = collections.defaultdict(set)  # Others' lines, since a hook last had to look.
        self.ignored_paths = set()
        self.ignored_lines = set()
        self._open_window(now)

    def _open_window(self, now):
        """A window is the time between two of the session's hook events."""
        self.at_last_event = now
        self.by_others = collections.defaultdict(set)
        self.by_shell = set()
        self.ran_opaque = False

    def close_window(self, now):
        for path, changed in self.by_others.items():
            is_ours = self.ledger.has_work_of(self.name, path, now)
            if path in self.by_shell or (self.ran_opaque and is_ours):
                self.ledger.excused |= changed
            elif self.ran_opaque:
                self.doubtful |= changed
            if not is_ours:
                self.unseen[path] |= changed
        self._open_window(now)

    def had_to_look(self, paths=PATHS):
        for path in paths:
            self.unseen.pop(path, None)

    def heard(self, words):
        for sentence in words.split("\n"):
            if "the user's" in sentence:
                self.warned |= {path for path in PATHS if path in sentence}

    def knows_to_leave(self, path, now):
        """It was warned of the file, and knows that no command of its own made that change."""
        theirs = self.ledger.by_people(now.head.get(path), now.tree.get(path))
        return path in self.warned and any(theirs)

    def saw_ignored(self, paths, now):
        self.ignored_paths |= paths
        for path in paths:
            self.ignored_lines |= lines(now.tree[path])

    def wrote(self, path, means, before):
        """`means` is "file tool", "named" (by a command), "opaque", "move" or "git"."""
        self.touched.add(path)
        self.touched_since_hold.add(path)
        self.generated.discard(path)
        if means != "file tool":
            self.by_shell.add(path)
        if means in ("named", "move", "opaque") or (means == "git" and path == IGNORE):
            self.ledger.excused |= self.unseen[path]
        if means != "git" and path not in self.named:
            self.owed.add(path)
        # No hook need run before a command, so all else in its window blurs what it did.
        alone = means == "file tool" or path not in self.by_others
        was_clean = before.is_clean(path)
        if means != "file tool" and not self.at_last_event.is_clean(path):
            was_clean = False
        if means in ("move", "git") or not alone:
            self.plain.discard(path)
        elif was_clean and means == "opaque":
            self.generated.add(path)
        elif was_clean:
            self.plain.add(path)

    def saw_move(self, who, before, now):
        rewritten = differing(before.tree, now.tree)
        if who != self.name:
            restaged = differing(before.index, now.index) | differing(before.head, now.head)
            for path in rewritten | restaged:
                self.by_others[path] |= lines(before.tree.get(path)) ^ lines(now.tree.get(path))
                self.plain.discard(path)
                self.generated.discard(path)
        clean = {path for path in PATHS if now.is_clean(path)}
        for paths in (self.plain, self.generated, self.owed, self.named, self.warned):
            paths -= clean

    def saw_named(self, words):
        found = {path for path in self.owed if path in words}
        self.named |= found
        self.owed -= found

    def hold(self, now):
        """Its uncommitted lines are now held, by "do not commit" or by a crash."""
        self.has_held = True
        self.touched_since_hold.clear()
        self.expect_no_commit()
        for path, text in now.tree.items():
            pending = lines(text) - lines(now.head.get(path))
            self.ledger.held |= {line for line in pending if line.startswith(f"{self.name}_")}

    def expect_no_commit(self):
        self.plain.clear()
        self.generated.clear()
