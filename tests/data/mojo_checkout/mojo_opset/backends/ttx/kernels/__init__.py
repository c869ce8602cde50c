import os

import torch

from . import npu as ttx_backend_module

_get_kernel_impl = getattr

old_impl = _get_kernel_impl(ttx_backend_module, "old_impl")

if os.getenv("MOJO_RUN_MODE") == "COMPILE":
    old = torch.library.custom_op("ttx::old", old_impl, mutates_args=())
else:
    old = old_impl
