"""The memory that the tensor arguments of the running launch span."""

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy
import triton.language as tl

from .specialisations import element_type
from .values import Array, Handle


@dataclass(eq=False)
class Region:
    name: str
    start: int
    size: int
    element: Any
    row_stride: int | None
    is_read: bool = False
    is_written: bool = False

    @staticmethod
    def of(name: str, tensor: Any) -> "Region":
        base = getattr(tensor, "base", tensor)  # triton.reinterpret wraps a tensor.
        if base.device.type != "npu":
            raise ValueError(
                f"The argument {name} is on the {base.device.type}, where a kernel cannot reach it."
            )
        last = sum((size - 1) * stride for size, stride in zip(base.shape, base.stride(), strict=True))
        size = (last + 1) * base.element_size() if base.numel() else 0
        row_stride = base.stride(-2) if base.dim() > 1 else None
        return Region(name, base.data_ptr(), size, tl.dtype(element_type(tensor)), row_stride)

    @property
    def end(self) -> int:
        return self.start + self.size

    def overlaps(self, other: "Region") -> bool:
        return self.start < other.end and other.start < self.end


regions: list[Region] = []


def pointer_to(name: str, tensor: Any) -> Any:
    regions.append(region := Region.of(name, tensor))
    handle = Handle(numpy.array([region.start], numpy.uint64), tl.pointer_type(region.element))
    handle.region = region
    return tl.tensor(handle, handle.dtype)


def region_around(first: int, end: int) -> Region | None:
    return next((each for each in regions if each.start <= first and end <= each.end), None)


def view_of(start: int, size: int, dtype: Any) -> Array:
    """The memory itself, and no copy."""
    count = size // numpy.dtype(dtype).itemsize
    return numpy.frombuffer(memoryview((ctypes.c_char * size).from_address(start)), dtype, count)
