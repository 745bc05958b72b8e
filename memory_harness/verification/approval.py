"""The user's approval of a committed command, kept outside the repository."""

from __future__ import annotations

import json
import os

from memory_harness.errors import Fault
from memory_harness.messages import verification_messages
from memory_harness.project.locations import CONFIG
from memory_harness.system import files, platform


def _path(root: str) -> str:
    return platform.data(f"trust/{files.digest(root)}.json")


def _record(root: str, command: str) -> bytes:
    import hashlib  # Few projects have a check, and loading OpenSSL would slow every stop.

    # A digest, because a command may contain a secret.
    digest = hashlib.sha256(command.encode("utf-8", "surrogatepass")).hexdigest()
    record = {"version": 1, "project": root, "sha256": digest}
    return json.dumps(record, separators=(",", ":")).encode()  # It is compared byte for byte.


def is_trusted(root: str, command: str) -> bool:
    stored = files.read(_path(root)) if os.path.isfile(_path(root)) else None
    return bool(command and stored) and stored == _record(root, command)


def trust(root: str, command: str) -> None:
    files.replace(_path(root), _record(root, command), mode=0o600, durable=True)


def revoke(root: str) -> None:
    files.remove(_path(root))


def shown(command: str) -> str:
    """The configured command, in a form in which no character can hide."""
    if not command.strip():
        raise Fault(verification_messages.no_check(CONFIG))
    return command if command.isprintable() else repr(command)


def require(root: str, command: str) -> None:
    words = shown(command)
    if not is_trusted(root, command):
        raise Fault(verification_messages.not_approved(words))
