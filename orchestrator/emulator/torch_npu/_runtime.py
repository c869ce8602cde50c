"""The emulator's C functions."""

import ctypes
from pathlib import Path

# Operator libraries often link neither libtorch nor libtorch_npu, and expect torch_npu to bring them in.
library = ctypes.CDLL(str(Path(__file__).parent / "lib" / "libtorch_npu.so"), mode=ctypes.RTLD_GLOBAL)
library.aclrtGetSocName.restype = library.aclGetRecentErrMsg.restype = ctypes.c_char_p
library.ascemu_bytes_allocated.restype = library.ascemu_most_bytes_allocated.restype = ctypes.c_size_t
library.ascemu_allows_internal_formats.restype = ctypes.c_bool

_KERNEL_FAULT = 507035


def check(status: int) -> None:
    """Raises ACL's message if a call has failed."""
    if status:
        message = (library.aclGetRecentErrMsg() or b"").decode(errors="replace")
        is_fault = status == _KERNEL_FAULT
        raise RuntimeError(f"A kernel faulted on the emulated NPU: {message}" if is_fault else message)
