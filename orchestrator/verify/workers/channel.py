"""A worker's line to the server. It is not stdout, so nothing that a task prints is taken for a message."""

import ctypes
import os
import sys

import msgspec

from orchestrator.verify.protocol import WorkerMessage

_LIBC = ctypes.CDLL(None)


class Channel:
    def __init__(self, pipe: int, token: bytes) -> None:
        """The token starts every line, which tells ours from those that a task writes to the descriptor."""
        self._token = token
        self._pipe = os.fdopen(pipe, "wb")

    def send(self, message: WorkerMessage) -> None:
        # The worker may be killed as soon as this arrives.
        sys.stdout.flush()
        _LIBC.fflush(None)
        self._pipe.write(self._token + msgspec.json.encode(message) + b"\n")
        self._pipe.flush()
