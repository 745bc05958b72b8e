"""Installing the real clients from npm, and running one with nothing but a mock to talk to."""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support import namespace

PACKAGES = {
    "claude": ("@anthropic-ai/claude-code", "2.1.358"),
    "codex": ("@openai/codex", "0.177.4"),
    "gemini": ("@google/gemini-cli", "0.72.0"),
    "pi": ("@earendil-works/pi-coding-agent", "1.11.0"),
    "qwen": ("@qwen-code/qwen-code", "0.24.4"),
    "copilot": ("@github/copilot", "1.0.102"),
    "opencode": ("opencode-ai", "1.19.5"),
    "opencode2": ("@opencode/cli", "2.2.5"),
}
# They would slow a newcomer's first run.
_ONLY_IN_CI = ("pi", "qwen", "copilot", "opencode", "opencode2")
VERSIONS_VARIABLE = "MEMORY_HARNESS_TEST_CLIENTS"
URL = f"http://127.0.0.1:{namespace.PORT}"
UNSHARE = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
# Making the namespace turns an ordinary user into its root. The client should see the real ids.
_OWN_IDS = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
AS_ONESELF = _OWN_IDS if os.geteuid() else []

# Taken at import, before a test replaces HOME: installers need the machine's own configuration.
MACHINE_ENV = dict(os.environ)
CACHE = Path.home() / ".cache/memory-harness-tests"

HUB_ENV = {"HF_HOME": str(CACHE / "models")} | {
    name: value
    for name, value in MACHINE_ENV.items()
    if name.startswith(("HF_", "SSL_", "REQUESTS_"))
}


def require(condition, reason):
    if not condition:
        (pytest.fail if MACHINE_ENV.get("CI") else pytest.skip)(reason)


def version_of(name):
    """The pin, unless tools/newest.py has chosen another."""
    return json.loads(MACHINE_ENV.get(VERSIONS_VARIABLE, "{}")).get(name, PACKAGES[name][1])


def install(name, version=None):
    if name in _ONLY_IN_CI and not MACHINE_ENV.get("CI"):
        pytest.skip("this client is tested when CI is set")
    require(shutil.which("npm") and shutil.which("unshare"), "needs npm and Linux's unshare")
    require(subprocess.run([*UNSHARE, "true"]).returncode == 0, "needs network namespaces")
    package, version = PACKAGES[name][0], version or version_of(name)
    prefix = CACHE / f"{name}-{version}"
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "complete").exists():
            command = ["npm", "install", "--prefix", prefix, f"{package}@{version}"]
            subprocess.run(command, env=MACHINE_ENV, check=True, capture_output=True)
            (prefix / "complete").touch()
    return str(prefix / "node_modules/.bin" / name)


def conda(package):
    """The folder of a program from conda-forge, for one that Debian lacks or has too old."""
    prefix = CACHE / package.replace("=", "-")
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{package}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "bin").exists():
            require(shutil.which("micromamba"), f"needs micromamba, to install {package}")
            command = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", package]
            subprocess.run(command, env=MACHINE_ENV, check=True, capture_output=True)
    return prefix


def client_env(box, node=None, **more):
    (box.folder / "tmp").mkdir(exist_ok=True)
    node = node or Path(shutil.which("node")).parent
    scratch = {"TMPDIR": str(box.folder / "tmp"), "SHELL": "/bin/bash", "TERM": "xterm-256color"}
    # Only node itself is lent: its folder may also hold clients that belong to the machine.
    lent = box.folder / "bin"
    if not lent.exists():
        lent.mkdir()
        (lent / "node").symlink_to(node / "node")
    return box.env | scratch | {"PATH": f"{lent}:/usr/bin:/bin"} | more


def events(*pairs):
    return "".join(f"event: {name}\ndata: {json.dumps(data)}\n\n" for name, data in pairs)


class Sent:
    """What a model was sent, request by request: all of it, and what came since it last spoke."""

    def __init__(self):
        self.whole, self.new = [], []
        self.compacted_at = None
        self.output = ""

    def add(self, whole, new):
        self.whole.append(json.dumps(whole, ensure_ascii=False))
        self.new.append(json.dumps(new, ensure_ascii=False))

    def told(self, words):
        return [number for number, new in enumerate(self.new) if words in new]


class Mock:
    """`answer(path, headers, body)` gives a status, a content type and a body."""

    def __init__(self, answer):
        self.errors = []
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                try:
                    status, kind, text = answer(self.path.split("?")[0], self.headers, body)
                except Exception as error:
                    mock.errors.append(error)
                    status, kind, text = 400, "application/json", "{}"
                with contextlib.suppress(OSError):  # The client may have been interrupted.
                    self.send_response(status)
                    self.send_header("content-type", kind)
                    self.send_header("content-length", str(len(text.encode())))
                    self.end_headers()
                    self.wfile.write(text.encode())

        self.handler = Handler

    def run(self, command, **options):
        """The output of a client that runs to its end, and must succeed."""
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        with self.client(command, text=True, **pipes, **options) as process:
            output = process.communicate(timeout=120)[0]
        assert process.returncode == 0, output
        return output

    @contextlib.contextmanager
    def client(self, command, **options):
        """The client's process, in a namespace whose only listener is this mock."""
        with (
            tempfile.TemporaryDirectory(dir="/tmp") as folder,
            socket.socket(socket.AF_UNIX) as door,
        ):
            door.bind(f"{folder}/door")
            door.listen()
            door.settimeout(30)
            inside = [sys.executable, "-I", "-S", namespace.__file__, f"{folder}/door"]
            process = subprocess.Popen(
                [*UNSHARE, *inside, *AS_ONESELF, *command], start_new_session=True, **options
            )
            with door.accept()[0] as channel:
                (descriptor,) = socket.recv_fds(channel, 1, 1)[1]
        server = ThreadingHTTPServer(("127.0.0.1", 0), self.handler, bind_and_activate=False)
        server.socket.close()
        server.socket = socket.socket(fileno=descriptor)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # The group started above.
            process.wait()
            server.shutdown()
            server.server_close()
        if self.errors:
            raise self.errors[0]
