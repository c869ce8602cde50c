"""Checks every access against the tensor that its pointer came from, and hands it to the other rules."""

import contextlib
import ctypes
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from types import FrameType
from typing import Any

import numpy

from . import offsets, races, undefined
from .regions import Region, region_around, regions
from .reporting import fault
from .values import Array, Handle, after, builder

WHILE_LOOP = "_AscendWhile"
"""What a rewritten function calls before each of its `while` loops."""
_POINTER_OPERATIONS = ("addptr", "splat", "broadcast", "expand_dims", "reshape", "trans", "bitcast")


@dataclass
class Accesses:
    listener: Callable[[Array, int, bool], None] | None = None
    are_results_dropped: bool = False


accesses = Accesses()


def install() -> None:
    Handle.region = None
    for operation in _POINTER_OPERATIONS:
        after(f"create_{operation}", _keep_the_region)
    load, store = builder.create_masked_load, builder.create_masked_store
    update, swap = builder.create_atomic_rmw, builder.create_atomic_cas

    def checked_load(pointers: Any, mask: Any, other: Any, *more: Any, **keywords: Any) -> Any:
        reached = _check_access("tl.load", pointers, mask)
        result = load(pointers, mask, other, *more, **keywords)
        offsets.mark(result, "memory")
        undefined.mix(result, mask)
        if pointers.undefined is not None:
            undefined.add(result, pointers.undefined * mask.data)
        if other is not None and other.undefined is not None:
            undefined.add(result, other.undefined * ~mask.data)
        if reached:
            is_volatile = bool(keywords.get("is_volatile", more and more[-1]))
            races.read(reached, result, is_poll=is_volatile and _may_wait())
        return result

    def checked_store(pointers: Any, value: Any, mask: Any, *more: Any) -> None:
        if reached := _check_access("tl.store", pointers, mask, value):
            races.write(reached, lambda: store(pointers, value, mask, *more), "writes")

    builder.create_masked_load, builder.create_masked_store = checked_load, checked_store
    builder.create_atomic_rmw = lambda operation, pointers, value, mask, *more: atomically(
        lambda: update(operation, pointers, value, mask, *more),
        pointers,
        mask,
        value,
        is_sum="ADD" in str(operation),
    )
    builder.create_atomic_cas = lambda pointers, expected, value, *more: atomically(
        lambda: swap(pointers, expected, value, *more), pointers, None, expected, value
    )


def atomically(
    perform: Callable[[], Any], pointers: Any, mask: Any, *values: Any, is_sum: bool = False
) -> Any:
    if reached := _check_access("an atomic", pointers, mask, *values):
        return races.write(reached, perform, "atomically updates", not accesses.are_results_dropped, is_sum)
    return perform()


@contextlib.contextmanager
def dropping_results() -> Iterator[None]:
    accesses.are_results_dropped = True
    try:
        yield
    finally:
        accesses.are_results_dropped = False


def note_writes() -> None:
    """Otherwise the runtime, which tracks AscendC's writes, would take every output for unwritten."""
    for region in regions:
        if region.is_written:
            _runtime().ascemu_note_written(ctypes.c_uint64(region.start), ctypes.c_uint64(region.size))


def bytes_from(address: int) -> int:
    """To the end of its allocation."""
    return int(_runtime().ascemu_bytes_from(ctypes.c_uint64(address)))


def _may_wait() -> bool:
    """Whether the running function, or one of its callers, has a `while` loop."""
    frame: FrameType | None = sys._getframe(1)
    while frame and WHILE_LOOP not in frame.f_code.co_names:
        frame = frame.f_back
    return frame is not None


def _keep_the_region(result: Any, *operands: Any) -> None:
    for operand in operands[:2]:
        if type(operand) is Handle and operand.region:
            result.region = operand.region


def _check_access(access: str, pointers: Any, mask: Any, *values: Any) -> races.Reached | None:
    """None if no lane is active."""
    addresses, lanes = numpy.asarray(pointers.data), None
    if mask is not None and not mask.data.all():
        lanes = numpy.broadcast_to(mask.data, addresses.shape).astype(bool)
        addresses = addresses[lanes]
    _check_undefined_lanes(access, pointers, mask, lanes)
    if not addresses.size:
        return None
    width = max(1, pointers.get_element_ty().primitive_bitwidth // 8)
    signed = addresses.ravel().view(numpy.int64)
    first, end = int(signed.min()), int(signed.max()) + width
    region: Region | None = pointers.region or region_around(first, end)
    if region is None:
        _check_allocations(access, addresses, width)
    else:
        is_outside = first < region.start or end > region.end
        if pointers.index:
            offsets.check(pointers.index, region, width, is_certain=is_outside or lanes is None)
        if is_outside:
            low, high = ((address - region.start) // width for address in (first, end - width))
            message = (
                f"{access} reaches elements {low:,} to {high:,} of {region.name}, "
                f"which has {region.size // width:,}."
            )
            hint = (
                "Check the offsets and the strides, "
                "and mask every access that can pass the end of a row or tensor."
            )
            fault(kind="gm_out_of_bounds", message=message, hint=hint)
        region.is_read |= access != "tl.store"
        region.is_written |= access != "tl.load"
    for value in values:
        undefined.use(value, f"{region.name if region else 'memory'}, through {access}", lanes)
    if accesses.listener:
        accesses.listener(addresses, width, access != "tl.load")
    return races.Reached(signed, first, end, width, region, lanes)


def _check_undefined_lanes(access: str, pointers: Any, mask: Any, lanes: Array | None) -> None:
    if mask is not None and mask.undefined is not None:
        if access != "tl.load":
            undefined.use(mask, f"the mask of {access}")
        lanes = None if lanes is None else lanes | (mask.undefined > 0)
    # A load from a clamped index is harmless, and what it gives is followed.
    use = undefined.use_unless_bounded if access == "tl.load" else undefined.use
    use(pointers, f"the address of {access}", lanes)


def _check_allocations(access: str, addresses: Array, width: int) -> None:
    """For a pointer that was loaded or computed, and so may lead to any tensor."""
    left = numpy.unique(addresses)
    while left.size:
        start = ctypes.c_uint64(int(left[0]))
        room = bytes_from(start.value)
        if room < width:
            message = f"{access} reaches the address {start.value:#x}, which is in no tensor."
            fault(kind="gm_out_of_bounds", message=message, hint="Check the pointer and the mask.")
        if access != "tl.load":
            _runtime().ascemu_note_written(start, ctypes.c_uint64(room))
        left = left[left > start.value + room - width]


@cache
def _runtime() -> ctypes.CDLL:
    runtime = ctypes.CDLL(None)
    runtime.ascemu_bytes_from.restype = ctypes.c_uint64
    return runtime
