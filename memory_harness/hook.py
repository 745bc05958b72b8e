"""A hook process. Whatever happens in it, the agent carries on.

Installed executables test for this file and call `main`, so both stay where they are.
"""

import gc
import os
import sys

from memory_harness import preload


def main() -> None:
    """hooks/run.sh passes the package's folder, the event, the host and the client's pid."""
    gc.disable()  # A hook ends long before its garbage matters.
    preload.group("dispatch", "dispatch.respond")
    from memory_harness.dispatch import respond

    try:
        respond.serve(*sys.argv[2:5])
    finally:
        os._exit(0)  # Tearing the interpreter down would only slow every step.
