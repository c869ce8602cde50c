"""`torch.npu` on the emulator: one device."""

import contextlib
import ctypes
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import torch

from . import streams
from ._gaps import missing_attribute

_Device = torch.device | str | int | None

Event, Stream, stream, set_stream = streams.Event, streams.Stream, streams.stream, streams.set_stream
current_stream, default_stream = streams.current_stream, streams.default_stream
# These choose among the vendor's kernels for ATen's operators, which run on the CPU here.
config = SimpleNamespace(allow_internal_format=False)
matmul, conv = SimpleNamespace(allow_hf32=False), SimpleNamespace(allow_hf32=False)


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


def init() -> None:
    """Importing torch_npu has done it."""


def set_compile_mode(jit_compile: bool = False) -> None:
    """ATen's operators run on the CPU, so nothing is compiled either way."""


def set_option(option: dict[str, object]) -> None:
    """The options are those of the vendor's operator compiler."""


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
    return DeviceProperties(
        get_device_name(), _device_info(cube_cores), _device_info(vector_cores), mem_get_info()[1]
    )


def mem_get_info(device: _Device = None) -> tuple[int, int]:
    """The host's free and total bytes."""
    free, total, high_bandwidth_memory = ctypes.c_size_t(), ctypes.c_size_t(), 1
    _acl().aclrtGetMemInfo(high_bandwidth_memory, ctypes.byref(free), ctypes.byref(total))
    return free.value, total.value


def synchronize(device: _Device = None) -> None:
    streams.unawaited.clear()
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
    is_own = name in ("NPUGraph", "mstx", "get_device_limit", "set_device_limit", "is_jit_compile_false")
    raise missing_attribute("torch.npu", name, is_own or hasattr(torch.cuda, name))
