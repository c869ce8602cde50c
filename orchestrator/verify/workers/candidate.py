"""Runs a model on the target's device, to capture its outputs or to profile it."""

import functools
import os
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch_npu

from orchestrator.emulator.device_log import DEVICE_LOG_VARIABLE, READING_OUTPUTS_VARIABLE
from orchestrator.profiling.collectors import COLLECTORS
from orchestrator.verify.protocol import SETUP_SECONDS, Began, Job, Ran
from orchestrator.verify.workers import models, tensors
from orchestrator.verify.workers.channel import Channel

_DEVICE = "npu:0"
_LEAST_IMPORT_SECONDS = 20.0


def compute_actual(job: Job, channel: Channel) -> None:
    for case, model, inputs in _cases(job, channel, job.timeout):
        start = time.perf_counter()
        result = _call_and_wait(model, inputs)
        os.environ[READING_OUTPUTS_VARIABLE] = "1"
        outputs = tensors.flatten_outputs(result)
        del os.environ[READING_OUTPUTS_VARIABLE]
        seconds = time.perf_counter() - start
        channel.send(Began("saving the outputs", SETUP_SECONDS, case, runs_task_code=False))
        tensors.save(outputs, job.data_file("actual", case))
        channel.send(Ran(case, seconds))


def record_profile(job: Job, channel: Channel) -> None:
    collector = COLLECTORS[job.collector]
    # A device's profiler needs time beyond the calls, to export what it recorded.
    for case, model, inputs in _cases(job, channel, job.timeout + (SETUP_SECONDS if collector.timed else 0)):
        folder = Path(job.profile_dir, str(case))
        try:
            folder.mkdir(parents=True)
            calls = collector.record(functools.partial(_call_and_wait, model, inputs), folder, job.timeout)
        except Exception as error:
            frames = traceback.walk_tb(error.__traceback__)
            if not any(frame.f_code is _call_and_wait.__code__ for frame, _ in frames):
                channel.send(Began("recording the profile", SETUP_SECONDS, case, runs_task_code=False))
            raise
        channel.send(Ran(case, recorded_calls=calls))


def _call_and_wait(model: Any, inputs: list[Any]) -> Any:
    """Whatever the model is to blame for is raised in here."""
    result = model(*inputs)
    torch_npu.npu.synchronize()
    return result


def _cases(job: Job, channel: Channel, seconds: float) -> Iterator[tuple[int, Any, list[Any]]]:
    os.environ[DEVICE_LOG_VARIABLE] = str(job.data_file("device-log"))
    channel.send(Began("opening the device", SETUP_SECONDS, runs_task_code=False))
    torch_npu.npu.set_device(_DEVICE)
    import_seconds = max(job.timeout, _LEAST_IMPORT_SECONDS)
    channel.send(Began(f"importing {job.file}", import_seconds))
    module = models.import_file(job)
    channel.send(Began(f"constructing {job.class_name}", import_seconds))
    arguments = tensors.to_device(tensors.load_arguments(job.data_file("init")), _DEVICE)
    model = models.construct(job, module, arguments, _DEVICE)
    for case in job.cases:
        print(f"--- {job.class_name}, case {case}")
        channel.send(Began("moving the inputs to the device", SETUP_SECONDS, case, runs_task_code=False))
        os.environ[DEVICE_LOG_VARIABLE] = str(job.data_file("device-log", case))
        inputs = tensors.to_device(tensors.load_arguments(job.data_file("inputs", case)), _DEVICE)
        models.seed_everything(job.seed)
        channel.send(Began(f"running {job.class_name}", seconds, case))
        yield case, model, inputs
