"""`torch.npu` on the emulator: one device."""

import contextlib
import ctypes
from dataclasses import dataclass
from types import SimpleNamespace

import torch

from . import _formats, _marks, graphs, streams
from ._gaps import missing_attribute
from ._runtime import check, library

_Device = torch.device | str | int | None

Event, Stream, stream, set_stream = streams.Event, streams.Stream, streams.stream, streams.set_stream
current_stream, default_stream = streams.current_stream, streams.default_stream
NPUGraph, graph, graph_pool_handle = graphs.NPUGraph, graphs.graph, graphs.graph_pool_handle
is_current_stream_capturing = graphs.is_current_stream_capturing
make_graphed_callables = graphs.make_graphed_callables
mstx = _marks.Marks
config = _formats.Config()
# These choose among the vendor's kernels for ATen's operators, which run on the CPU here.
matmul, conv = SimpleNamespace(allow_hf32=False), SimpleNamespace(allow_hf32=False)


@dataclass(frozen=True)
class DeviceProperties:
    name: str
    cube_core_num: int
    vector_core_num: int
    total_memory: int
    L2_cache_size: int


def _device_info(attribute: int) -> int:
    value = ctypes.c_int64()
    library.aclrtGetDeviceInfo(0, attribute, ctypes.byref(value))
    return value.value


def is_available() -> bool:
    return True


def init() -> None:
    """Importing torch_npu has done it."""


def set_compile_mode(jit_compile: bool = False) -> None:
    """ATen's operators run on the CPU, so nothing is compiled either way."""


def set_option(option: dict[str, object]) -> None:
    """The options are those of the vendor's operator compiler, but for one."""
    if "ALLOW_INTERNAL_FORMAT" in option:
        config.allow_internal_format = option["ALLOW_INTERNAL_FORMAT"] == "enable"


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
    return str(library.aclrtGetSocName().decode())


def get_device_properties(device: _Device = None) -> DeviceProperties:
    cube_cores, vector_cores, l2_bytes = map(_device_info, (102, 201, 302))
    return DeviceProperties(get_device_name(), cube_cores, vector_cores, mem_get_info()[1], l2_bytes)


def get_device_limit(device: _Device) -> dict[str, int]:
    properties = get_device_properties(device)
    return {"cube_core_num": properties.cube_core_num, "vector_core_num": properties.vector_core_num}


def mem_get_info(device: _Device = None) -> tuple[int, int]:
    """The host's free and total bytes."""
    free, total, high_bandwidth_memory = ctypes.c_size_t(), ctypes.c_size_t(), 1
    library.aclrtGetMemInfo(high_bandwidth_memory, ctypes.byref(free), ctypes.byref(total))
    return free.value, total.value


def synchronize(device: _Device = None) -> None:
    streams.unawaited.clear()
    library.ascemu_drain_task_queue()
    check(library.aclrtSynchronizeDevice())
    empty_cache()


def empty_cache() -> None:
    library.ascemu_empty_cache()


def memory_allocated(device: _Device = None) -> int:
    """The bytes of live tensors, without the padding or the workspaces that a card would add."""
    return int(library.ascemu_bytes_allocated())


def max_memory_allocated(device: _Device = None) -> int:
    return int(library.ascemu_most_bytes_allocated())


def reset_peak_memory_stats(device: _Device = None) -> None:
    library.ascemu_reset_most_bytes()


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
    # The real module mirrors torch.cuda, and adds these.
    is_own = name.startswith(("graph_task_", "super_kernel_")) or name.endswith(("_limit", "_dump"))
    is_own |= name in ("ExternalEvent", "SyncLaunchStream", "is_jit_compile_false", "set_op_timeout_ms")
    raise missing_attribute("torch.npu", name, is_own or hasattr(torch.cuda, name))
