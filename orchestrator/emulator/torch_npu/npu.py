"""`torch.npu` on the emulator: one device and one stream."""

import contextlib
import ctypes
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch

from ._gaps import missing_attribute

_Device = torch.device | str | int | None


@dataclass(frozen=True)
class DeviceProperties:
    name: str
    cube_core_num: int
    vector_core_num: int
    total_memory: int


@cache
def _acl() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).parent / "lib" / "libtorch_npu.so"))
    library.aclrtGetSocName.restype = library.aclGetRecentErrMsg.restype = ctypes.c_char_p
    return library


def _device_info(attribute: int) -> int:
    value = ctypes.c_int64()
    _acl().aclrtGetDeviceInfo(0, attribute, ctypes.byref(value))
    return value.value


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return True


def is_bf16_supported() -> bool:
    return True


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


def set_device(device: _Device) -> None:
    index = device if device is None or isinstance(device, int) else torch.device(device).index
    if index:
        raise RuntimeError(f"The emulator has one device, npu:0, not {device}.")


def device(device: _Device) -> contextlib.AbstractContextManager[None]:
    set_device(device)
    return contextlib.nullcontext()


def get_device_name(device: _Device = None) -> str:
    return str(_acl().aclrtGetSocName().decode())


def get_device_properties(device: _Device = None) -> DeviceProperties:
    cube_cores, vector_cores = 102, 201
    host_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    return DeviceProperties(
        get_device_name(), _device_info(cube_cores), _device_info(vector_cores), host_memory
    )


def synchronize(device: _Device = None) -> None:
    if _acl().aclrtSynchronizeDevice():
        fault = _acl().aclGetRecentErrMsg().decode(errors="replace")
        raise RuntimeError(f"A kernel faulted on the emulated NPU: {fault}")


def empty_cache() -> None:
    """Freed memory is never cached here."""


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.bfloat16]


# Random operators run on the CPU, so the device's generator is the CPU's.


def manual_seed(seed: int) -> None:
    torch.default_generator.manual_seed(seed)


manual_seed_all = manual_seed


def get_rng_state(device: _Device = None) -> torch.Tensor:
    return torch.get_rng_state()


def set_rng_state(state: torch.Tensor, device: _Device = None) -> None:
    torch.set_rng_state(state)


def _is_in_bad_fork() -> bool:
    return False


def __getattr__(name: str) -> object:
    # The real module mirrors torch.cuda.
    raise missing_attribute("torch.npu", name, name in ("config", "NPUGraph") or hasattr(torch.cuda, name))
