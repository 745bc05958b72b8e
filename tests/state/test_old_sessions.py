import errno
import os

import pytest

from memory_harness.journal import entries
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.state import store_files
from memory_harness.system import files

FILE = "sessions/old.json"
FLAT = {"id": "old", "started": 1.7e9, "first_request": "First.", "latest_request": "Latest."}


@pytest.fixture
def project(tmp_path):
    return Project(str(tmp_path.resolve()))


@pytest.fixture
def store(project):
    return project.store


def journal(project):
    return [entry.text for entry in entries.read(project, "old")]


@pytest.mark.parametrize(
    ("more", "opening"),
    [
        ({}, ["First.", "Latest."]),
        ({"latest_request": "First."}, ["First."]),
        ({"first_request": 7, "started": "damaged"}, ["Latest."]),
        ({"first_request": "", "latest_request": ""}, []),
    ],
)
def test_its_requests_open_the_journal_once(project, store, more, opening):
    store.write(FILE, FLAT | more)
    store.append(entries.name_of("old"), '{"version":1,"kind":"prompt","text":"Later."}')
    Session.load(store, "old")
    store.write(FILE, FLAT | more)  # As after a kill between the two writes.
    Session.load(store, "old")
    assert journal(project) == [*opening, "Later."]
    assert b"First." not in store.read_bytes(FILE)


def test_opening_it_does_not_make_it_younger(store):
    store.write(FILE, FLAT)
    os.utime(store.path(FILE), (1000, 1000))
    Session.load(store, "old")
    ages = [store_files.modified(store, name) for name in (FILE, entries.name_of("old"))]
    assert ages == [1000, 1000]


def test_it_needs_an_upgrade_until_it_is_saved_and_keeps_its_values(store):
    values = {"no_commit": "Review", "held": 5, "held_notices": ["Hello"], "turns": 3}
    store.write(FILE, values | {"id": "../other", "journal": {"waits_from": 2}})
    old = Session.load(store, "old")
    old.save(store)
    new = Session.load(store, "old")
    assert (old.needs_upgrade, new.needs_upgrade, new.id) == (True, False, "old")
    assert (new.postponed_notices, new.turn.number) == (["Hello"], 3)
    assert (new.conversation.commit_ban, new.conversation.tokens_reached) == ("Review", 5)
    assert new.conversation.journal.delivery.waits


def test_a_request_that_was_forgotten_does_not_come_back(box):
    store = box.project.store
    store.write(FILE, FLAT)
    assert "First." in box.cli("journal")
    box.cli("forget", "--all", "--yes")
    Session.load(store, "old")
    assert journal(box.project) == [] and b"First." not in store.read_bytes(FILE)


@pytest.mark.parametrize("what", [["--all"], ["--matching", "First"]])
def test_forget_fails_while_a_request_cannot_be_moved_to_the_journal(box, monkeypatch, what):
    def disk_is_full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    store = box.project.store
    store.write(FILE, FLAT)
    with monkeypatch.context() as patch:
        patch.setattr(files, "replace", disk_is_full)
        assert "Not all is forgotten yet" in box.cli("forget", *what, "--yes", status=1)
    box.cli("forget", *what, "--yes")
    assert "First." not in journal(box.project) and b"First." not in store.read_bytes(FILE)
