"""Offsets that are computed in 32 bits, and wrap in this launch or would in a larger one.

An integer's handle carries an `index`, which says what it grows with, and a `reach`, which no lane's
magnitude exceeds. The second only saves looking at the lanes.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy
import triton.language as tl

from .regions import Region, regions
from .reporting import Place, describe, here, is_first, report, running
from .values import Handle, after

_LIMIT = 1 << 31
_LARGEST_TENSOR_BYTES = 32 << 30  # Half of a 910B's memory.
_MOST_PROGRAMS = 1 << 16
_MOST_LOADED_INDEX = 1 << 20  # Slots of a cache, or tokens of a batch.
_HINT = "Widen a factor before multiplying: index.to(tl.int64) * stride."

Source = Literal["argument", "program", "memory"]
"""In rising order. A loop's variable counts as a program's id."""


class Index(NamedTuple):
    source: Source
    factor: int = 1
    """What the source was multiplied by in 32 bits."""
    later_factor: int = 1
    """And after that, in 64."""
    may_grow: bool = False
    """A factor is an argument, or the product counts rows that the programs loop over."""
    is_shared_loop: bool = False
    """The source is the variable of a loop whose bounds depend on the program."""
    is_scalar: bool = True
    product: Place = ()
    widening: Place = ()
    wrapping: Place = ()


def install() -> None:
    Handle.index = Handle.reach = None
    after("create_get_program_id", lambda result, _: mark(result, "program"))
    for name in ("splat", "broadcast", "expand_dims", "reshape", "trans", "int_cast", "addptr", "select"):
        after(f"create_{name}", _keep)
    for name in ("minsi", "maxsi"):
        after(f"create_{name}", _keep)
    after("create_add", partial(_add, numpy.add))
    after("create_sub", partial(_add, numpy.subtract))
    after("create_mul", _multiply)
    after("create_shl", lambda result, a, b: _multiply(result, a, Handle(1 << b.data, b.dtype)))
    after("create_idiv", _divide)
    tl.cast = tl.tensor.cast = tl.tensor.to = _noting_widenings(tl.cast)


def mark(handle: Any, source: Source) -> None:
    if handle.data.dtype.kind == "i":
        handle.index = Index(source)


def mark_loop(variable: Any, bounds: Sequence[Any]) -> None:
    is_shared = any(each.index and each.index.source == "program" for each in bounds)
    variable.index = Index("program", is_shared_loop=is_shared)


def check(index: Index, region: Region, width: int, is_certain: bool) -> None:
    """`is_certain` unless a wrap may have been in lanes that the mask leaves out."""
    if index.wrapping:
        if is_certain:
            message = f"an offset into {region.name} leaves the range of int32, and wraps."
            report(
                kind="int32_overflow", severity="warning", message=message, hint=_HINT, place=index.wrapping
            )
    elif index.product and ("counts rows", index.product) not in running.said:
        elements = _LIMIT * index.later_factor
        when = (
            f"wraps once {region.name} has over {elements:,} elements ({elements * width >> 30} GiB), "
            f"at an index of {-(-_LIMIT // index.factor):,}"
        )
        if index.widening and _would_fit(index, region, elements * width):
            message = f"an int32 product is widened too late, at {describe(index.widening)}. It {when}."
            report(
                kind="int32_overflow", severity="warning", message=message, hint=_HINT, place=index.product
            )
        elif not index.widening and _is_soon_reached(index, region) and is_first("int32_limit"):
            message = f"an offset is computed in int32, and {when}. Others in the kernel may too."
            hint = f"{_HINT} Nothing is wrong if the tensor stays smaller."
            report(kind="int32_limit", severity="warning", message=message, hint=hint, place=index.product)


def _can_wrap(index: Index) -> bool:
    """A program's id is below 65,536, so its product with a tile's size cannot."""
    is_unbounded = index.source == "memory" or index.may_grow
    return bool(index.product) and (is_unbounded or index.factor * _MOST_PROGRAMS > _LIMIT)


def _would_fit(index: Index, region: Region, size: int) -> bool:
    """A pool grows alone. Any other tensor takes the launch's largest along."""
    largest = region.size if index.source == "memory" else max(each.size for each in [region, *regions])
    return size * largest <= _LARGEST_TENSOR_BYTES * region.size


