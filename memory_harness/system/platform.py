"""All that depends on the operating system: folders, PATH, safe opens, locks and processes."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum`.
import os
import stat
import sys
import time

from memory_harness.errors import Fault
from memory_harness.system import package

TYPE_CHECKING = False
if TYPE_CHECKING:
    import subprocess
    from collections.abc import Callable

# Not XDG_DATA_HOME: a client launched from the desktop lacks what a shell profile exports, and
# would look for the hooks in another place than the one `install` filled.
DATA_UNDER_HOME = ".local/share/memory-harness"
DESKTOP_PATH = "/usr/bin:/bin"
USUAL_FOLDERS = ("/usr/bin", "/usr/local/bin")
SHELL = ("/bin/sh", "-c")
LOCK_SECONDS = 5.0
_MINDING_CASE: set[str] = set()

_MODES = {
    "read": os.O_RDONLY,
    "write": os.O_RDWR | os.O_CREAT,
    "append": os.O_RDWR | os.O_CREAT | os.O_APPEND,
    "create": os.O_WRONLY | os.O_CREAT | os.O_EXCL,
}


def require_support() -> None:
    if sys.platform == "win32":
        raise Fault(
            "Memory Harness needs WSL on Windows. Run `wsl --install`, then install it and "
            "your agent inside WSL."
        )


def expand(path: str) -> str:
    """With the user's home folder in place of a leading `~`."""
    return os.path.expanduser(path)


def home() -> str:
    return expand("~")


def data(name: str) -> str:
    return os.path.join(home(), DATA_UNDER_HOME, name)


def user_config(name: str) -> str:
    base = os.environ.get("XDG_CONFIG_HOME", "")
    return os.path.join(
        base if os.path.isabs(base) else expand("~/.config"), "memory-harness", name
    )


def ignores_case(path: str) -> bool:
    """Whether the file system also finds this file with the case of its name swapped."""
    folder, _, name = path.rpartition("/")
    if folder in _MINDING_CASE or name == name.swapcase():
        return False
    found = os.access(f"{folder}/{name.swapcase()}", os.F_OK)
    if not found and os.access(path, os.F_OK):
        _MINDING_CASE.add(folder)
    return found


def real_path(path: str) -> str:
    """Without links, and with each name spelled as it is on disk."""
    spelled = ""
    for name in os.path.realpath(path).split("/")[1:]:
        if ignores_case(f"{spelled}/{name}"):
            try:
                there = os.listdir(spelled or "/")
            except OSError:
                there = []
            alike = (other for other in there if other.lower() == name.lower())
            if name not in there and os.path.lexists(f"{spelled}/{name}"):
                name = next(alike, name)
        spelled += f"/{name}"
    return spelled


def upwards(folder: str) -> list[str]:
    """The folder's real path, and then each of its parents."""
    chain = [real_path(folder)]
    while (parent := os.path.dirname(chain[-1])) != chain[-1]:
        chain.append(parent)
    return chain


def search_path() -> str:
    return os.environ.get("PATH", DESKTOP_PATH)


def is_readable(path: str) -> bool:
    return os.access(path, os.R_OK)


def is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def find_program(name: str, also: tuple[str, ...] = ()) -> str | None:
    """Relative entries of PATH are passed over: they would run what came with the project."""
    folders = filter(os.path.isabs, (*search_path().split(os.pathsep), *also))
    return next(filter(is_program, (os.path.join(folder, name) for folder in folders)), None)


def open_regular(
    path: str, mode: str = "read", *, follow: bool = True, permissions: int = 0o644
) -> int:
    """A descriptor for a regular file. A pipe or a device in its place would hang a hook."""
    flags = _MODES[mode] | os.O_NONBLOCK | (0 if follow else os.O_NOFOLLOW)
    descriptor = os.open(path, flags, permissions)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(f"{path} is not a regular file")
    return descriptor


def is_placeholder(path: str) -> bool:
    """Whether it is what a sandbox mounts over a name to bar it: a device, or the mount point."""
    try:
        info = os.lstat(path)
    except OSError:
        return True  # The command that it was there for has just ended.
    barred = stat.S_ISREG(info.st_mode) and not info.st_size and not info.st_mode & 0o222
    return barred or stat.S_ISCHR(info.st_mode)


def read_at(descriptor: int, start: int, end: int) -> bytes:
    return os.pread(descriptor, end - start, start)


class Lock:
    """Excludes other processes, from when it is made to the end of its `with`.

    The kernel lifts it when its holder dies.
    """

    def __init__(self, path: str, seconds: float = LOCK_SECONDS) -> None:
        self.descriptor = open_regular(path, "write", follow=False)
        deadline = time.monotonic() + seconds
        while True:
            try:
                os.lockf(self.descriptor, os.F_TLOCK, 0)
                return
            except (BlockingIOError, PermissionError):
                if time.monotonic() > deadline:
                    os.close(self.descriptor)
                    raise Fault(f"Another process holds {path}. Try again.") from None
                time.sleep(0.005)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.lift()

    def lift(self) -> None:
        os.close(self.descriptor)


