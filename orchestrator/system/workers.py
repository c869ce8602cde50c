"""Our end of a worker: a child that does a job."""

import contextlib
import socket
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from orchestrator.model.errors import InfraError, os_error_as
from orchestrator.system import process, wire
from orchestrator.system.child import Child, read_from
from orchestrator.system.jobs import Failure, Job, Progress

_MAIN = str(Path(__file__).with_name("worker_main.py"))


class Worker(Child):
    def __init__(
        self, job: Job, sends: Any, wrap: Callable[[list[str]], list[str]] = list, **settings: Any
    ) -> None:
        """`sends` is the type of the job's own messages. `wrap` puts a profiler around the command."""
        self.inbox = wire.Inbox(sends | Progress | Failure)
        command = wrap([sys.executable, _MAIN, type(job).__module__, type(job).__name__])
        self._channel, far_end = socket.socketpair()
        with far_end, os_error_as(InfraError, "Cannot run", command[0]):
            super().__init__(command, channel=far_end, **settings)
        self.streams[self._channel.fileno()] = "channel"
        self.send(job)

    def send(self, job: Job) -> None:
        with contextlib.suppress(ConnectionError):  # Its end will be seen, and explained, by the reader.
            self._channel.sendall(wire.encode(job))

    def messages(self) -> Iterator[Any]:
        """Until it ends. Its output must go to a file."""
        while self.returncode is None:
            for _, _, data in read_from([self], None):
                yield from self.inbox.add(data)

    def answer(self, timeout: float | None = None, log: Path | None = None) -> tuple[Any, process.Completed]:
        """Waits for its end. Gives its answer, a Failure, or None."""
        completed = process.finish(self, timeout, log)
        messages = self.inbox.add(completed.streams["channel"])
        return next((each for each in messages if not isinstance(each, Progress)), None), completed

    def close(self) -> None:
        super().close()
        self._channel.close()
