"""The executor for a Ray cluster. Its driver is a child, because Ray ends a process that loses the head."""

import importlib.util
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from orchestrator.executors import ray_cluster
from orchestrator.executors.messages import Done, Replies
from orchestrator.executors.ray_driver import RayJob
from orchestrator.model.events import Listener
from orchestrator.model.options import Options
from orchestrator.pipeline.reply import Reply, lost
from orchestrator.pipeline.task_job import TaskJob
from orchestrator.system.jobs import Failure, Progress
from orchestrator.system.workers import Worker

_CLOSING_SECONDS = 20


def run_on_ray(jobs: Sequence[TaskJob], out: Path, options: Options, listener: Listener) -> Replies:
    waiting = set(range(len(jobs)))
    if importlib.util.find_spec("ray") is None:
        failure = Failure("Ray is not installed.", "Run `pip install ray`, which is the extra `ray`.")
        yield from ((index, Reply(failure=failure)) for index in sorted(waiting))
        return
    address, reply = options.ray or "", None
    with ray_cluster.variables_for(address) as variables, tempfile.TemporaryFile() as complaints:
        original_variables = {
            name: os.environ.get(name) for name in variables if address == ray_cluster.PRIVATE
        }
        job = RayJob(
            jobs=list(jobs),
            out=str(out),
            address=address,
            at_once=options.jobs,
            workdir=options.remote_workdir,
            original_variables=original_variables,
        )
        settings: dict[str, Any] = {
            "env": os.environ | variables,
            "stdout": complaints,
            "grace": _CLOSING_SECONDS,
        }
        with Worker(job, Done, **settings) as driver:
            for message in driver.messages():
                if isinstance(message, Progress):
                    listener(message.event)
                elif isinstance(message, Done):
                    waiting.remove(message.index)
                    yield message.index, message.reply
                else:
                    reply = Reply(status="lost", failure=message)
        reply = reply or lost(
            f"The connection to the Ray cluster at {address} ended. {_last_words(complaints)}".strip(),
            "Run the command on a node of the cluster, and check the head with `ray status`.",
        )
    yield from ((index, reply) for index in sorted(waiting))


def _last_words(complaints: IO[bytes]) -> str:
    complaints.seek(0)
    said = complaints.read().decode(errors="replace").partition("*** StackTrace")[0]
    return said.strip().rpartition("\n")[2][-400:]
