"""Calls ModelNew on each case only to learn what it launches. The interpreter writes that down."""

import os
from collections.abc import Sequence
from typing import Any

from orchestrator.emulator.device_log import DEVICE_LOG_VARIABLE, TRITON_DRY_RUN_VARIABLE
from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import SETUP_SECONDS, Began, VerifyJob
from orchestrator.verify.workers import models, tensors
from orchestrator.verify.workers.inside_operators import InsideOperators
from orchestrator.verify.workers.kernels import OwnOperators
from orchestrator.verify.workers.reference import first_cases, imported_reference
from orchestrator.verify.workers.variants import load_inputs

_READ_VALUES = (
    "_local_scalar_dense",
    "nonzero",
    "masked_select",
    "index",
    "equal",
    "unique_consecutive",
    "_unique2",
)


def trace_launches(job: VerifyJob, channel: Channel) -> None:
    """The job's cases if it names any, and otherwise the task's."""
    os.environ[DEVICE_LOG_VARIABLE] = str(job.data_file("device-log"))
    own = OwnOperators()
    with imported_reference(job, channel, job.reference_file) as reference:
        channel.send(Began("making the inputs", SETUP_SECONDS, is_reference=True))
        arguments = list(reference.get_init_inputs())
        cases = [load_inputs(job, case, 0) for case in job.cases] or first_cases(job, reference)
    channel.send(Began(f"importing {job.file}", SETUP_SECONDS))
    module = models.import_file(job)
    channel.send(Began("constructing ModelNew", SETUP_SECONDS))
    model = models.construct(job, module, tensors.to_device(arguments, job.device))
    for inputs in cases:
        channel.send(Began(f"running ModelNew on {tensors.describe_all(inputs)}", job.timeout))
        try:
            os.environ[TRITON_DRY_RUN_VARIABLE] = "1"
            with _NoReadingBack(own):
                model(*tensors.to_device(inputs, job.device))
        except Exception:
            os.environ[TRITON_DRY_RUN_VARIABLE] = "0"
            model(*tensors.to_device(inputs, job.device))


class _NoReadingBack(InsideOperators):
    """Kernels are skipped, which is far quicker. A host that looks at their results needs them run."""

    def on_operator(self, operator: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        is_on_device = not all(tensor.is_cpu for tensor in tensors.tensors_in(tuple(arguments)))
        if is_on_device and operator.overloadpacket.__name__ in _READ_VALUES:
            raise RuntimeError("The host reads a value from the device.")
        result = operator(*arguments, **keywords)
        if is_on_device and any(tensor.is_cpu for tensor in tensors.tensors_in(result)):
            raise RuntimeError("The host copies from the device.")
        return result
