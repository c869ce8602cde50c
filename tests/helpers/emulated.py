"""Compiles AscendC sources with the emulator's driver, and runs their kernels in this process.

A kernel must be `extern "C"`. A tensor argument arrives as GM_ADDR, an int as int64_t and a float as float.
A source whose first line is a comment that ends with `flags: ...` is compiled with those too.
"""

import ctypes
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

import torch

from orchestrator.emulator.device_log import DEVICE_LOG_VARIABLE, READING_OUTPUTS_VARIABLE, read_device_log
from orchestrator.model.chips import find_chip
from orchestrator.system.cache import cache_dir, digest
from orchestrator.targets.emulator import EmulatorTarget

ARCHS = ("dav-2201", "dav-3510")
RUNTIME_VARIABLE = "EMULATOR_TEST_RUNTIME"
"""Names another build of the runtime to use, such as one with sanitizers."""

_TO_DEVICE, _TO_HOST = 1, 2


@dataclass
class Fresh:
    """An argument that is allocated but not written. Every byte of it must be defined afterwards."""

    shape: int | tuple[int, ...]
    dtype: torch.dtype = torch.float32


@dataclass
class Outcome:
    tensors: list[torch.Tensor]
    """Every tensor argument, after the launch."""
    findings: list
    launch: dict | None
    notes: list[str]

    @property
    def kinds(self):
        return [finding.kind for finding in self.findings]


@cache
def _environment():
    return EmulatorTarget().environment(print)


@cache
def _runtime():
    path = os.environ.get(RUNTIME_VARIABLE) or _environment().toolchain_root / "lib64/libascend_emulator.so"
    return ctypes.CDLL(str(path))


@cache
def _library(source, arch):
    """`source` is a file, or the text of one. Libraries are kept in the cache."""
    is_file = isinstance(source, Path)
    texts = (
        [path.read_text() for path in (source, *sorted(source.parent.glob("*.h")))] if is_file else [source]
    )
    library = (
        cache_dir("test-kernels") / f"{digest(_environment().fingerprint, arch, str(source), *texts)}.so"
    )
    if not library.exists():
        with tempfile.TemporaryDirectory(dir=library.parent) as work:
            file = source if is_file else Path(work, "kernel.asc")
            if not is_file:
                file.write_text(source)
            flags = [f"--npu-arch={arch}", "-shared", "-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter"]
            # Tests pass numbers that are too large on purpose.
            flags.append("-Wno-c++11-narrowing")
            if own := re.match(r"// (?:.* )?flags: (.*)", texts[0]):
                flags += own[1].split()
            driver = _environment().toolchain_root / "bin/bisheng"
            done = subprocess.run(
                [driver, *flags, file, "-o", Path(work, "kernel.so")],
                env={name: value for name, value in os.environ.items() if name != "LD_PRELOAD"},
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, done.stderr
            Path(work, "kernel.so").rename(library)
    _runtime()
    return ctypes.CDLL(str(library))


def run_kernel(source, name, *arguments, arch="dav-2201", blocks=1):
    chip = find_chip(arch)
    kernel = getattr(_library(source, chip.npu_arch), name)
    with tempfile.TemporaryDirectory() as logs:
        variables = {
            **EmulatorTarget().chip_variables(chip),
            DEVICE_LOG_VARIABLE: f"{logs}/findings",
            "ASCEND_EMULATOR_LAUNCH_LOG": f"{logs}/launch",
            READING_OUTPUTS_VARIABLE: "1",
        }
        with mock.patch.dict(os.environ, variables):
            buffers = [
                _Buffer(item) if isinstance(item, torch.Tensor | Fresh) else item for item in arguments
            ]
            kernel(ctypes.c_uint32(blocks), None, None, *map(_as_c, buffers))
            faulted = _runtime().aclrtSynchronizeDevice()
            tensors = [item.release(read=not faulted) for item in buffers if isinstance(item, _Buffer)]
        launch = Path(logs, "launch")
        log = read_device_log(Path(logs, "findings"))
        return Outcome(
            tensors,
            log.findings,
            json.loads(launch.read_text().splitlines()[-1]) if launch.exists() else None,
            log.notes,
        )


def _as_c(value):
    if isinstance(value, _Buffer):
        return value.address
    return ctypes.c_float(value) if isinstance(value, float) else ctypes.c_int64(value)


class _Buffer:
    def __init__(self, value):
        is_fresh = isinstance(value, Fresh)
        self.host = torch.zeros(value.shape, dtype=value.dtype) if is_fresh else value.contiguous().clone()
        self.address = ctypes.c_void_p()
        _runtime().aclrtMalloc(ctypes.byref(self.address), ctypes.c_size_t(self.host.nbytes), 0)
        if not is_fresh:
            self._copy(self.address, ctypes.c_void_p(self.host.data_ptr()), _TO_DEVICE)

    def release(self, read):
        if read:
            self._copy(ctypes.c_void_p(self.host.data_ptr()), self.address, _TO_HOST)
        _runtime().aclrtFree(self.address)
        return self.host

    def _copy(self, destination, source, direction):
        size = ctypes.c_size_t(self.host.nbytes)
        assert _runtime().aclrtMemcpy(destination, size, source, size, direction) == 0
