"""One handoff by a session: run it, perhaps get in its way, and judge what it did."""

import shlex

from tests.support.shared_checkout import checks, git_hooks
from tests.support.shared_checkout.checkout import DIARY, FOLDERS, PATHS, lines
from tests.support.shared_checkout.ledger import USER

_MISHAPS = ("kill -9", "kill -9 of its group", "the user commits")


class Handoff:
    def __init__(self, session):
        self.session = session
        self.world = session.world
        self.claims = session.claims
        self.before = self.world.now
        self.named = self._choose_paths()
        self.ignored = session.note_ignored()
        self.due = checks.due(self.claims, self.named, self.before)
        self.users_commit = None
        self.judged = set()
        self.said = set()

    def _choose_paths(self):
        world = self.world
        form = world.weighted({"bare": 4, "files": 4, "folder": 1, "inherited files": 1})
        if form == "bare":
            return []
        if form == "folder":
            return [f"{world.pick(FOLDERS)}/"]
        writers = [self.claims.name]
        if form == "inherited files":
            writers += [name for name, claims in world.claims.items() if claims.gone]
        return [
            path
            for path in PATHS
            if any(world.ledger.has_work_of(writer, path, world.now) for writer in writers)
            and not self.claims.knows_to_leave(path, world.now)
        ]

    def run(self):
        """Returns the call for the step that reports it, with the exit status and the output."""
        world = self.world
        work = f"Job {world.result.counts['handoffs']}"
        arguments = ["handoff", *self.named, "--done", work, "--next", "Go on.", "-m", work]
        command = shlex.join(["memory-harness", *arguments])
        for path, text in self.before.tree.items():
            if checks.covers(self.named, path):
                world.ledger.held -= lines(text)

        call = self.session.announce("Bash", {"command": command})
        world.log(self.claims.name, f"$ {command}  (git hook: {world.git_hook})")
        if world.git_hook == "none" and world.chance(0.25):
            status, output, disturbed = self._run_with_mishap(arguments)
        else:
            status, output = self.session.client.run("cli", arguments, self.session.env)
            disturbed = False
        self._judge(status, output, disturbed=disturbed)
        if disturbed and status != 0:
            self.session.report([(call, status, output)])
            call = self.session.announce("Bash", {"command": command})
            world.log(self.claims.name, "repeats it")
            status, output = self.session.client.run("cli", arguments, self.session.env)
            self._judge(status, output, disturbed=False)
        self._unstage_leftovers()
        return call, status, output

    def _unstage_leftovers(self):
        """Or later handoffs would take them for the user's, and one breach would count often."""
        if any(kind == "staged" for kind, _ in self.said):
            paths = sorted(self.world.now.staged - self.before.staged)
            if paths:
                self.world.sh(USER, shlex.join(["git", "reset", "-q", "--", *paths]))
                self.world.moved(USER, ran_git=True)

    def _run_with_mishap(self, arguments):
        world, client = self.world, self.session.client
        place = world.pick(git_hooks.PLACES)
        nth = world.random.randint(1, 20 if place == "any git call" else 3)
        mishap = world.pick(_MISHAPS)
        pause = git_hooks.Pause(world.checkout, place, nth)
        pid = client.start("cli", arguments, self.session.env | pause.env)
        reached = pause.is_reached(client)
        if reached:
            where = f"before {place}, number {nth}" if pause.env else f"in {place}"
            world.log("", f"{where}: {mishap}")
            if mishap == "the user commits":
                self._commit_as_user()
                pause.release()
            else:
                pause.kill(pid, group=mishap != "kill -9")
                world.count("handoffs killed")
        status, output = client.finish()
        pause.remove()
        git_was_killed = reached and mishap == "kill -9 of its group"
        if git_was_killed and git_hooks.remove_stale_locks(world.checkout):
            world.log(USER, "removes the lock that git left")
            world.count("locks left")
        return status, output, reached

    def _commit_as_user(self):
        world = self.world
        was = self.before.tree[DIARY]
        line = world.ledger.new_line(USER)
        world.checkout.write(DIARY, f"{was}{line}\n")
        status, _ = world.sh(USER, f"git commit -qn -m {line} -- {DIARY}")
        if status == 0:
            self.users_commit = world.checkout.git("rev-parse", "HEAD").strip()
            world.count("races")
        else:
            world.checkout.write(DIARY, was)

    def _judge(self, status, output, *, disturbed):
        world, before = self.world, self.before
        world.count("handoffs")
        world.log("", f"exit {status}: {output}")
        world.heard(output)
        self.claims.heard(output)
        self.claims.had_to_look()
        after = world.checkout.look()
        parents = self._new_commits(after)
        ours = [commit for commit in parents if commit not in (self.users_commit, *self.judged)]
        found = []
        for commit in ours:
            world.count("commits")
            old = world.checkout.files_of(parents[commit][0]) if parents[commit] else {}
            new = world.checkout.files_of(commit)
            found += checks.commit(world, self.claims, self.named, old, new)
        self.judged.update(ours)

        history = {after.commit}.union(parents, *parents.values())
        kept = before.commit in history and self.users_commit in (None, *history)
        killed = disturbed and status < 0
        found += checks.refs(before, after, kept)
        found += checks.index(self.claims, self.named, before, after, self.ignored, killed=killed)
        found += checks.tree(world.ledger, before, after)
        if not killed:
            had_to = bool(self.due) and not self.judged
            found += checks.exit_status(status, output, made_commit=bool(ours), had_to=had_to)
        will_be_repeated = disturbed and status != 0
        if checks.lets_commit(world.git_hook, before) and not will_be_repeated:
            world.result.counts["files due"] += len(self.due)
            found += checks.committed(self.due, before, after)
            self.claims.plain -= self.due  # So that one miss counts once.
        for breach in found:
            if breach not in self.said:
                self.said.add(breach)
                world.breach(*breach)
        world.moved_to(after, self.claims.name)

    def _new_commits(self, after):
        """Each with its parents, oldest first."""
        if after.commit == self.before.commit:
            return {}
        span = f"{self.before.commit}..{after.commit}"
        rows = self.world.checkout.git("rev-list", "--reverse", "--parents", span).splitlines()
        return {commit: parents for commit, *parents in map(str.split, rows)}
