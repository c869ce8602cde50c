"""The executor for this machine."""

import contextlib
import sys
from collections.abc import Sequence

import msgspec

from orchestrator.executors import pool
from orchestrator.executors.messages import Done, Printed, Replies
from orchestrator.model.events import Listener
from orchestrator.pipeline.output_folder import OutputFolder
from orchestrator.pipeline.task_job import TaskJob
from orchestrator.system.cache_upkeep import trim_cache_if_due
from orchestrator.system.files import write_unless_closed
from orchestrator.system.jobs import Progress


def run_locally(
    jobs: Sequence[TaskJob], out: OutputFolder, allowed: int | None, listener: Listener
) -> Replies:
    trim_cache_if_due()
    at_once = pool.share_cores(jobs, allowed)
    placed = (msgspec.structs.replace(job, out=str(out.path)) for job in jobs)
    with contextlib.closing(pool.run_jobs(placed, at_once)) as reports:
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
