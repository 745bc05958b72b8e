"""A process that stands for Claude Code: it starts hooks and commands, and can be killed."""

import contextlib
import functools
import gc
import importlib
import multiprocessing
import os
import pkgutil
import re
import sys
import traceback

import memory_harness
from memory_harness import hook
from memory_harness.cli.main import main

PATIENCE_SECONDS = 120  # Only so that a hang ends the run.
# These bring in large libraries, and each page of memory makes every fork slower.
_NOT_NEEDED = re.compile(r"__main__|mcp|watch|doctor|views|setup|\.cli\.(?!handoff|checkpoint)")


@functools.cache
def _warm_up():
    for module in pkgutil.walk_packages(memory_harness.__path__, "memory_harness."):
        if not _NOT_NEEDED.search(module.name):
            with contextlib.suppress(ImportError):  # An optional extra.
                importlib.import_module(module.name)


class Warm:
    """The product, forked from a process that has imported it. Each call is still a process."""

    def __init__(self):
        _warm_up()

    def hook(self, command):
        event = re.search(r"/hooks/([\w-]+)", command)[1]
        packages = os.path.dirname(memory_harness.__path__[0])
        sys.argv = ["-c", packages, event, "claude", str(os.getppid())]
        hook.main()

    def cli(self, arguments):
        main(arguments, prog_name="memory-harness")


class Cold:
    """The product as it is installed. It is slower, and shows that a breach is not `Warm`'s."""

    def hook(self, command):
        os.execv("/bin/sh", ["sh", "-c", command])

    def cli(self, arguments):
        os.execv(sys.executable, [sys.executable, "-I", "-m", "memory_harness", *arguments])


class Client:
    def __init__(self, product, checkout, name):
        self._product = product
        self._checkout = checkout
        self._input = checkout.folder / f"{name}.in"
        self._output = checkout.folder / f"{name}.out"
        self._pipe, far_end = multiprocessing.Pipe()
        context = multiprocessing.get_context("fork")
        self._process = context.Process(target=self._serve, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()

    def start(self, surface, argument, env, given=""):
        """`surface` is "hook" or "cli". Returns the pid, which also names its process group."""
        # New files, as something that the last process left running may hold the old ones.
        self._input.unlink(missing_ok=True)
        self._output.unlink(missing_ok=True)
        self._input.write_text(given)
        self._output.touch()
        self._pipe.send((surface, argument, env))
        return self._pipe.recv()

    def has_ended(self, seconds):
        return self._pipe.poll(seconds)

    def finish(self):
        """Returns the exit status, negative for a signal, and the output."""
        if not self.has_ended(PATIENCE_SECONDS):
            raise TimeoutError("A hook or a command hangs.")
        return self._pipe.recv(), self._output.read_text()

    def run(self, surface, argument, env, given=""):
        self.start(surface, argument, env, given)
        return self.finish()

    def kill(self):
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _serve(self, pipe):
        self._pipe.close()
        gc.freeze()  # A collection in a fork would copy every page.
        with contextlib.suppress(EOFError):
            while True:
                request = pipe.recv()
                pid = os.fork()
                if pid == 0:
                    os._exit(self._as_child(*request))
                pipe.send(pid)
                pipe.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))

    def _as_child(self, surface, argument, env):
        try:
            os.setsid()
            os.chdir(self._checkout.root)
            os.environ.clear()
            os.environ.update(self._checkout.env | env, CLAUDE_PID=str(os.getppid()))
            os.dup2(os.open(self._input, os.O_RDONLY), 0)
            os.dup2(os.open(self._output, os.O_WRONLY | os.O_APPEND), 1)
            os.dup2(1, 2)
            # pytest and multiprocessing have put their own objects there.
            sys.stdin = os.fdopen(0, encoding="utf-8")
            sys.stdout = os.fdopen(1, "w", buffering=1, encoding="utf-8")
            sys.stderr = sys.stdout
            getattr(self._product, surface)(argument)
        except SystemExit as ending:
            return int(ending.code or 0)
        except BaseException:
            traceback.print_exc()
            return 70
        return 0
