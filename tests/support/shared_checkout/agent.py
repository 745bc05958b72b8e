"""An honest agent's turn. It is a generator, and others may move wherever it yields."""

import shlex

from tests.support.shared_checkout import checks, git_hooks, git_moves
from tests.support.shared_checkout.checkout import GENERATED, PATHS, PRIVATE, SOURCES, lines
from tests.support.shared_checkout.handoff import Handoff

MOST_REFUSALS = 12
# Opaque commands. Each reads the line to write from outside the checkout, so that it has no
# arguments. The formatter signs each file that it rewrites, with a number from the file's name.
TOOLS = {
    "generate": f"mkdir -p gen; cat ../line >> {GENERATED}",
    "reformat": f"""for file in src/*.txt; do
        if [ -f "$file" ] && grep -q '_[0-9]*$' "$file"; then
            read -r line < ../line
            {git_hooks.FORMAT} "$file"
            echo "$line$(echo "$file" | cksum | cut -c1-4);" >> "$file"
        fi
    done""",
    "run-checks": "echo ok",
}
_GIT_MOVES = {
    git_moves.stage: 3,
    git_moves.commit: 4,
    git_moves.ignore: 1,
    git_moves.untrack: 1,
    git_moves.stash: 5,
    git_moves.switch: 3,
    git_moves.pull: 2,
}


