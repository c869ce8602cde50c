"""What our processes tell each other: a line of JSON for each message, whose type the receiver names."""

import json
import os
from collections.abc import Iterator
from typing import IO, Any

import msgspec

LONGEST_LINE = 256 << 20


def encode(message: object) -> bytes:
    # Unlike msgspec's own encoder, this one can carry a path that is not UTF-8.
    return json.dumps(msgspec.to_builtins(message, enc_hook=os.fspath)).encode() + b"\n"


def decode(line: bytes, kind: Any) -> Any:
    """Raises ValueError for anything else."""
    try:
        return msgspec.convert(json.loads(line), kind, str_keys=True, dec_hook=lambda path, text: path(text))
    except (msgspec.ValidationError, RecursionError) as error:
        raise ValueError(str(error)) from error


def send(stream: IO[bytes], message: object, token: bytes = b"") -> None:
    stream.write(token + encode(message))
    stream.flush()


def receive(stream: IO[bytes], kind: Any) -> Any:
    """Waits for one message. Raises EOFError if the sender is gone."""
    line = stream.readline(LONGEST_LINE)
    if not line.endswith(b"\n"):
        raise EOFError("The channel ended before a message did.")
    return decode(line, kind)


class Inbox:
    """For a receiver that cannot wait for one sender, and takes its bytes as they come."""

    def __init__(self, kind: Any, token: bytes = b"") -> None:
        self._kind, self._token, self._pending = kind, token, b""

    def add(self, data: bytes | bytearray) -> Iterator[Any]:
        """The messages that are whole now. Raises ValueError at a line without the token."""
        *lines, self._pending = (self._pending + data).split(b"\n")
        for line in lines:
            if not line.startswith(self._token):
                raise ValueError("The line is not the sender's.")
            yield decode(line.removeprefix(self._token), self._kind)
