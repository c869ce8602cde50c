"""Derives inputs that a task's cases lack, and keeps those that its reference accepts."""

import resource
import time
from pathlib import Path
from typing import Any

from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import Began, ProbeSort, VerifyJob
from orchestrator.verify.workers import epsilons, probe_shapes, strides, tensors
from orchestrator.verify.workers.reference import constructed_reference, facts_of, imported_reference
from orchestrator.verify.workers.reference_model import Reference
from orchestrator.verify.workers.resizing import Sizes, resized, shapes_of
from orchestrator.verify.workers.variants import load_inputs

_SPARE_MEMORY_BYTES = 4 << 30


def derive_probes(job: VerifyJob, channel: Channel) -> None:
    """The job's cases are the models, and its small case is the one that is varied. Cheapest first."""
    with imported_reference(job, channel) as module:
        deriver = _Deriver(job, channel, constructed_reference(job, channel, module))
        models = [load_inputs(job, case, 0) for case in job.cases]
        for inputs in models:
            deriver.add_first_of(inputs, probe_shapes.tiny(inputs))
            deriver.add_first_of(inputs, probe_shapes.unaligned(inputs))
        assert job.small_case is not None
        deriver.add_epsilon(job.small_case)
        deriver.add_variations(job.small_case)
        if not probe_shapes.has_long_rows(deriver.seen):
            deriver.add_first_of(models[0], probe_shapes.long_rows(models[0]), "large")
        for alternatives in probe_shapes.large(models[0], job.chip_bytes):
            deriver.add_first_of(models[0], alternatives, "large")


def derive_limit_probes(job: VerifyJob, channel: Channel) -> None:
    with imported_reference(job, channel) as module:
        deriver = _Deriver(job, channel, constructed_reference(job, channel, module))
        for limit in job.limits:
            deriver.add_first_of(
                load_inputs(job, limit.case, 0), [limit.sizes], "limit", "the largest accepted"
            )


class _Deriver:
    def __init__(self, job: VerifyJob, channel: Channel, reference: Reference) -> None:
        self._job, self._channel, self._reference = job, channel, reference
        self._number = job.first_free_case
        _limit_memory(job)
        self.seen = {shapes_of(load_inputs(job, case, 0)) for case in range(job.case_count)}
        self._deadline = time.monotonic() + job.checks.probe_seconds

    def add_first_of(
        self, inputs: list[Any], alternatives: list[Sizes], sort: ProbeSort = "shape", remark: str = ""
    ) -> int | None:
        """The first that the reference accepts, unless an earlier one has been tried already."""
        for sizes in alternatives:
            if shapes_of(inputs, sizes) in self.seen:
                break
            if (number := self._add(self._resized(inputs, sizes), sort, remark=remark)) is not None:
                self.seen.add(shapes_of(inputs, sizes))
                return number
        return None

    def add_epsilon(self, case: int) -> None:
        if self._begin():
            inputs = load_inputs(self._job, case, 0)
            if shown := epsilons.values_that_show_one(self._reference.call, inputs):
                self._add(shown.inputs, "epsilon", case, shown.remark)

    def add_variations(self, case: int) -> None:
        """Each differs in one way from a small call, which must pass itself for them to count."""
        inputs = load_inputs(self._job, case, 0)
        if (smaller := self.add_first_of(inputs, probe_shapes.smaller(inputs))) is not None:
            case, inputs = smaller, load_inputs(self._job, smaller, 0)
        remark = f"after {tensors.describe_all(inputs)}"
        for alternatives in probe_shapes.neighbours(inputs):
            for sizes in alternatives:
                if self._add(self._resized(inputs, sizes), "neighbour", case, remark) is not None:
                    break
        for strided, remark in strides.strided_forms(inputs) if self._begin() else ():
            self._add(strided, "strided", case, remark)

    def _resized(self, inputs: list[Any], sizes: Sizes) -> list[Any] | None:
        try:
            return resized(inputs, sizes, self._job.seed) if self._begin() else None
        except Exception:
            return None

    def _add(
        self, inputs: list[Any] | None, sort: ProbeSort, control: int | None = None, remark: str = ""
    ) -> int | None:
        job, number = self._job, self._number
        if inputs is None or not self._begin():
            return None
        try:
            expected = self._reference.expect(inputs)
        except Exception:
            return None
        tensors.save(inputs, job.data_file("inputs-0", number))
        tensors.save(expected, job.expected_file(number, 0))
        facts = facts_of(job, number, inputs, expected)
        facts.sort, facts.control = sort, control
        if remark:
            facts.description += f" ({remark})"
        self._channel.send(facts)
        self._number += 1
        return number

    def _begin(self) -> bool:
        """False once the time is up."""
        if (seconds := self._deadline - time.monotonic()) > 0:
            self._channel.send(Began("deriving other inputs", seconds, may_fail=True))
        return seconds > 0


def _limit_memory(job: VerifyJob) -> None:
    """An output may grow with the square of an axis. That must end in an error, not in a full machine."""
    if job.device == "cpu":
        in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        most = resource.getrlimit(resource.RLIMIT_DATA)[1]
        wanted = in_use + _SPARE_MEMORY_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (wanted if most < 0 else min(wanted, most), most))
