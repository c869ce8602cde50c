"""The remote end of an SSH connection: takes parcels on stdin, and sends their results to stdout."""

import contextlib
import os
import select
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import msgspec

from orchestrator.executors import mirrors, pool
from orchestrator.executors.messages import GREETING, HEARTBEAT_SECONDS, Chunk, Done, Wanted, send_file
from orchestrator.executors.parcel import Parcel
from orchestrator.executors.returns import take_files
from orchestrator.system import process
from orchestrator.system.cache import scratch_folder
from orchestrator.system.cache_upkeep import trim_cache_if_due
from orchestrator.system.installation import build_id
from orchestrator.system.wire import receive, send

_SILENCE_SECONDS = 12 * HEARTBEAT_SECONDS


class Request(msgspec.Struct):
    parcels: list[Parcel]
    jobs: int | None


def serve() -> None:
    incoming, outgoing = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    process.interrupt_once_on(signal.SIGTERM, signal.SIGHUP)
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError, EOFError), outgoing:
        outgoing.write(b"\n%b%b %b\n" % (GREETING, build_id().encode(), os.fsencode(sys.executable)))
        outgoing.flush()
        request: Request = receive(incoming, Request)
        trim_cache_if_due()
        contents = (name for parcel in request.parcels for name in parcel.files.values())
        send(outgoing, wanted := Wanted(mirrors.missing_contents(contents)))
        for name in wanted.contents:
            mirrors.store(name, _chunks(incoming))
        threading.Thread(target=_stop_when_the_caller_is_gone, daemon=True).start()
        _run(request, outgoing)


def _chunks(incoming: IO[bytes]) -> Iterator[bytes]:
    while True:
        chunk: Chunk = receive(incoming, Chunk)
        yield chunk.data
        if chunk.is_last:
            return


def _run(request: Request, outgoing: IO[bytes]) -> None:
    at_once = pool.share_cores((parcel.job for parcel in request.parcels), request.jobs)
    with scratch_folder() as scratch:
        for index, parcel in enumerate(request.parcels):
            parcel.out = str(scratch / f"{index}.out")
        with contextlib.closing(pool.run_jobs(request.parcels, at_once)) as reports:
            for report in reports:
                if isinstance(report, Done):
                    report.out = request.parcels[report.index].out
                    for name, source in take_files(Path(report.out)):
                        send_file(outgoing, name, source)
                send(outgoing, report)


def _stop_when_the_caller_is_gone() -> None:
    """sshd signals nobody when a connection ends, and may never notice that a laptop left the network."""
    while select.select([0], [], [], _SILENCE_SECONDS)[0] and os.read(0, 1 << 12):
        pass
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