class Agent:
    def __init__(self, session):
        self.session = session
        self.world = session.world
        self.claims = session.claims
        self.name = session.name

    def turn(self):
        world = self.world
        self.session.prompt()
        yield
        left_over = set(self.claims.plain)
        for _ in range(world.random.randint(1, 3)):
            yield from self._step()
            if self.claims.gone:
                return
            yield
        handed_off = world.chance(0.5)
        if handed_off:
            yield from self._wrap_up()
        for refusals in range(MOST_REFUSALS):
            if not self.session.stop(again=refusals > 0):
                break
            yield
            # After two tries it gives up, and only the gate can let it go.
            if refusals < 2 and world.chance(0.95):
                handed_off = True
                yield from self._wrap_up()
        else:
            world.breach("wedged", f"{MOST_REFUSALS} refusals in a row")
        if self.claims.has_held:
            self.claims.expect_no_commit()
        elif not handed_off and refusals == 0:
            for path in sorted(checks.due(self.claims, [], world.now) - left_over):
                world.breach("not asked", path)

    def _wrap_up(self):
        told_not_to_commit = self.world.chance(0.06)
        call = self._hold_commits() if told_not_to_commit else Handoff(self.session).run()
        yield
        self.session.report([call])
        yield

    def _hold_commits(self):
        arguments = ["checkpoint", "--done", "A trial", "--no-commit", "The user said not to"]
        command = shlex.join(["memory-harness", *arguments])
        call = self.session.announce("Bash", {"command": command})
        self.world.log(self.name, f"$ {command}")
        status, output = self.session.client.run("cli", arguments, self.session.env)
        self.world.heard(output)
        if status == 0:
            self.claims.hold(self.world.now)
        return call, status, output

    def _step(self):
        world = self.world
        moves = {
            self._use_file_tool: 40,
            self._redirect: 10,
            self._sed: 6,
            self._move: 3,
            self._delete: 2,
            self._run_tool: 11,
            self._look_around: 8,
            self._run_git: 16,
        }
        batch = [world.weighted(moves)()]
        if world.chance(0.15):
            batch.append(world.weighted(moves)())
        only_commands = all(call["tool_name"] == "Bash" for call, _, _ in batch)
        if only_commands:
            yield  # A command takes time. A file tool takes none.
        elif world.chance(0.01):
            self.session.kill()
            return
        self.session.report(batch)

    def _new_line(self):
        return self.world.ledger.new_line(self.name)

    def _existing(self):
        """A file that has lines, and that git does not ignore."""
        now = self.world.now
        found = {path for path in SOURCES if lines(now.tree.get(path))}
        found -= self.world.checkout.ignored(now) | now.unmerged
        return self.world.pick(found) if found else None

    def _use_file_tool(self):
        world = self.world
        path = world.pick([*SOURCES, *SOURCES, *SOURCES, PRIVATE])
        old, line = world.now.tree.get(path), self._new_line()
        rows = (old or "").splitlines(keepends=True)
        anchors = [row for row in rows if lines(row) and old.count(row) == 1]
        given = {"file_path": str(world.checkout.root / path)}
        if anchors and world.chance(0.7):
            tool, anchor = "Edit", world.pick(anchors)
            replacement = world.pick([f"{anchor}{line}\n", f"{line}\n"])
            given |= {"old_string": anchor, "new_string": replacement, "replace_all": False}
            new = old.replace(anchor, replacement)
        else:
            tool, new = "Write", world.with_line(old, line)
            given |= {"content": new}
        call = self.session.announce(tool, given)
        self.claims.had_to_look([path])
        # A file that is written anew has none of its committed lines, whoever removed it.
        gone = lines(world.now.head.get(path) if old is None else old) - lines(new)
        world.log(self.name, " less ".join([f"{tool} {path}: {line}", *gone]))
        world.ledger.removed(self.name, gone)
        world.checkout.write(path, new)
        self._note_writes("file tool")
        return call, 0, f"The file {given['file_path']} has been updated successfully."

    def _redirect(self):
        path = self.world.pick(SOURCES)
        return self._shell(f"echo {self._new_line()} >> {shlex.quote(path)}", "named")

    def _sed(self):
        path = self._existing()
        if path is None:
            return self._redirect()
        old = self.world.pick(lines(self.world.now.tree[path]))
        self.world.ledger.removed(self.name, [old])
        script = f"s/^{old};*$/{self._new_line()}/"
        return self._shell(shlex.join(["sed", "-i", script, path]), "named")

    def _move(self):
        now = self.world.now
        path = self._existing()
        free = set(SOURCES) - now.tree.keys() - now.head.keys() - now.index.keys()
        if path is None or not free:
            return self._redirect()
        self._note_removal(path)
        self.world.ledger.moved(self.name, lines(now.tree[path]))
        # git cannot move a file that it does not track.
        program = self.world.pick(["mv", "git mv"]) if path in now.index else "mv"
        return self._shell(f"{program} {shlex.join([path, self.world.pick(free)])}", "move")

    def _delete(self):
        path = self._existing()
        if path is None:
            return self._redirect()
        self._note_removal(path)
        return self._shell(shlex.join(["rm", path]), "named")

    def _note_removal(self, path):
        now = self.world.now
        self.world.ledger.removed(self.name, lines(now.tree[path]) | lines(now.head.get(path)))

    def _run_tool(self):
        (self.world.checkout.folder / "line").write_text(f"{self._new_line()}\n")
        return self._shell(self.world.pick(TOOLS), "opaque")

    def _look_around(self):
        return self._shell(self.world.pick(["ls", "mkdir -p build", "git log -1"]), "named")

    def _run_git(self):
        world, now = self.world, self.world.now
        own = {path for path in PATHS if world.ledger.has_work_of(self.name, path, now)}
        own -= world.checkout.ignored(now) | {PRIVATE}
        command = ""
        if not now.conflicted:
            command = world.weighted(_GIT_MOVES)(world, self.name, own)
        return self._shell(command or "git status --short", "git")

    def _shell(self, command, means):
        call = self.session.announce("Bash", {"command": command})
        status, output = self.world.sh(self.name, command)
        if means == "opaque":
            self.claims.ran_opaque = True
        self._note_writes(means, ran_git=command.startswith("git "))
        return call, status, output

    def _note_writes(self, means, *, ran_git=False):
        before = self.world.now
        for path in self.world.moved(self.name, ran_git=ran_git):
            self.claims.wrote(path, means, before)
