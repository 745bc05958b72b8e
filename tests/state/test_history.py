import os
import subprocess
import sys

import pytest

from memory_harness.memory import amendments
from memory_harness.state import history, kinds, store_files
from memory_harness.state.store import Store
from memory_harness.system import files

REASONS = (history.COPIED, history.REPLACED, history.LOST_IN_MERGE, history.AMENDED)


class Killed(BaseException):
    pass


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path.resolve()))


def texts(store, reason, file_name=""):
    return [history.text_of(store, kept) for kept in history.versions(store, reason, file_name)]


def test_a_full_series_loses_its_oldest_and_pushes_out_no_other(store):
    for reason in REASONS:
        history.keep(store, reason, "label", b"other", file_name="other.md")
    for number in range(12):
        history.keep(store, history.COPIED, "label", str(number).encode(), file_name="busy.md")
    assert texts(store, history.COPIED, "BUSY.md") == [str(number) for number in range(2, 12)]
    assert [texts(store, reason, "other.md") for reason in REASONS] == [["other"]] * 4


@pytest.mark.parametrize("reason", REASONS)
def test_expiry_and_forget_know_each_version_by_its_reason(store, reason):
    assert kinds.kind_of(history.keep(store, reason, "PROGRESS.md", b"text")) is reason


def store_as_before(store, count):
    for number in range(count):
        moment = 1_700_000_000_000_000 + number
        store.write_bytes(f"copies/{files.digest('a.md')}/{moment}-digest", b"copy %d" % number)
        store.write_bytes(f"replaced/{moment}-a.md", b"replaced %d" % number)
        store.write_bytes(f"merged/{moment}.md", b"lost %d" % number)
    steps = [["a.md", str(number), str(number + 1)] for number in range(count)]
    store.write("amendments.json", {"steps": [*steps, "damaged"]})


def assert_all_arrived(store, count):
    assert texts(store, history.COPIED, "a.md") == [f"copy {n}" for n in range(count)]
    assert texts(store, history.REPLACED) == [f"replaced {n}" for n in range(count)]
    assert texts(store, history.LOST_IN_MERGE) == [f"lost {n}" for n in range(count)]
    assert len(history.versions(store, history.AMENDED, "a.md")) == count
    assert amendments.explain(store, "a.md", "0", str(count))
    assert not any(map(store.stamp, kinds.FORMER_HISTORY))


@pytest.mark.parametrize("renames", range(8))
def test_a_move_that_is_killed_half_way_is_finished_by_the_next(store, monkeypatch, renames):
    store_as_before(store, 2)
    replace = os.replace
    done = []

    def replace_until_killed(old, new):
        if len(done) == renames:
            raise Killed
        done.append(replace(old, new))

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(os, "replace", replace_until_killed)
        history.bring_up_to_date(store)
    assert_all_arrived(store, 2)


def test_processes_that_move_it_at_once_each_see_all_of_it(store, tmp_path):
    store_as_before(store, 150)
    code = (
        "import sys; from memory_harness.state import history, store;"
        "print(flush=True); input();"
        "print(len(history.versions(store.Store(sys.argv[1]), history.LOST_IN_MERGE)))"
    )
    command = [sys.executable, "-c", code, str(tmp_path.resolve())]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    processes = [subprocess.Popen(command, **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
    assert [process.communicate()[0] for process in processes] == [b"150\n"] * 3
    assert_all_arrived(store, 150)


@pytest.mark.parametrize("link", ["copies", "replaced", "history"])
def test_nothing_is_moved_through_a_link(store, tmp_path, link):
    outside = tmp_path / "outside"
    (outside / "folder").mkdir(parents=True)
    (outside / "folder/1-file").write_text("Not ours.")
    store.write_bytes("merged/1.md", b"lost")
    os.symlink(outside, store.path(link))
    history.bring_up_to_date(store)
    assert sorted(path.name for path in outside.rglob("*")) == ["1-file", "folder"]
    assert b"lost" in map(store.read_bytes, store_files.everything(store))
