"""The emulator's torch_npu: an `npu` device in host memory.

It is on the path only in processes that the orchestrator starts for the emulator target.
"""

import ctypes
from pathlib import Path

import torch
from torch.utils import backend_registration

from . import npu
from ._gaps import log_uncaught_gaps, missing_attribute

__version__ = f"{torch.__version__.partition('+')[0]}+emulator"

# Operator libraries often link neither libtorch nor libtorch_python, and expect torch_npu to bring them in.
for _library in (
    Path(__file__).parent / "lib" / "libtorch_npu.so",
    Path(torch.__file__).parent / "lib" / "libtorch_python.so",
):
    ctypes.CDLL(str(_library), mode=ctypes.RTLD_GLOBAL)

backend_registration.rename_privateuse1_backend("npu")
torch._register_device_module("npu", npu)
backend_registration.generate_methods_for_privateuse1_backend()
log_uncaught_gaps()


def _autoload() -> None:
    """The entry point that an installed torch-npu gives to torch; importing this module has done the work."""


def __getattr__(name: str) -> object:
    is_real = name.startswith(("npu_", "_npu_")) or name in (
        "profiler",
        "contrib",
        "utils",
        "optim",
    )
    raise missing_attribute("torch_npu", name, is_real)
