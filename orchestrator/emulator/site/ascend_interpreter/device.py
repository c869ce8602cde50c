"""The emulated chip, as Triton's driver describes it."""

import importlib
import os
from types import SimpleNamespace
from typing import Any, NamedTuple

import triton
from triton.backends.compiler import GPUTarget


class Chip(NamedTuple):
    soc: str
    npu_arch: str
    cube_cores: int
    vector_cores: int
    ub_bytes: int


def chip() -> Chip:
    soc, npu_arch, _, cube_cores, vector_cores, ub_bytes, *_ = os.environ["ASCEND_EMULATOR_CHIP"].split()
    return Chip(soc, npu_arch, int(cube_cores), int(vector_cores), int(ub_bytes))


def install() -> None:
    triton.runtime.driver.set_active(_Driver())


def _properties(device: object = None) -> dict[str, int]:
    return {"max_shared_mem": 1, "num_aicore": chip().cube_cores, "num_vectorcore": chip().vector_cores}


class _Driver:
    utils = SimpleNamespace(
        get_device_properties=_properties,
        get_arch=lambda: chip().soc,
        get_aicore_num=lambda: chip().cube_cores,
        get_aivector_core_num=lambda: chip().vector_cores,
    )

    def get_current_target(self) -> Any:
        return GPUTarget("npu", chip().soc, 0)

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_device_interface(self) -> Any:
        return importlib.import_module("torch_npu").npu

    def get_active_torch_device(self) -> Any:
        return self.get_device_interface().current_stream().device
