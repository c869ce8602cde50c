"""Checks every access against the tensor that its pointer came from."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy
import triton.language as tl

from .reporting import fault
from .values import Array, Handle, builder

_POINTER_OPERATIONS = ("addptr", "splat", "broadcast", "expand_dims", "reshape", "trans", "bitcast")


@dataclass(eq=False)
class Region:
    """What a tensor argument spans."""

    name: str
    start: int
    size: int
    is_read: bool = False
    is_written: bool = False


@dataclass
class Accesses:
    """Those of the running launch."""

    regions: list[Region] = field(default_factory=list)
    program: int = 0
    listener: Callable[[Array, int, bool], None] | None = None


accesses = Accesses()


def install() -> None:
    for name in (f"create_{operation}" for operation in _POINTER_OPERATIONS):
        setattr(builder, name, _keeping_the_region(getattr(builder, name)))
    load, store = builder.create_masked_load, builder.create_masked_store
    update, swap = builder.create_atomic_rmw, builder.create_atomic_cas

    def checked_load(pointers: Any, mask: Any, *more: Any, **keywords: Any) -> Any:
        check_access("tl.load", pointers, mask)
        return load(pointers, mask, *more, **keywords)

    def checked_store(pointers: Any, value: Any, mask: Any, *more: Any) -> Any:
        check_access("tl.store", pointers, mask)
        return store(pointers, value, mask, *more)

    def checked_update(operation: Any, pointers: Any, value: Any, mask: Any, *more: Any) -> Any:
        check_access("An atomic", pointers, mask)
        return update(operation, pointers, value, mask, *more)

    def checked_swap(pointers: Any, *more: Any) -> Any:
        check_access("An atomic", pointers, None)
        return swap(pointers, *more)

    builder.create_masked_load, builder.create_masked_store = checked_load, checked_store
    builder.create_atomic_rmw, builder.create_atomic_cas = checked_update, checked_swap


def pointer_to(name: str, tensor: Any, element: Any) -> Any:
    base = getattr(tensor, "base", tensor)  # triton.reinterpret wraps a tensor.
    if base.device.type != "npu":
        raise ValueError(f"The argument {name} is on the {base.device.type}, where a kernel cannot reach it.")
    last = sum((size - 1) * stride for size, stride in zip(base.shape, base.stride(), strict=True))
    region = Region(name, base.data_ptr(), (last + 1) * base.element_size() if base.numel() else 0)
    accesses.regions.append(region)
    handle = Handle(numpy.array([region.start], numpy.uint64), tl.pointer_type(element))
    handle.region = region
    return tl.tensor(handle, handle.dtype)


def note_writes() -> None:
    """Otherwise the runtime, which tracks AscendC's writes, would take every output for unwritten."""
    for region in accesses.regions:
        if region.is_written:
            _runtime().ascemu_note_written(ctypes.c_uint64(region.start), ctypes.c_uint64(region.size))


def _keeping_the_region(operation: Callable[..., Any]) -> Callable[..., Any]:
    def keeping(*operands: Any) -> Any:
        result = operation(*operands)
        for operand in operands[:2]:
            if isinstance(operand, Handle) and "region" in vars(operand):
                result.region = operand.region
        return result

    return keeping


def check_access(access: str, pointers: Any, mask: Any) -> None:
    addresses = numpy.asarray(pointers.data)
    is_masked = mask is not None and not mask.data.all()
    if is_masked:
        addresses = addresses[numpy.broadcast_to(mask.data, addresses.shape).astype(bool)]
    if not addresses.size:
        return
    width = max(1, pointers.get_element_ty().primitive_bitwidth // 8)
    signed = addresses.view(numpy.int64)
    first, end = int(signed.min()), int(signed.max()) + width
    region = vars(pointers).get("region") or region_around(first, end)
    if region is None:
        _check_allocations(access, addresses, width)
    elif first < region.start or end > region.start + region.size:
        low, high = ((address - region.start) // width for address in (first, end - width))
        message = (
            f"{access} reaches elements {low:,} to {high:,} of {region.name}, "
            f"which has {region.size // width:,}."
        )
        hint = (
            "Check the offsets and the strides, "
            "and mask every access that can pass the end of a row or tensor."
        )
        fault(kind="gm_out_of_bounds", message=message, hint=hint, program=accesses.program)
    else:
        region.is_read |= access != "tl.store"
        region.is_written |= access != "tl.load"
    if accesses.listener:
        accesses.listener(addresses, width, access != "tl.load")


def region_around(first: int, end: int) -> Region | None:
    return next(
        (each for each in accesses.regions if each.start <= first and end <= each.start + each.size), None
    )


def _check_allocations(access: str, addresses: Array, width: int) -> None:
    """For a pointer that was loaded or computed, and so may lead to any tensor."""
    left = numpy.unique(addresses)
    while left.size:
        start = ctypes.c_uint64(int(left[0]))
        room = _runtime().ascemu_bytes_from(start)
        if room < width:
            message = f"{access} reaches the address {start.value:#x}, which is in no tensor."
            fault(
                kind="gm_out_of_bounds",
                message=message,
                hint="Check the pointer and the mask.",
                program=accesses.program,
            )
        if access != "tl.load":
            _runtime().ascemu_note_written(start, ctypes.c_uint64(room))
        left = left[left > start.value + room - width]


@cache
def _runtime() -> ctypes.CDLL:
    runtime = ctypes.CDLL(None)
    runtime.ascemu_bytes_from.restype = ctypes.c_uint64
    return runtime
