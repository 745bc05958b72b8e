"""One run: set up the checkout, and let the seed say who moves next."""

import json
from pathlib import Path

from tests.support.sandbox import progress
from tests.support.shared_checkout import agent, checks, user
from tests.support.shared_checkout.checkout import (
    DIARY,
    FIRST_FILES,
    FOLDERS,
    IGNORE,
    PRIVATE,
    VERSION,
)
from tests.support.shared_checkout.client import Client, Warm
from tests.support.shared_checkout.ledger import USER
from tests.support.shared_checkout.session import Session
from tests.support.shared_checkout.world import World

TURNS_PER_SEED = 40


def play(folder, seed, turns=TURNS_PER_SEED, product=None, until=None):
    """Plays in an empty folder. Fewer turns give the start of the same game.

    `until` is a kind of breach at which to stop.
    """
    world = World(Path(folder).resolve(), seed, product or Warm())
    _set_up(world)
    seats = [Seat(world, "a"), Seat(world, "b")]
    # Some checkouts are quiet, and in some the user is never still.
    weights = {seats[0]: 10, seats[1]: world.pick([1, 4, 10]), USER: world.pick([1, 3, 6])}
    try:
        while world.result.counts["turns"] < turns:
            player = world.weighted(weights)
            if player == USER:
                user.move(world)
            else:
                player.move()
            if until and any(breach.kind == until for breach in world.result.breaches):
                return world.result
        for seat in seats:
            seat.leave()
        seats[0].start()
        for log in world.checkout.home.rglob("faults.log"):
            # It also tells of hooks that ran out of time, which a busy machine can cause.
            if "Traceback" in log.read_text():
                world.breach("fault", log.read_text())
    except Exception as error:
        error.add_note("\n".join([f"Seed {seed}, after these moves:", *world.result.log]))
        raise
    finally:
        for seat in seats:
            seat.close()
    return world.result


class Seat:
    """A terminal, in which one session follows another."""

    def __init__(self, world, letter):
        self.world = world
        self.letter = letter
        self.number = 0
        self.session = None
        self.turn = None

    @property
    def is_empty(self):
        return self.session is None or self.session.claims.gone

    def move(self):
        if self.is_empty:
            self.start()
        elif self.turn and self.world.chance(0.008):
            self.leave()
        elif self.turn:
            self._go_on()
        elif self.world.chance(0.06):
            self.leave()
        else:
            self.turn = agent.Agent(self.session).turn()
            self._go_on()

    def _go_on(self):
        try:
            next(self.turn)
        except StopIteration:
            self.turn = None
            if not self.is_empty:
                self.world.count("turns")

    def start(self):
        world = self.world
        self.number += 1
        self.turn = None
        self.session = Session(world, f"{self.letter}{self.number}")
        self.session.start()
        for claims in world.claims.values():
            if claims.gone:
                claims.saw_ignored(world.checkout.ignored(world.now), world.now)
                for breach in checks.named_by_now(claims, world.now):
                    world.breach(*breach)
                claims.owed.clear()

    def leave(self):
        if self.is_empty:
            return
        if self.turn:
            self.session.kill()
        else:
            self.session.end()

    def close(self):
        if self.session:
            self.session.close()


def _set_up(world):
    checkout = world.checkout

    def write_lines(path, count):
        checkout.write(path, "".join(f"{world.ledger.new_line(USER)}\n" for _ in range(count)))

    checkout.git("init", "-q", "--template=")
    for path in FIRST_FILES:
        write_lines(path, 6)
    write_lines(DIARY, 1)
    write_lines(VERSION, 1)
    for folder in FOLDERS:
        checkout.write(f"{folder}/.keep", "")
    for name, script in agent.TOOLS.items():
        checkout.write_program(checkout.folder / "tools" / name, script)
    _install(world)
    checkout.write("PROGRESS.md", progress())
    checkout.git("add", "-A")
    checkout.git("commit", "-qm", "Open the shop")
    checkout.git("branch", "old")  # There the private file is not ignored.

    with (checkout.root / IGNORE).open("a") as file:
        file.write(f"# {world.ledger.new_line(USER)}\n/{PRIVATE}\n")
    write_lines(PRIVATE, 1)
    checkout.git("add", "-A")
    checkout.git("commit", "-qm", "Ignore the private file")
    checkout.git("branch", "topic")
    checkout.git("clone", "-q", "--template=", ".", "../teammate")
    checkout.git("remote", "add", "origin", "../teammate")
    world.moved_to(checkout.look(), USER)


def _install(world):
    client = Client(world.product, world.checkout, USER)
    try:
        status, output = client.run("cli", ["install"], {})
    finally:
        client.kill()
    assert status == 0, output
    settings = world.checkout.root / ".claude/settings.json"
    world.settings = json.loads(settings.read_text())["hooks"]
