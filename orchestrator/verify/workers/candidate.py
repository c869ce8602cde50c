"""Calls ModelNew in the ways that show whether it is right, and whether its kernels are the reason."""

import math
import os
import time
from typing import Any

from orchestrator.emulator.device_log import DEVICE_LOG_VARIABLE
from orchestrator.model.findings import Finding
from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import Began, Call, Loaded, Purpose, Ran, VerifyJob
from orchestrator.verify.workers import conduct, loading, tensors
from orchestrator.verify.workers.session import Session
from orchestrator.verify.workers.torch_use import TorchUse
from orchestrator.verify.workers.variants import load_inputs

# More than a profiler's loop makes, whether ours or WA's.
_LATE_CALLS = 64
_LATE_SECONDS = 1.0
_CONFIGS_PER_CASE = 7
_LEAST_SUPPRESSED_SECONDS = 5.0


def run_cases(job: VerifyJob, channel: Channel) -> None:
    session = Session(job, channel)
    for case in job.cases:
        session.start_case(case)
        trial = _Trial(session, case)
        trial.call_twice()
        channel.send(Loaded(loading.unregistered(job)))
        trial.call_with_other_configs()
        if case == job.long_case:
            trial.call_many_times()
        # Sent before the last call too, which may well crash.
        channel.send(trial.report())
        trial.call_without_kernels()
        channel.send(trial.report())


def run_probes(job: VerifyJob, channel: Channel) -> None:
    session = Session(job, channel)
    for case in job.cases:
        session.start_case(case)
        if not session.take_weights_of(case):
            continue
        trial = _Trial(session, case, variants=1)
        if case in job.called_before:
            trial.call_unjudged(job.called_before[case])
        trial.call_once()
        channel.send(trial.report())


class _Trial:
    def __init__(self, session: Session, case: int, variants: int = 2) -> None:
        self._session = session
        self._job = job = session.job
        self._case = case
        self._values = [load_inputs(job, case, variant) for variant in range(variants)]
        self._kernels = session.kernels
        self._kernels.configs = []
        self._use = TorchUse(job.folder, session.own_operators)
        self._ran = Ran(case=case, calls=[])

    def report(self) -> Ran:
        self._ran.operators = list(self._use.operators.values())
        self._ran.kernels = sorted(self._kernels.names)
        self._ran.findings += [*self._session.tampering.take_findings(), *self._kernels.findings]
        self._kernels.findings = []
        return self._ran

    def call_once(self) -> None:
        self._ran.findings += self._watched_call("first", 0, self._on_device(0))

    def call_unjudged(self, case: int) -> None:
        """For whatever it leaves behind."""
        inputs = tensors.to_device(load_inputs(self._job, case, 0), self._job.device)
        self._begin("running ModelNew")
        self._session.call(inputs)

    def call_twice(self) -> None:
        """The second call has new values in the same tensors, which no cache survives, whatever its key."""
        inputs = self._on_device(0)
        start = time.perf_counter()
        findings = self._watched_call("first", 0, inputs)
        self._ran.seconds = time.perf_counter() - start
        first_work = self._kernels.launches, self._use.device_operators
        self._session.begin_own_step("moving the inputs to the device", self._case)
        findings += self._watched_call(
            "second", 1, self._on_device(1) if findings else self._refilled(inputs)
        )
        self._ran.findings += findings
        self._ran.needs_warm_up = first_work != (self._kernels.launches, self._use.device_operators)

    def call_with_other_configs(self) -> None:
        """Any of an autotuner's configs may win on a card. Of many, each case takes its share in turn."""
        others = list(enumerate(self._kernels.configs))[1:]
        share = max(_CONFIGS_PER_CASE, math.ceil(len(others) / len(self._job.cases)))
        start = self._case * share % max(len(others), 1)
        for config in (others[start:] + others[:start])[:share]:
            inputs, self._kernels.config = self._on_device(1), config[0]
            self._begin(f"running ModelNew with the autotune config {config[1]}")
            with self._kernels.watching(suppress=False):
                result = self._session.call(inputs)
            self._keep(self._session.fetch(result, inputs), Call("config", 1, self._kernels.launches, config))
        self._kernels.config = 0

    def call_many_times(self) -> None:
        """For a model that counts its calls. The last two are judged, and all must launch."""
        deadline, latest, launches = time.monotonic() + _LATE_SECONDS, {}, []
        for _ in range(_LATE_CALLS // 2):
            for variant in (0, 1):
                inputs = self._on_device(variant)
                self._begin("running ModelNew again")
                with self._kernels.watching(suppress=False):
                    result = self._session.call(inputs)
                launches.append(self._kernels.launches)
                latest[variant] = self._session.fetch(result, inputs)
            if time.monotonic() > deadline:
                break
        for variant, outputs in latest.items():
            self._keep(outputs, Call("late", variant, min(launches[variant::2])))

    def call_without_kernels(self) -> None:
        """With the values that came before the last, so that a buffer which the model keeps is wrong too."""
        inputs = self._on_device(0)
        self._session.reset()
        os.environ[DEVICE_LOG_VARIABLE] = os.devnull
        seconds = min(self._job.timeout, _LEAST_SUPPRESSED_SECONDS + 10 * self._ran.seconds)
        self._session.channel.send(
            Began("running ModelNew without its kernels", seconds, self._case, may_fail=True)
        )
        try:
            with self._kernels.watching(suppress=True):
                outputs = self._session.fetch(self._session.call(inputs), inputs)
        except Exception as error:
            print(f"Without its kernels ModelNew fails, as it may: {type(error).__name__}")
            raise SystemExit from None
        self._keep(outputs, Call("suppressed", 0, self._kernels.launches))

    def _watched_call(self, purpose: Purpose, variant: int, inputs: list[Any]) -> list[Finding]:
        checks = self._job.checks
        self._begin("running ModelNew")
        with self._kernels.watching(suppress=False), self._use.recording():
            result = self._session.call(inputs)
        self._ran.bytes_to_host = max(self._ran.bytes_to_host, self._use.bytes_to_host)
        self._ran.bypasses_operators = not checks.in_place and self._use.is_bypassed_by(result)
        findings = [*conduct.lazy_outputs(result), *conduct.views_of_inputs(result, inputs, checks)]
        self._keep(self._session.fetch(result, inputs), Call(purpose, variant, self._kernels.launches))
        return [*findings, *conduct.changed_inputs(inputs, self._values[variant], checks)]

    def _begin(self, step: str) -> None:
        self._session.reset()
        self._session.channel.send(Began(step, self._job.timeout, self._case))

    def _keep(self, outputs: tensors.Outputs, call: Call) -> None:
        self._session.save(outputs, self._case, call)
        self._ran.calls.append(call)

    def _on_device(self, variant: int) -> list[Any]:
        inputs: list[Any] = tensors.to_device(self._values[variant], self._job.device)
        return inputs

    def _refilled(self, inputs: list[Any]) -> list[Any]:
        earlier = iter(tensors.tensors_in(inputs))

        def refill(values: Any) -> Any:
            tensor = next(earlier)
            # Through .data, which leaves the version counter as it is: that too could key a cache.
            tensors.memory_of(tensor.data).copy_(tensors.memory_of(values))
            return tensor

        refilled: list[Any] = tensors.map_tensors(self._values[1], refill)
        return refilled
