"""What an executor's processes tell each other, besides the messages of every worker."""

from collections.abc import Generator
from typing import IO, Literal

import msgspec

from orchestrator.pipeline.reply import Reply
from orchestrator.system.jobs import Progress
from orchestrator.system.wire import send

CHUNK_BYTES = 1 << 20
GREETING = b"npu-orchestrator agent "
"""Starts an agent's first line, which a shell's own output may precede. Every version keeps to this."""
HEARTBEAT_SECONDS = 5.0

Replies = Generator[tuple[int, Reply], None, None]
"""What an executor gives: one for each job, with its position, as each finishes. Closing it stops all."""


class Wanted(msgspec.Struct, tag=True):
    contents: list[str]


class Chunk(msgspec.Struct, tag=True):
    name: str
    data: bytes
    is_last: bool


class Printed(msgspec.Struct, tag=True):
    stream: Literal["stdout", "stderr"]
    data: bytes


class Done(msgspec.Struct, tag=True):
    index: int
    reply: Reply
    out: str = ""
    """The worker's output folder, which its reply may name."""


Report = Progress | Printed | Done
FromAgent = Wanted | Chunk | Report


def send_file(stream: IO[bytes], name: str, source: IO[bytes]) -> None:
    while True:
        data = source.read(CHUNK_BYTES)
        send(stream, Chunk(name, data, is_last=len(data) < CHUNK_BYTES))
        if len(data) < CHUNK_BYTES:
            return
