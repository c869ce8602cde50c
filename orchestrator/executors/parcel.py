"""A job that has travelled to another machine."""

from dataclasses import replace
from pathlib import Path

import msgspec

from orchestrator.executors import mirrors
from orchestrator.model.events import noting
from orchestrator.pipeline.bench.run import BenchJob
from orchestrator.pipeline.execute import ExecJob, NcuJob
from orchestrator.pipeline.reply import Reply
from orchestrator.pipeline.task_job import TaskJob
from orchestrator.system.jobs import Channel, Job

Portable = TaskJob | BenchJob | ExecJob | NcuJob


class Parcel(Job, kw_only=True):
    job: Portable
    """Its paths are relative to a mirror of the user's files."""
    mirror: str
    """The mirror's name, which stays the same from run to run."""
    files: dict[str, str]
    """From a path in the mirror to the name of its content."""
    workdir: str | None = None
    out: str = ""
    """Set where it arrives."""

    def perform(self, channel: Channel) -> Reply:
        with mirrors.mirrored(self.mirror, self.files, self.workdir, noting(channel.tell)) as mirror:
            reply = self._unpacked(mirror).perform(channel)
        return msgspec.structs.replace(reply, mirror=str(mirror / mirrors.TOP))

    def _unpacked(self, mirror: Path) -> Portable:
        job = self.job
        if isinstance(job, TaskJob):
            paths = {name: mirror / getattr(job.task, name) for name in ("directory", "kernel", "reference")}
            return msgspec.structs.replace(job, task=replace(job.task, **paths), out=self.out)
        if isinstance(job, BenchJob):
            files = {name: str(mirror / getattr(job, name)) for name in ("bench_file", "operator_file")}
            return msgspec.structs.replace(job, out=self.out, **files)
        if isinstance(job, ExecJob):
            job = msgspec.structs.replace(job, out=self.out)
        return msgspec.structs.replace(job, folder=str(mirror / job.folder))
