"""The emulator's torch_npu: an `npu` device in host memory.

It is on the path only in processes that the orchestrator starts for the emulator target.
"""

import ctypes
from pathlib import Path


def _autoload() -> None:
    """An entry point that torch calls as it is imported, even from here. Being imported is all it takes."""


import torch  # noqa: E402
from torch.utils import backend_registration  # noqa: E402

from . import npu, utils  # noqa: E402
from ._formats import Format, get_npu_format, npu_format_cast, npu_format_cast_  # noqa: E402
from ._gaps import missing_attribute, watch_for_gaps  # noqa: E402

__all__ = ["Format", "get_npu_format", "npu", "npu_format_cast", "npu_format_cast_", "utils"]
__version__ = f"{torch.__version__.partition('+')[0]}+emulator"

# Python extensions often leave this to torch_npu, instead of linking it.
ctypes.CDLL(str(Path(torch.__file__).parent / "lib" / "libtorch_python.so"), mode=ctypes.RTLD_GLOBAL)

backend_registration.rename_privateuse1_backend("npu")
torch._register_device_module("npu", npu)
backend_registration.generate_methods_for_privateuse1_backend()
watch_for_gaps()


def __getattr__(name: str) -> object:
    is_real = name.startswith(("npu_", "_npu_")) or name in ("profiler", "contrib", "optim")
    raise missing_attribute("torch_npu", name, is_real)
