"""The emulator's torch_npu: an `npu` device in host memory.

It is on the path only in processes that the orchestrator starts for the emulator target.
"""

import ctypes
from pathlib import Path


def _autoload() -> None:
    """An entry point that torch calls as it is imported, even from here. Being imported is all it takes."""


import torch  # noqa: E402
from torch.utils import backend_registration  # noqa: E402

from . import npu  # noqa: E402
from ._gaps import log_uncaught_gaps, missing_attribute  # noqa: E402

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


def __getattr__(name: str) -> object:
    is_real = name.startswith(("npu_", "_npu_")) or name in ("profiler", "contrib", "utils", "optim")
    raise missing_attribute("torch_npu", name, is_real)
