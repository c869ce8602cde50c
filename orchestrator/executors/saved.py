"""The results of a batch that has not finished, from which it resumes."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from orchestrator.cache import digest
from orchestrator.errors import UsageError
from orchestrator.executors.messages import encode
from orchestrator.executors.packing import pack
from orchestrator.files import write_atomically
from orchestrator.installation import build_id
from orchestrator.jobs import TaskJob
from orchestrator.output_folder import OutputFolder
from orchestrator.results import Run


class _Entry(msgspec.Struct):
    key: str
    runs: list[Run]


class SavedResults:
    def __init__(self, jobs: Sequence[TaskJob], out: OutputFolder, place: str) -> None:
        self._out, self._place = out, place
        self._keys = {job.label: self._key(job) for job in jobs}

    def recall(self, job: TaskJob) -> list[Run] | None:
        try:
            entry = msgspec.json.decode(self._path(job.label).read_bytes(), type=_Entry)
        except (OSError, msgspec.MsgspecError):
            return None
        if entry.key != self._keys[job.label]:
            return None
        for run in entry.runs:
            run.notes.append("This result is from an interrupted run of the batch; the task is unchanged.")
        return entry.runs

    def save(self, job: TaskJob, runs: list[Run]) -> None:
        """Not without a verdict, nor for a task that was edited while it waited or ran."""
        key, path = self._keys[job.label], self._path(job.label)
        with contextlib.suppress(OSError, UsageError):
            if all(run.outcome != "infra_fail" for run in runs) and self._key(job) == key:
                path.parent.mkdir(exist_ok=True)
                write_atomically(path, msgspec.json.encode(_Entry(key, runs)).decode())

    def forget(self) -> None:
        with contextlib.suppress(OSError):
            for label in self._keys:
                self._path(label).unlink(missing_ok=True)
            self._out.saved.rmdir()

    def _path(self, label: str) -> Path:
        return self._out.saved / f"{label}.json"

    def _key(self, job: TaskJob) -> str:
        lasting = msgspec.structs.replace(job, fresh_seed=0, options=replace(job.options, jobs=None))
        return digest(build_id(), self._place, encode(pack(lasting, self._out.excluded()).parcel))
