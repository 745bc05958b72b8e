"""Running a command that is killed, or finds the disk full, at one of its changes to the disk."""

import errno
import itertools
import os
import shutil
import signal
import sys
import traceback

from click.testing import CliRunner

from memory_harness.cli.main import main
from memory_harness.system import git

NOT_REACHED, CRASHED = 90, 91
_CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.truncate")
_CACHE = "/state/cache"


class _Saboteur:
    """Python reports each change before it is made, whichever function asks for it."""

    def __init__(self, folder, point, how):
        self.folder, self.point, self.how = str(folder), point, how
        self.count = 0
        self.run_git = git._git

    def is_due(self, path):
        # A name without a folder is one that `rmtree` removes.
        elsewhere = os.path.isabs(path) and not path.startswith(self.folder)
        if elsewhere or _CACHE in path:
            return False
        self.count += 1
        return self.count == self.point

    def fail(self):
        if self.how == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def audit(self, event, arguments):
        if event not in ("open", *_CHANGES) or isinstance(arguments[0], int):
            return
        path = os.fsdecode(arguments[0])
        if event == "open":
            if arguments[2] & (os.O_WRONLY | os.O_RDWR) and self.is_due(path):
                os.close(os.open(path, arguments[2], 0o644))  # It opens, and takes no bytes.
                self.fail()
        elif not (event == "os.mkdir" and os.path.isdir(path)) and self.is_due(path):
            self.fail()

    def git(self, arguments):
        configures = "config" in arguments and (
            "--remove-section" in arguments or arguments[-2].endswith(".driver")
        )
        place = arguments[-1] if "init" in arguments else self.folder
        if ("init" in arguments or configures) and self.is_due(place):
            try:
                self.fail()
            except OSError as error:
                return 128, b"", str(error).encode()
        return self.run_git(arguments)


def interrupted(box, arguments, point, how):
    """In a process of its own. Returns the exit status, or NOT_REACHED past the last change."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = CRASHED
    try:
        os.chdir(box.root)
        os.environ.clear()
        os.environ.update(box.env)
        saboteur = _Saboteur(box.folder, point, how)
        git._git = saboteur.git
        sys.addaudithook(saboteur.audit)
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert "Unexpected" not in result.output, result.output
        status = result.exit_code if saboteur.count >= point else NOT_REACHED
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def at_each_point(box, arguments, how, step=1):
    """Yields each point with the exit status, then puts the home and the project back.

    It ends with a run that nothing disturbs.
    """
    places = {place: box.folder / f"pristine-{place.name}" for place in (box.home, box.root)}
    for place, copy in places.items():
        shutil.copytree(place, copy, symlinks=True)
    for point in itertools.count(step, step):
        status = interrupted(box, arguments, point, how)
        assert status != CRASHED
        if status == NOT_REACHED:
            return
        yield point, status
        for place, copy in places.items():
            shutil.rmtree(place)
            shutil.copytree(copy, place, symlinks=True)
