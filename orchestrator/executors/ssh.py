"""The executor for one remote host."""

import contextlib
import signal
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

import msgspec

from orchestrator.executors.agent import Request
from orchestrator.executors.messages import Chunk, Done, Printed, Replies, Wanted, send_file
from orchestrator.executors.packing import Packed, pack
from orchestrator.executors.parcel import Portable
from orchestrator.executors.pool import show
from orchestrator.executors.returns import Receiver
from orchestrator.executors.ssh_connection import Connection
from orchestrator.model.errors import InfraError, UsageError
from orchestrator.model.events import Listener, noting
from orchestrator.model.options import Options
from orchestrator.pipeline.execute import ExecJob, Execution
from orchestrator.pipeline.reply import Reply
from orchestrator.system.files import write_unless_closed
from orchestrator.system.jobs import Failure, Progress
from orchestrator.system.wire import send


def run_over_ssh(
    jobs: Sequence[Portable],
    receiver: Receiver,
    excluded: Collection[Path],
    options: Options,
    listener: Listener,
) -> Replies:
    host, is_command = options.remote or "", isinstance(jobs[0], ExecJob)
    waiting = {index: pack(job, excluded, options.remote_workdir) for index, job in enumerate(jobs)}
    try:
        with contextlib.closing(Connection(host, options.remote_python)) as connection:
            connection.start_agent()
            sent = _send(connection, list(waiting.values()), options)
            noting(listener)(f"running on {host}; files sent: {sent}")
            connection.keep_alive()
            while waiting:
                message = connection.receive()
                if isinstance(message, Chunk):
                    receiver.write(message.name, message.data, message.is_last)
                elif isinstance(message, Printed) and message.stream == "stdout" and is_command:
                    if not write_unless_closed(sys.stdout, message.data):
                        yield 0, Reply(answer=msgspec.to_builtins(Execution(-signal.SIGPIPE, [])))
                        return
                elif isinstance(message, Progress | Printed):
                    show(message, listener)
                elif isinstance(message, Done) and message.index in waiting:
                    yield message.index, receiver.localised(message, host, waiting.pop(message.index).home)
    except InfraError as error:
        reply = Reply(status="lost", failure=Failure.of(error))
        yield from ((index, reply) for index in waiting)


def _send(connection: Connection, packed: list[Packed], options: Options) -> int:
    """Returns how many files the host lacked."""
    sources = {name: path for each in packed for name, path in each.sources.items()}
    try:
        send(connection.outgoing, Request([each.parcel for each in packed], options.jobs))
        wanted = connection.receive()
        if not (isinstance(wanted, Wanted) and sources.keys() >= set(wanted.contents)):
            raise InfraError(f"{options.remote} asked for something that is not a file of the task.")
        for name in wanted.contents:
            with sources[name].open("rb") as source:
                send_file(connection.outgoing, name, source)
    except BrokenPipeError:
        raise connection.failure("was lost") from None
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return len(wanted.contents)
