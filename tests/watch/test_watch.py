import errno
import signal

import psutil
import pytest
from watchdog.observers import Observer

from memory_harness.watch import file_events
from tests.support.sandbox import progress, wait_until


@pytest.fixture
def watch(box):
    box.write(".agent-memory/boot/90-freeze.md", "- `db/` is applied")
    box.sh("echo node_modules > .gitignore && mkdir -p web/node_modules/a/b")
    box.commit()
    screen = box.folder / "screen"
    with screen.open("w") as output, box.spawn("watch", stdout=output, stderr=output) as process:
        process.sees = lambda words: wait_until(lambda: words in screen.read_text())
        process.screen = screen
        try:
            process.sees("Watching")
            yield process
        finally:
            process.kill()


@pytest.mark.slow
def test_watch_snapshots_warns_seals_and_ends_cleanly(box, watch):
    box.write("web/node_modules/a/b/junk.js", "x")
    box.write("db/new/1.sql", "x")
    watch.sees("is stale")
    assert "db/new/1.sql changed, but is frozen" in watch.screen.read_text()
    box.write("db/new/2.sql", "x")
    watch.sees("work on db/new/2.sql")
    box.write("PROGRESS.md", progress("Seen by watch."))
    watch.sees("Sealed checkpoint")
    (sealed,) = box.stored("checkpoint")
    assert (sealed["next"], sealed["changed"]) == (
        "Seen by watch.",
        ["db/new/1.sql", "db/new/2.sql"],
    )
    watch.send_signal(signal.SIGINT)
    assert watch.wait(20) == 0
    said = watch.screen.read_text()
    assert said.count("is stale") == 1 and "junk" not in said and "Traceback" not in said


def test_at_rest_no_thread_of_watch_wakes(watch):
    def wakes():
        return [thread.num_ctx_switches() for thread in map(psutil.Process, ids)]

    ids = [thread.id for thread in psutil.Process(watch.pid).threads()]

    def rests():
        before = wakes()
        psutil.wait_procs([psutil.Process(watch.pid)], timeout=1.5)
        return wakes() == before

    wait_until(rests, 15)


def test_ignored_trees_are_not_watched(box):
    box.sh("mkdir -p web/node_modules/a web/src docs")
    root = str(box.root)
    chosen = file_events.plan(root, {f"{root}/.git", f"{root}/web/node_modules"})
    shown = {folder.removeprefix(root): recursive for folder, recursive in chosen.items()}
    assert (shown[""], shown["/web"], shown["/web/src"], shown["/docs"]) == (
        False,
        False,
        True,
        True,
    )
    assert not any("node_modules" in folder or ".git" in folder for folder in shown)


def test_an_exhausted_inotify_limit_is_explained(box, monkeypatch):
    def exhausted(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(Observer, "schedule", exhausted)
    assert "sysctl fs.inotify.max_user_watches" in box.cli("watch", status=1)
