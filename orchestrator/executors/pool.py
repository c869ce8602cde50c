"""Workers on this machine, a process for each job."""

import contextlib
import os
import selectors
import signal
import subprocess
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from typing import Any

import msgspec

from orchestrator.executors.messages import CHUNK_BYTES, Done, Order, Printed, Progress, Report
from orchestrator.pipeline.jobs import Failure, Job, Reply, TaskJob, lost
from orchestrator.system import process
from orchestrator.system.machine import default_jobs
from orchestrator.system.wire import decode, encode

_POLL_SECONDS = 0.5


def share_cores(jobs: Iterable[Job], allowed: int | None) -> int:
    """Gives each task its part of the compilers. Returns how many jobs to run at once."""
    listed, allowed = list(jobs), allowed or default_jobs()
    at_once = min(allowed, len(listed))
    for job in listed:
        if isinstance(job, TaskJob):
            job.options = replace(job.options, jobs=allowed // at_once)
    return at_once


def run_orders(orders: Iterable[Order], at_once: int) -> Generator[Report, None, None]:
    """Each order gets exactly one `Done`, with its position. Closing this ends the workers."""
    waiting = enumerate(orders)
    running: list[_Worker] = []
    with selectors.DefaultSelector() as selector:
        try:
            while True:
                while len(running) < at_once and (entry := next(waiting, None)):
                    running.append(_Worker(*entry, selector))
                if not running:
                    return
                ready = selector.select(_POLL_SECONDS)
                for key, _ in ready:
                    yield from key.data.read(key.fd)
                for worker in [each for each in running if each.has_ended]:
                    yield from worker.finish()
                    running.remove(worker)
        finally:
            for worker in running:
                process.signal_group(worker.process.pid, signal.SIGTERM)
            for worker in running:
                worker.close()


class _Worker:
    def __init__(self, index: int, order: Order, selector: selectors.BaseSelector) -> None:
        self._index, self._out, self._selector = index, order.out, selector
        self._reports, writing = os.pipe()
        try:
            self.process = subprocess.Popen(
                [*process.python_module("orchestrator.executors.worker"), str(writing)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[writing],
                start_new_session=True,
            )
        finally:
            os.close(writing)
        assert self.process.stdin
        assert self.process.stdout
        assert self.process.stderr
        self._printed: dict[int, Any] = {
            self.process.stdout.fileno(): "stdout",
            self.process.stderr.fileno(): "stderr",
        }
        self._open = {self._reports, *self._printed}
        for descriptor in self._open:
            os.set_blocking(descriptor, False)
            selector.register(descriptor, selectors.EVENT_READ, self)
        self._pending = b""
        self._done: Done | None = None
        with contextlib.suppress(BrokenPipeError), self.process.stdin as stdin:
            stdin.write(encode(order))

    @property
    def has_ended(self) -> bool:
        return self._reports not in self._open

    def read(self, descriptor: int) -> Iterator[Printed | Progress]:
        data = os.read(descriptor, CHUNK_BYTES)
        if not data:
            self._open.remove(descriptor)
            self._selector.unregister(descriptor)
        elif descriptor != self._reports:
            yield Printed(self._printed[descriptor], data)
        else:
            *lines, self._pending = (self._pending + data).split(b"\n")
            for line in lines:
                report: Progress | Done = decode(line, Progress | Done)
                if isinstance(report, Done):
                    self._done = report
                else:
                    yield report

    def finish(self) -> Iterator[Report]:
        status = self.process.wait()
        for descriptor in list(self._open):
            with contextlib.suppress(BlockingIOError):
                yield from self.read(descriptor)
        self.close()
        if self._done:
            yield msgspec.structs.replace(self._done, index=self._index)
        elif status > 0:
            hint = "This is a fault of the orchestrator, not a verdict."
            reply = Reply(failure=Failure(f"The process of this job {process.describe_exit(status)}.", hint))
            yield Done(self._index, reply, self._out)
        else:
            hint = "Run the command again. If the machine ran out of memory, lower --jobs."
            yield Done(
                self._index, lost("The process of this job was stopped from outside.", hint), self._out
            )

    def close(self) -> None:
        if self.process.returncode is None:
            process.stop(self.process)
        process.signal_group(self.process.pid, signal.SIGKILL)  # What a command left running.
        while self._open:
            self._selector.unregister(self._open.pop())
        if self._reports >= 0:
            os.close(self._reports)
            self._reports = -1
        for stream in (self.process.stdout, self.process.stderr):
            assert stream
            stream.close()
