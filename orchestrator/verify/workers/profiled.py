"""Calls a model under the target's profiler, and keeps some of its outputs for the judge."""

import contextlib
import random
import traceback
from pathlib import Path
from typing import Any

import torch

from orchestrator.profiling.collectors import COLLECTORS, Collector
from orchestrator.profiling.collectors.plan import Plan
from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import SETUP_SECONDS, Began, Call, Ran, VerifyJob
from orchestrator.verify.workers import tensors
from orchestrator.verify.workers.operator_log import logging_operators
from orchestrator.verify.workers.session import Session
from orchestrator.verify.workers.variants import load_inputs

_CHECKED_AT_RANDOM = 3
_FIRST_FRESH_VARIANT = 2
_TRACED_SLOWDOWN = 2
"""A call that was verified in time must not run out of it for being traced."""


def record_profile(job: VerifyJob, channel: Channel) -> None:
    collector = COLLECTORS[job.collector]
    is_timed = collector.cache_policy is not None
    session = Session(job, channel)
    for case in job.cases:
        session.start_case(case)
        configs = session.kernels.chosen_configs
        configs.clear()
        plan = Plan(budget_seconds=job.timeout) if is_timed else Plan(warmup=int(case in job.warmed_cases))
        folder = Path(job.profile_dir, str(case))
        calls = _Calls(session, case, collector, folder)
        # A device's profiler needs time beyond the calls, to export what it recorded.
        seconds = job.timeout + SETUP_SECONDS if is_timed else job.timeout * (_TRACED_SLOWDOWN + plan.warmup)
        channel.send(Began(f"running {session.name}", seconds, case))
        try:
            folder.mkdir(parents=True)
            recorded = collector.record(calls.make_one, folder, plan)
        except Exception as error:
            frames = traceback.walk_tb(error.__traceback__)
            if not any(frame.f_code is _Calls.make_one.__code__ for frame, _ in frames):
                session.begin_own_step("recording the profile", case)
            raise
        host_us = session.host_timer.median_us(calls.repeat_last) if is_timed else None
        kept = calls.kept()
        for call, outputs in kept.items():
            session.save(outputs, case, call)
        findings = session.tampering.take_findings()
        channel.send(
            Ran(
                case=case,
                calls=list(kept),
                recorded_calls=recorded,
                host_us=host_us,
                autotune_configs=configs,
                findings=findings,
            )
        )


class _Calls:
    """Timed calls each get new values. Those and the outputs move by plain copies, which are no kernels."""

    def __init__(self, session: Session, case: int, collector: Collector, folder: Path) -> None:
        self._session = session
        self._case = case
        self._collector = collector
        self._folder = folder
        self._first_variant = _FIRST_FRESH_VARIANT if collector.cache_policy else 0
        self._made = 0
        self._chance = random.SystemRandom()
        self._sample: dict[int, tuple[Call, tensors.Outputs]] = {}
        self._inputs: list[Any] = []

    def make_one(self) -> None:
        job, call = self._session.job, Call("profiled", self._first_variant + self._made)
        # The last inputs are still alive here, so these get other addresses.
        self._inputs = tensors.to_device(load_inputs(job, self._case, call.variant), job.device)
        self._session.reset()
        self._collector.prepare_cache()
        operators = logging_operators(self._folder, job.folder, self._session.own_operators, job.device)
        with contextlib.nullcontext() if self._collector.cache_policy else operators:
            result = self._session.call(self._inputs)
        self._made += 1
        if job.class_name != "ModelNew":
            return
        # Every call's outputs are fetched, so that a model cannot tell which are judged.
        self._sample[-1] = call, tensors.outputs_of(result, self._inputs, job.checks.in_place, _by_plain_copy)
        slot = self._made - 1 if self._made <= _CHECKED_AT_RANDOM else self._chance.randrange(self._made)
        if slot < _CHECKED_AT_RANDOM:
            self._sample[slot] = self._sample[-1]

    def repeat_last(self) -> None:
        """Neither recorded nor judged."""
        job = self._session.job
        if job.checks.in_place:
            self._inputs = tensors.to_device(load_inputs(job, self._case, self._first_variant), job.device)
        self._session.reset()
        self._session.call(self._inputs)

    def kept(self) -> dict[Call, tensors.Outputs]:
        """The last call, and an even sample of all."""
        return dict(self._sample.values())


def _by_plain_copy(tensor: torch.Tensor) -> torch.Tensor:
    return tensors.keeping_layout(tensor, torch.Tensor.cpu)
