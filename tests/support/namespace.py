"""Runs inside a new network namespace: hands a listening socket out, then becomes the client.

The mock stays in the test's process and accepts on that socket, so the client can reach the mock
and nothing else.
"""

import fcntl
import os
import socket
import struct
import sys

PORT = 18080
SET_INTERFACE_FLAGS, UP_AND_LOOPBACK = 0x8914, 0x49

if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en"))] == []
    with socket.socket() as listener, socket.socket(socket.AF_UNIX) as channel:
        fcntl.ioctl(listener, SET_INTERFACE_FLAGS, struct.pack("16sH14x", b"lo", UP_AND_LOOPBACK))
        listener.bind(("127.0.0.1", PORT))
        listener.listen(32)
        channel.connect(sys.argv[1])
        socket.send_fds(channel, [b"x"], [listener.fileno()])
    os.execvp(sys.argv[2], sys.argv[2:])
