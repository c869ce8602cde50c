"""Workers on this machine, one for each job."""

import itertools
import subprocess
from collections.abc import Generator, Iterable
from dataclasses import replace

from orchestrator.executors.messages import Done, Printed, Report
from orchestrator.pipeline.reply import Reply, lost
from orchestrator.pipeline.task_job import TaskJob
from orchestrator.system import process
from orchestrator.system.child import read_from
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