def _is_soon_reached(index: Index, region: Region) -> bool:
    if index.source == "memory":
        return index.later_factor == 1 and index.factor * _MOST_LOADED_INDEX >= _LIMIT
    return index.is_scalar and index.factor == region.row_stride and index.factor * _MOST_PROGRAMS > _LIMIT


def _concern(index: Index) -> tuple[object, ...]:
    return (
        bool(index.wrapping),
        bool(index.widening),
        bool(index.product) and index.source == "memory",
        index.factor,
        ("argument", "program", "memory").index(index.source),
        index.is_shared_loop,
    )


def _keep(result: Any, *operands: Any) -> None:
    handles = [each for each in operands if type(each) is Handle]
    for each in handles:
        if each.index and (not result.index or _concern(each.index) > _concern(result.index)):
            result.index = each.index
    if len(handles) == 1 and result.data.dtype == handles[0].data.dtype == numpy.int32:
        result.reach = _reach(handles[0])


def _reach(handle: Any) -> int:
    if handle.reach is None:
        data = handle.data
        handle.reach = abs(data.item()) if data.size == 1 else max(int(data.max()), -int(data.min()))
    return int(handle.reach)


def _add(operation: Callable[..., Any], result: Any, left: Any, right: Any) -> None:
    _keep(result, left, right)
    if result.data.dtype == numpy.int32:
        _note_wrapping(result, _reach(left) + _reach(right), operation, left, right)


def _multiply(result: Any, left: Any, right: Any) -> None:
    is_narrow = result.data.dtype == numpy.int32
    _keep(result, left, right)
    if (index := result.index) and index.source != "argument" and not index.wrapping:
        other = right if index is left.index else left
        factor = abs(int(other.data.flat[0]))
        if other.data.flat[0] != other.data.flat[-1] or not (is_narrow or index.product):
            result.index = None  # It is a stride, or was widened in time.
        elif index.widening and index.source == "program" and (other.index or _is_row_stride(factor)):
            # Only a row's number was computed in 32 bits, however short this launch's rows are.
            running.said.add(("counts rows", index.product))
            result.index = None
        elif factor > 1 and is_narrow:
            steps_by_rows = index.is_shared_loop and _is_row_stride(factor)
            result.index = index._replace(
                factor=index.factor * factor,
                may_grow=index.may_grow or bool(other.index) or steps_by_rows,
                is_scalar=result.data.size == 1,
                product=here(),
            )
        elif factor > 1:
            result.index = index._replace(later_factor=index.later_factor * factor)
    if is_narrow:
        _note_wrapping(result, _reach(left) * _reach(right), numpy.multiply, left, right)


def _is_row_stride(factor: int) -> bool:
    return any(each.row_stride == factor for each in regions)


def _divide(result: Any, left: Any, right: Any) -> None:
    if left.index:
        result.index = Index(left.index.source, wrapping=left.index.wrapping)


def _note_wrapping(result: Any, reach: int, operation: Callable[..., Any], left: Any, right: Any) -> None:
    if reach < _LIMIT:
        result.reach = reach
    elif (operation(left.data, right.data, dtype=numpy.int64) != result.data).any():
        index = result.index or Index("argument")
        result.index = index._replace(wrapping=index.wrapping or here())


def _noting_widenings(cast: Callable[..., Any]) -> Callable[..., Any]:
    def convert(input: Any, *more: Any, **keywords: Any) -> Any:
        result = cast(input, *more, **keywords)
        index = result.handle.index
        if index and _can_wrap(index) and input.dtype == tl.int32 and result.dtype in (tl.int64, tl.uint64):
            result.handle.index = index._replace(widening=here())
        return result

    return convert
