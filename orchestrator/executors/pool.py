"""The executor for this machine: a worker for each job."""

import contextlib
import itertools
import subprocess
import sys
from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from orchestrator.executors.messages import Done, Printed, Replies, Report
from orchestrator.model.events import Listener
from orchestrator.pipeline.reply import Reply, lost
from orchestrator.pipeline.task_job import TaskJob
from orchestrator.system import process
from orchestrator.system.cache_upkeep import trim_cache_if_due
from orchestrator.system.child import read_from
from orchestrator.system.files import write_unless_closed
from orchestrator.system.jobs import Failure, Job, Progress
from orchestrator.system.machine import default_jobs
from orchestrator.system.workers import Worker


def share_cores(jobs: Iterable[Job], allowed: int | None) -> int:
    """Gives each task its part of the compilers. Returns how many jobs to run at once."""
    listed, allowed = list(jobs), allowed or default_jobs()
    at_once = min(allowed, len(listed))
    for job in listed:
        if isinstance(job, TaskJob):
            job.options = replace(job.options, jobs=allowed // at_once)
    return at_once


def run_locally(jobs: Sequence[TaskJob], out: Path, allowed: int | None, listener: Listener) -> Replies:
    trim_cache_if_due()
    at_once = share_cores(jobs, allowed)
    placed = (msgspec.structs.replace(job, out=str(out)) for job in jobs)
    with contextlib.closing(run_jobs(placed, at_once)) as reports:
        for report in reports:
            if isinstance(report, Done):
                yield report.index, report.reply
            else:
                show(report, listener)


def show(report: Progress | Printed, listener: Listener) -> None:
    if isinstance(report, Progress):
        listener(report.event)
    else:
        write_unless_closed(sys.stderr, report.data)


def run_jobs(jobs: Iterable[Job], at_once: int) -> Generator[Report, None, None]:
    """Each job gets exactly one `Done`, with its position. Closing this ends the workers."""
    waiting = enumerate(jobs)
    running: dict[Worker, int] = {}
    replies: dict[Worker, Reply] = {}
    try:
        while True:
            for index, job in itertools.islice(waiting, at_once - len(running)):
                running[Worker(job, Reply, stderr=subprocess.PIPE)] = index
            if not running:
                return
            for worker, stream, data in read_from(running, None):
                if stream != "channel":
                    yield Printed(stream, data)
                    continue
                for message in worker.inbox.add(data):
                    if isinstance(message, Progress):
                        yield message
                    else:
                        replies[worker] = Reply(failure=message) if isinstance(message, Failure) else message
            for worker in [each for each in running if each.returncode is not None]:
                worker.close()
                reply = replies.pop(worker) if worker in replies else _no_reply(worker.returncode or 0)
                yield Done(running.pop(worker), reply)
    finally:
        for worker in running:
            worker.ask_to_stop()
        for worker in running:
            worker.close()


def _no_reply(status: int) -> Reply:
    if status > 0:
        hint = "This is a fault of the orchestrator, not a verdict."
        return Reply(failure=Failure(f"The process of this job {process.describe_exit(status)}.", hint))
    hint = "Run the command again. If the machine ran out of memory, lower --jobs."
    return lost("The process of this job was stopped from outside.", hint)
