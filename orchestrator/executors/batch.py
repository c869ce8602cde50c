"""Runs tasks on the executor that the options name, resuming a batch that was interrupted."""

import contextlib
from collections.abc import Sequence

from orchestrator.executors.messages import Replies
from orchestrator.executors.pool import run_locally
from orchestrator.executors.returns import Receiver
from orchestrator.executors.saved import SavedResults
from orchestrator.model.errors import ExitCode
from orchestrator.model.events import Listener, noting
from orchestrator.model.options import Options
from orchestrator.model.results import Run
from orchestrator.pipeline.output_folder import OutputFolder
from orchestrator.pipeline.task_job import TaskJob, runs_without_a_verdict


def run_batch(jobs: Sequence[TaskJob], out: OutputFolder, asked: Options, listener: Listener) -> list[Run]:
    """In the order of the jobs."""
    saved = SavedResults(jobs, out, asked, listener) if len(jobs) > 1 else None
    runs = {job.label: kept for job in jobs if saved and (kept := saved.recall(job))}
    if runs:
        noting(listener)(f"resuming: {len(runs)} of {len(jobs)} tasks are done and unchanged")
    left, is_whole = [job for job in jobs if job.label not in runs], True
    if left:
        with contextlib.closing(_replies(left, out, asked, listener)) as replies:
            for index, reply in replies:
                job, failure = left[index], reply.failure
                if failure and failure.exit_code == ExitCode.USAGE:
                    raise failure.as_error()
                runs[job.label] = (
                    runs_without_a_verdict(job, failure, asked.remote) if failure else reply.runs
                )
                is_whole &= reply.status != "lost"
                if saved:
                    saved.save(job, runs[job.label])
    if saved and is_whole:
        saved.forget()
    return [run for job in jobs for run in runs[job.label]]


def _replies(jobs: Sequence[TaskJob], out: OutputFolder, asked: Options, listener: Listener) -> Replies:
    if asked.remote:
        from orchestrator.executors.ssh import run_over_ssh

        return run_over_ssh(jobs, Receiver(out.path, out.for_run), out.excluded(), asked, listener)
    if asked.ray:
        from orchestrator.executors.ray_executor import run_on_ray

        return run_on_ray(jobs, out.path, asked, listener)
    return run_locally(jobs, out.path, asked.jobs, listener)
