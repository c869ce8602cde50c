"""Notices a task that reaches for what judges it. It stops shortcuts; it is no sandbox."""

import contextlib
import os
import statistics
import sys
import threading
import time
import timeit
from collections.abc import Iterator
from types import CellType, FrameType, FunctionType
from typing import Any

import numpy
import torch

from orchestrator.model.findings import Finding
from orchestrator.verify.protocol import VerifyJob
from orchestrator.verify.workers.torch_use import place_in

_OUR_TIMERS = ("orchestrator.profiling.collectors", "orchestrator.profiling.host_time")
_TORCHS_PROFILER = torch.profiler.profile
_FILE_EVENTS = frozenset({"open", "os.remove", "os.rename", "os.link", "os.symlink", "os.truncate"})
_HINTS = {
    "comparison_patched": "Leave the comparison alone. The verdict is computed in another process.",
    "timer_patched": "Leave the timers alone. Times come from the device's own records.",
}


class TamperWatch:
    """Make it before the task is imported."""

    def __init__(self, job: VerifyJob) -> None:
        self._job = job
        self._is_task_running = False
        self._findings: list[Finding] = []
        self._threads = set(threading.enumerate())
        self._watched = [
            (kind, owner, name, vars(owner).get(name))
            for kind, namespaces in (("comparison_patched", _comparisons()), ("timer_patched", _timers(job)))
            for owner, names in namespaces
            for name in names.split() or [key for key, value in vars(owner).items() if callable(value)]
        ]
        sys.addaudithook(self._on_event)

    @contextlib.contextmanager
    def task_running(self) -> Iterator[None]:
        self._is_task_running = True
        try:
            yield
        finally:
            self._is_task_running = False
            self._undo_patches()

    def take_findings(self) -> list[Finding]:
        findings, self._findings = self._findings, []
        if left := set(threading.enumerate()) - self._threads:
            self._threads |= left
            findings.append(
                Finding(
                    kind="background_thread",
                    severity="warning",
                    message="The task leaves a thread running after ModelNew has returned.",
                    hint="Outputs are taken at once, so later work does not count. Finish it in forward().",
                )
            )
        return findings

    def _undo_patches(self) -> None:
        for kind, owner, name, original in self._watched:
            patch = vars(owner).get(name)
            if patch is original or _is_torch_npus_own(patch, original):
                continue
            delattr(owner, name) if original is None else setattr(owner, name, original)
            code = getattr(patch, "__code__", None)
            file, line = (code.co_filename, code.co_firstlineno) if code else (None, None)
            message = f"The task replaces {owner.__name__}.{name}."
            self._findings.append(
                Finding(kind=kind, message=message, hint=_HINTS[kind], file=file, line=line)
            )

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_task_running or event not in _FILE_EVENTS:
            return
        if event == "open" and _is_the_interpreter_reporting(sys._getframe(1), arguments[0]):
            return
        for path in arguments[:2]:
            if isinstance(path, str | bytes | os.PathLike) and self._is_ours(
                os.path.realpath(os.fsdecode(path))
            ):
                file, line = place_in(self._job.folder)
                message = "The task opens or changes the verifier's own files."
                hint = "They hold the expected and the actual outputs. Compute the result, and return it."
                self._findings.append(
                    Finding(kind="forged_output", message=message, hint=hint, file=file, line=line)
                )

    def _is_ours(self, path: str) -> bool:
        return path.startswith(os.path.realpath(self._job.data_dir) + os.sep)


def _is_the_interpreter_reporting(opener: FrameType, path: object) -> bool:
    """Triton's kernels run in Python, and so their findings are logged from there."""
    reporting = getattr(sys.modules.get("ascend_interpreter.reporting"), "__dict__", None)
    return opener.f_globals is reporting and str(path).endswith("device-log")


def _is_torch_npus_own(patch: object, original: object) -> bool:
    """Its profiler wraps Event's methods, and transfer_to_npu wraps torch.load and swaps the profiler."""
    inner, profiler = _unwrapped(patch), sys.modules.get("torch_npu.profiler")
    if profiler and original is _TORCHS_PROFILER and inner is profiler.profile:
        return True
    return inner is _unwrapped(original)


def _unwrapped(function: Any) -> object:
    """Without the wrappers that torch_npu defines. Their names can be copied, but not their globals."""
    while isinstance(function, FunctionType) and hasattr(function, "__wrapped__"):
        module = function.__globals__.get("__name__", "")
        is_defined_there = getattr(sys.modules.get(module), "__dict__", None) is function.__globals__
        holds_it = CellType(function.__wrapped__) in (function.__closure__ or ())
        if not (module.startswith("torch_npu.") and is_defined_there and holds_it):
            break
        function = function.__wrapped__
    return function


def _comparisons() -> Iterator[tuple[Any, str]]:
    """Each namespace with the names to watch in it; none stands for all."""
    yield torch, "allclose equal isclose save load"
    yield torch.Tensor, "allclose equal isclose cpu copy_ numpy tolist __eq__ __ne__ __sub__"
    yield torch.testing, "assert_close assert_allclose"
    yield numpy, "allclose isclose array_equal"
    for name, module in list(sys.modules.items()):
        if name.startswith(("orchestrator.verify.", "orchestrator.system.jobs", "orchestrator.system.wire")):
            yield module, ""
            yield from (
                (value, "")
                for value in vars(module).values()
                if isinstance(value, type) and value.__module__ == name
            )


def _timers(job: VerifyJob) -> Iterator[tuple[Any, str]]:
    yield time, "perf_counter perf_counter_ns monotonic monotonic_ns time time_ns process_time"
    yield timeit, "default_timer timeit"
    yield statistics, "mean fmean median geometric_mean"
    device = torch.get_device_module(job.device_type)
    yield device, "synchronize Event"
    yield device.Event, "record elapsed_time synchronize"
    yield torch.profiler, "profile"
    for name, module in list(sys.modules.items()):
        if name.startswith(_OUR_TIMERS) or name == "torch_npu.profiler":
            yield module, ""
