"""A task's model on the device, and the steps that every kind of call to it shares."""

import os
from typing import Any

from orchestrator.emulator.device_log import DEVICE_LOG_VARIABLE, READING_OUTPUTS_VARIABLE
from orchestrator.profiling.host_time import HostTimer
from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import SETUP_SECONDS, Began, Call, Constructed, VerifyJob
from orchestrator.verify.workers import models, tensors, weights
from orchestrator.verify.workers.device import open_device
from orchestrator.verify.workers.kernels import KernelWatch, LaunchWatch, OperatorWatch, OwnOperators
from orchestrator.verify.workers.tampering import TamperWatch
from orchestrator.verify.workers.triton_watch import TritonWatch

_LEAST_IMPORT_SECONDS = 20.0


class Session:
    def __init__(self, job: VerifyJob, channel: Channel) -> None:
        self.job = job
        self.channel = channel
        self.host_timer = HostTimer()
        os.environ[DEVICE_LOG_VARIABLE] = str(job.data_file("device-log"))
        channel.send(Began("opening the device", SETUP_SECONDS, runs_task_code=False))
        self._device, self._remap = open_device(job.device)
        self.own_operators = OwnOperators()
        self.kernels = _kernel_watch(job, self.own_operators)
        self.tampering = TamperWatch(job)
        seconds = max(job.timeout, _LEAST_IMPORT_SECONDS)
        channel.send(Began(f"importing {job.file}", seconds))
        with self.tampering.task_running(), self._remap:
            module = models.import_file(job)
        arguments = models.init_arguments(job)
        channel.send(Began(f"constructing {self.name}", seconds))
        with self.tampering.task_running(), self._remap:
            self._model = models.construct(job, module, arguments)
        reference_weights, self._changed_weights = tensors.load_plain(job.data_file("weights"))
        self._weights = weights.WeightPairs(self._model, reference_weights)
        channel.send(Constructed(*self._weights.describe_leftovers()))

    @property
    def name(self) -> str:
        return self.job.class_name or "the baseline"

    def start_case(self, case: int) -> None:
        print(f"--- {self.name}, {'probe' if self.job.role == 'probe' else 'case'} {case}")
        os.environ[DEVICE_LOG_VARIABLE] = str(self.job.data_file("device-log", case))
        self.begin_own_step("moving the inputs to the device", case)

    def begin_own_step(self, step: str, case: int) -> None:
        self.channel.send(Began(step, SETUP_SECONDS, case, runs_task_code=False))

    def reset(self) -> None:
        """Puts the model where the reference is before each of its calls."""
        self._weights.copy(self._changed_weights)
        models.seed_everything(self.job.seed)

    def take_weights_of(self, case: int) -> bool:
        """False if the case has weights of its own, and the model cannot be given them. They stay."""
        if (path := self.job.data_file("weights", case)).exists():
            if not self._weights.can_follow(values := tensors.load_plain(path)):
                return False
            self._weights.overwrite(values)
        return True

    def call(self, inputs: list[Any]) -> Any:
        """Whatever the model is to blame for is raised in here."""
        with self.tampering.task_running(), self._remap:
            result = self.host_timer.call(self._model, *inputs)
        self.kernels.after_return()
        self._device.synchronize()
        return result

    def fetch(self, result: Any, inputs: list[Any]) -> tensors.Outputs:
        os.environ[READING_OUTPUTS_VARIABLE] = "1"
        try:
            return tensors.outputs_of(result, inputs, self.job.checks.in_place)
        finally:
            del os.environ[READING_OUTPUTS_VARIABLE]

    def save(self, outputs: tensors.Outputs, case: int, call: Call) -> None:
        self.begin_own_step("saving the outputs", case)
        tensors.save(outputs, self.job.actual_file(case, call))


def _kernel_watch(job: VerifyJob, operators: OwnOperators) -> KernelWatch:
    if job.kernel_watch == "triton":
        return TritonWatch(job, operators)
    return LaunchWatch() if job.kernel_watch == "launches" else OperatorWatch(operators)