def alarm(seconds: float, ring: Callable[..., None]) -> None:
    """Interrupt whatever runs by then, in place of any earlier alarm. 0 sets none."""
    _signal.signal(_signal.SIGALRM, ring)
    _signal.setitimer(_signal.ITIMER_REAL, seconds)


def readable(pipes: list[int], seconds: float) -> list[int]:
    """Those of the pipes that have something to read within the time."""
    import select  # Only once a program is run, which a quiet step never does.

    ready: list[int] = select.select(pipes, [], [], seconds)[0] if seconds > 0 else []
    return ready


def run(
    command: list[str], environment: dict[str, str], seconds: float, most: int
) -> tuple[int, bytes, bytes]:
    """`subprocess.run` without its import, which costs as much as starting Python.

    Raises TimeoutError after `seconds`, and OverflowError past `most` bytes of output.
    """
    (out, out_end) = os.pipe()
    (err, err_end) = os.pipe()
    actions: list[tuple[int | str, ...]] = [
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_DUP2, out_end, 1),
        (os.POSIX_SPAWN_DUP2, err_end, 2),
    ]
    received = {out: bytearray(), err: bytearray()}
    try:
        try:
            pid = os.posix_spawn(
                command[0], command, environment, file_actions=actions, setpgroup=0
            )
        finally:
            os.close(out_end)
            os.close(err_end)
        try:
            _drain(received, time.monotonic() + seconds, most)
        except BaseException:
            end_group(pid)
            raise
        finally:
            _, status = os.waitpid(pid, 0)
    finally:
        os.close(out)
        os.close(err)
    return os.waitstatus_to_exitcode(status), bytes(received[out]), bytes(received[err])


def _drain(received: dict[int, bytearray], deadline: float, most: int) -> None:
    pending = list(received)
    while pending:
        if not (ready := readable(pending, deadline - time.monotonic())):
            raise TimeoutError
        for pipe in ready:
            chunk = os.read(pipe, 1 << 16)
            received[pipe] += chunk
            if not chunk:
                pending.remove(pipe)
            if len(received[pipe]) > most:
                raise OverflowError


def start_apart(command: str | list[str], folder: str) -> subprocess.Popen[bytes]:
    """A shell line or an argument list, in a group of its own and with its output in one pipe."""
    import subprocess  # Only once a check is run.

    return subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def start_to_outlast(
    command: list[str], folder: str, environment: dict[str, str], errors: int
) -> subprocess.Popen[bytes]:
    """With pipes to and from it. A client that kills this process's group does not kill it.

    At a terminal it stays in the group, to hear Ctrl-C and to be able to ask for a passphrase.
    """
    import subprocess  # Only once a commit is made.

    return subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        start_new_session=not os.isatty(0),
    )


def is_running_in(program: str, folder: str) -> bool:
    import psutil  # Only after a commit was killed.

    for process in psutil.process_iter(["name", "cwd"]):
        if process.info["name"] == program and f"{process.info['cwd']}/".startswith(f"{folder}/"):
            return True
    return False


def discard_output(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def end_group(pid: int) -> None:
    try:
        os.killpg(pid, 9)
    except OSError:
        pass  # It has ended by itself.


def arguments_of(pid: int) -> list[str]:
    """A process's command line; empty if it cannot be seen."""
    if os.path.isdir("/proc/self"):  # Far quicker than importing psutil.
        try:
            with open(f"/proc/{pid}/cmdline", "rb") as file:
                return os.fsdecode(file.read()).split("\0")
        except OSError:
            return []
    package.reach_libraries()
    import psutil

    try:
        return psutil.Process(pid).cmdline()
    except psutil.Error:
        return []


def ancestors() -> list[int]:
    import psutil  # Only for a command on a host that does not name its session.

    return [process.pid for process in psutil.Process().parents()]


def line_began(client: int) -> float:
    """When the client started the shell that this process runs in."""
    import psutil  # Only for a command.

    shell = psutil.Process()
    for parent in shell.parents():
        if parent.pid == client:
            break
        shell = parent
    if not psutil.LINUX:
        return shell.create_time()
    # There psutil reckons from a boot time that is only good to a second.
    age = time.clock_gettime(time.CLOCK_BOOTTIME) - (shell.create_time() - psutil.boot_time())
    return time.time() - age


def has_run_since(pid: int, moment: float) -> bool:
    """Whether the process is alive and is the one that had this number at `moment`."""
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    # The number may have gone to another process. Only now is psutil worth its import.
    package.reach_libraries()
    import psutil

    try:
        process = psutil.Process(pid)
        # Start times are reckoned from the boot time, which is only good to a second or two.
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= moment + 2
    except psutil.Error:
        return False


def watch_limit(error: OSError) -> str:
    """What to do if the error means that no more folders can be watched; otherwise empty."""
    import errno  # Only `watch` gets here.

    limits = {errno.ENOSPC: "max_user_watches=524288", errno.EMFILE: "max_user_instances=1024"}
    if error.errno not in limits:
        return ""
    return (
        "The system's inotify limit is used up. Close other watchers, add large folders to "
        f".gitignore, or raise it: sudo sysctl fs.inotify.{limits[error.errno]}"
    )
