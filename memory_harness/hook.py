"""A hook process. Whatever happens in it, the agent carries on.

Installed executables test for this file and call `main`, so both stay where they are.
"""

from __future__ import annotations

import os
import sys

from memory_harness import hosts
from memory_harness.dispatch import respond
from memory_harness.events import MAX_PAYLOAD


def main() -> None:
    """hooks/run.sh passes the package's folder, the event, the host and the client's pid."""
    try:
        kind, host_name, pid = sys.argv[2:5]
        payload = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
        reply = respond.respond(hosts.load(host_name), kind, payload, int(pid))
        sys.stdout.buffer.write(reply.encode("utf-8", "replace"))
        sys.stdout.buffer.flush()
    except Exception as error:
        from memory_harness.dispatch import faults

        faults.keep_traceback(error)
    finally:
        os._exit(0)  # Tearing the interpreter down would only slow every step.
