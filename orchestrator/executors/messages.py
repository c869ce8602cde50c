"""What the processes of an executor tell each other, as one line of JSON each."""

from typing import IO, Literal

import msgspec

from orchestrator.model.events import Event
from orchestrator.pipeline.jobs import Job, Reply, TaskJob
from orchestrator.system.wire import encode

CHUNK_BYTES = 1 << 20
LONGEST_LINE = 256 << 20
GREETING = b"npu-orchestrator agent "
"""Starts an agent's first line, which a shell's own output may precede. Every version keeps to this."""
HEARTBEAT_SECONDS = 5.0


class Parcel(msgspec.Struct):
    """A job that can travel. Its paths are relative to a mirror of the user's files."""

    job: Job
    mirror: str
    """The mirror's name, which stays the same from run to run."""
    files: dict[str, str]
    """From a path in the mirror to the name of its content."""


class Order(msgspec.Struct):
    """For one worker."""

    work: Parcel | None = None
    job: Job | None = None
    """In place of a parcel, where the user's files are at hand."""
    out: str = ""
    workdir: str | None = None


class Request(msgspec.Struct, tag=True):
    parcels: list[Parcel]
    jobs: int | None
    workdir: str | None


class RayRequest(msgspec.Struct):
    jobs: list[TaskJob]
    out: str
    address: str
    at_once: int | None
    workdir: str | None
    undone: dict[str, str | None]
    """The variables that a private cluster changed, as its jobs must see them."""


class Wanted(msgspec.Struct, tag=True):
    contents: list[str]


class Chunk(msgspec.Struct, tag=True):
    name: str
    data: bytes
    is_last: bool


class Progress(msgspec.Struct, tag=True):
    event: Event


class Printed(msgspec.Struct, tag=True):
    stream: Literal["stdout", "stderr"]
    data: bytes


class Done(msgspec.Struct, tag=True):
    index: int
    reply: Reply
    out: str = ""
    mirror: str = ""
    """These two folders are the worker's, and its reply may name them."""


Report = Progress | Printed | Done
FromAgent = Wanted | Chunk | Report


def send(stream: IO[bytes], message: object) -> None:
    stream.write(encode(message))
    stream.flush()


def send_file(stream: IO[bytes], name: str, source: IO[bytes]) -> None:
    while True:
        data = source.read(CHUNK_BYTES)
        send(stream, Chunk(name, data, is_last=len(data) < CHUNK_BYTES))
        if len(data) < CHUNK_BYTES:
            return
