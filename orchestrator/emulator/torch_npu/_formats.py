"""The formats in which a tensor's storage may hold it. csrc/formats.h has the rules."""

import enum

import torch

from ._gaps import lacking
from ._runtime import library


class Format(enum.IntEnum):
    UNDEFINED = -1
    NCHW = 0
    NHWC = 1
    ND = 2
    NC1HWC0 = 3
    FRACTAL_Z = 4
    NC1HWC0_C04 = 12
    HWCN = 16
    NDHWC = 27
    FRACTAL_NZ = 29
    NCDHW = 30
    NDC1HWC0 = 32
    FRACTAL_Z_3D = 33
    NC = 35
    NCL = 47


class Config:
    """`torch.npu.config`."""

    @property
    def allow_internal_format(self) -> bool:
        return bool(library.ascemu_allows_internal_formats())

    @allow_internal_format.setter
    def allow_internal_format(self, allows: bool) -> None:
        library.ascemu_allow_internal_formats(bool(allows))


def get_npu_format(tensor: torch.Tensor) -> Format:
    return Format(torch.ops.npu.get_npu_format(tensor))


def npu_format_cast(
    tensor: torch.Tensor,
    acl_format: int | torch.Tensor,
    customize_dtype: object = None,
    input_dtype: object = None,
) -> torch.Tensor:
    if customize_dtype is not None or input_dtype is not None:
        raise lacking("npu_format_cast with customize_dtype or input_dtype")
    number = get_npu_format(acl_format) if isinstance(acl_format, torch.Tensor) else acl_format
    cast: torch.Tensor = torch.ops.npu.npu_format_cast(tensor, int(number))
    return cast


def npu_format_cast_(tensor: torch.Tensor, acl_format: int) -> torch.Tensor:
    torch.ops.npu.npu_format_cast_(tensor, int(acl_format))
    return tensor
