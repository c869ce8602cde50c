"""Runs one bench case under a collector, in the target's environment."""

import contextlib
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from orchestrator.model.errors import UsageError
from orchestrator.pipeline.bench.case_job import CaseJob, Recorded
from orchestrator.pipeline.bench.cases import CONTRACT_HINT, plan_of, select_case
from orchestrator.profiling.collectors import COLLECTORS
from orchestrator.profiling.host_time import HostTimer
from orchestrator.verify.workers.device import load_backend, open_device
from orchestrator.verify.workers.entry import describe_error
from orchestrator.verify.workers.kernels import OwnOperators
from orchestrator.verify.workers.models import import_path, seed_everything
from orchestrator.verify.workers.operator_log import logging_operators

_HOOKS = ("build_operator_api", "build_bench_cases", "build_bench_case_fn")
_NEVER_OFF = ("msprof", "ncu")
"""They wrap the process, so a host time would include their own."""


def record_case(job: CaseJob) -> Recorded:
    """Raises UsageError if the bench file breaks the contract."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # A case that is stopped has raised nothing.
    reply = Recorded()
    try:
        load_backend(job.device_type)
        with open_device(job.device_type)[1]:
            _record(job, reply)
    except UsageError:
        raise
    except BaseException as error:
        traceback.print_exc()
        reply.raised = describe_error(error, Path(job.operator_file).parent, Path(job.bench_file))
    return reply


def _record(job: CaseJob, reply: Recorded) -> None:
    reply.is_ours = False
    sys.dont_write_bytecode = True
    sys.path[:0] = dict.fromkeys(str(Path(file).parent) for file in (job.operator_file, job.bench_file))
    seed_everything(job.seed)
    own = OwnOperators()
    bench = import_path(Path(job.bench_file))
    if missing := [name for name in _HOOKS if not callable(getattr(bench, name, None))]:
        raise UsageError(f"{Path(job.bench_file).name} does not define {', '.join(missing)}.", CONTRACT_HINT)
    case = select_case(bench.build_bench_cases(), job.case_id)
    reply.case_id, plan = case["id"], plan_of(case)
    operator = bench.build_operator_api(import_path(Path(job.operator_file)))
    seed_everything(case["seed"] % 2**32 if isinstance(case.get("seed"), int) else job.seed)
    function: Callable[[], Any] = bench.build_bench_case_fn(operator, case)
    if not callable(function):
        raise UsageError("build_bench_case_fn() does not return a function.", CONTRACT_HINT)
    collector, host_timer = COLLECTORS[job.collector], HostTimer()

    def call() -> None:
        reply.is_ours = False
        source = str(Path(job.operator_file).parent)
        operators = logging_operators(Path(job.profile_dir), source, own, job.device_type)
        with contextlib.nullcontext() if collector.cache_policy else operators:
            host_timer.call(function)
        getattr(torch, job.device_type).synchronize()
        reply.is_ours = True

    def call_afresh() -> None:
        collector.prepare_cache()
        call()

    reply.is_ours = True
    reply.calls = collector.record(call_afresh, Path(job.profile_dir), plan)
    if collector.cache_policy and job.collector not in _NEVER_OFF:
        reply.host_us = host_timer.median_us(call)
