"""Follows lanes whose values cannot be relied on, and reports those that the kernel goes on to use.

A handle's `undefined` is None, or holds for each lane 0 or the mark of its origin. Where two meet, the
greater mark stays.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy
import triton.language as tl
from triton.runtime import interpreter

from .reporting import leave_unchecked
from .values import Array, Handle, after, builder, note, numbers_in

Complaint = Callable[[str], None]
"""Reports an origin, given what its lanes reach."""

_IS_ERROR = 0x8000
_MAY_BE_NAN = 0x4000  # Then a factor of zero does not remove it.
_MAY_BE_HIGH, _MAY_BE_LOW = 0x2000, 0x1000
_UNBOUNDED = _MAY_BE_HIGH | _MAY_BE_LOW
_NUMBER = 0x0FFF
_BY_LANE = (
    "unary_op cast_impl create_fp_to_fp create_bitcast create_int_to_ptr create_ptr_to_int create_idiv "
    "create_ashr create_umulhi create_clampf create_fma create_fabs create_erf create_rsqrt create_addptr"
)
_MOVES = "reshape trans expand_dims broadcast cat join split splat unsplat"
_numbers: dict[object, int] = {}
_complaints: list[Complaint] = []


def install() -> None:
    Handle.undefined = None
    for name in _BY_LANE.split():
        after(name, mix)
    for name in (f"create_{move}" for move in _MOVES.split()):
        after(name, partial(_move_alike, getattr(builder, name, None)))
    after("binary_op", _combine)
    after("create_select", _select)
    after("create_dot", _dot)
    after("create_gather", _gather)
    after("create_histogram", _count)
    after("create_dot_scaled", _lose_track)
    interpreter.ReduceOps.apply_impl = _along_the_axis(interpreter.ReduceOps.apply_impl, _reduced)
    interpreter.ScanOps.apply_impl = _along_the_axis(interpreter.ScanOps.apply_impl, _scanned)
    truth, transposed = tl.tensor.__bool__, tl.tensor.T.fget

    def branch(self: Any) -> bool:
        if self.handle.data.size == 1:
            use(self.handle, "a condition")
        return bool(truth(self))

    def transpose(self: Any) -> Any:
        result = transposed(self)
        move(result.handle, numpy.transpose, self.handle)
        note("trans", result.handle, self.handle)
        return result

    tl.tensor.__bool__, tl.tensor.T = branch, property(transpose)


def forget_origins() -> None:
    _numbers.clear()
    _complaints.clear()


def mark(handle: Any, lanes: Array, origin: object, complaint: Complaint, is_error: bool = False) -> None:
    if origin not in _numbers:
        _complaints.append(complaint)
        _numbers[origin] = len(_complaints)
    flags = is_error * _IS_ERROR | handle.dtype.scalar.is_floating() * _MAY_BE_NAN | _UNBOUNDED
    add(handle, lanes * numpy.uint16(_numbers[origin] | flags))


def add(handle: Any, marks: Array) -> None:
    _set(handle, marks if handle.undefined is None else numpy.maximum(handle.undefined, marks))


def use(handle: Any, purpose: str, lanes: Array | None = None) -> None:
    if handle is None or handle.undefined is None:
        return
    marks = handle.undefined if lanes is None else handle.undefined * lanes
    if marks.any():
        for number in numpy.flatnonzero(numpy.bincount((marks[marks > 0] & _NUMBER).ravel())):
            _complaints[number - 1](purpose)


def use_unless_bounded(handle: Any, purpose: str, lanes: Array | None) -> None:
    if handle.undefined is not None:
        unbounded = handle.undefined & _UNBOUNDED > 0
        use(handle, purpose, unbounded if lanes is None else unbounded & lanes)


def mix(result: Any, *operands: Any) -> None:
    """Each lane of the result depends on that lane of each operand."""
    if marks := [each.undefined for each in operands if _is_marked(each)]:
        _set(result, reduce(numpy.maximum, marks))


def move(result: Any, rearrange: Callable[..., Array], *operands: Any) -> None:
    if any(map(_is_marked, operands)):
        _set(result, rearrange(*map(_marks, operands)))


def _is_marked(value: Any) -> bool:
    return type(value) is Handle and value.undefined is not None


def _marks(handle: Any) -> Array:
    marks: Array | None = handle.undefined
    return numpy.zeros(handle.data.shape, numpy.uint16) if marks is None else marks


def _set(handle: Any, marks: Array) -> None:
    if not marks.any():
        handle.undefined = None
        return
    if not handle.dtype.scalar.is_floating():
        marks = marks & ~numpy.uint16(_MAY_BE_NAN)
    shape = handle.data.shape
    handle.undefined = marks if marks.shape == shape else numpy.broadcast_to(marks, shape)


def _move_alike(operation: Any, result: Any, *operands: Any) -> None:
    if any(map(_is_marked, operands)):
        moved = operation(
            *(Handle(_marks(each), tl.uint16) if type(each) is Handle else each for each in operands)
        )
        for part, marks in zip(result, moved, strict=True) if type(result) is tuple else [(result, moved)]:
            _set(part, marks.data)


def _combine(result: Any, left: Any, right: Any, operation: Any) -> None:
    if left.undefined is None and right.undefined is None:
        return
    if operation in (numpy.multiply, numpy.bitwise_and, numpy.bitwise_or):
        _mix_unless_decided(result, left, right, operation)
    else:
        mix(result, left, right)
    if result.undefined is not None and (left.undefined is None or right.undefined is None):
        bound = left if left.undefined is None else right
        if ruled_out := _ruled_out(operation, bound):
            _set(result, result.undefined & ~numpy.uint16(ruled_out))


def _ruled_out(operation: Any, bound: Any) -> int:
    if not bound.dtype.scalar.is_int():
        return 0
    if operation is numpy.bitwise_and:
        return _UNBOUNDED if (bound.data >= 0).all() else 0
    return {numpy.minimum: _MAY_BE_HIGH, numpy.maximum: _MAY_BE_LOW}.get(operation, 0)


def _mix_unless_decided(result: Any, left: Any, right: Any, operation: Any) -> None:

    def surviving(own: Any, other: Any) -> Array:
        if own.undefined is None:
            return _marks(own)
        decides = (~other.data if operation is numpy.bitwise_or else numbers_in(other)) == 0
        is_removed = decides & (_marks(other) == 0) & (own.undefined & _MAY_BE_NAN == 0)
        return numpy.where(is_removed, 0, _marks(own))

    _set(result, numpy.maximum(surviving(left, right), surviving(right, left)))


def _select(result: Any, condition: Any, chosen: Any, other: Any) -> None:
    if any(map(_is_marked, (condition, chosen, other))):
        marks = numpy.where(condition.data, _marks(chosen), _marks(other))
        if condition.undefined is not None:
            matters = (chosen.data != other.data) | (_marks(chosen) > 0) | (_marks(other) > 0)
            marks = numpy.maximum(marks, condition.undefined * matters)
        _set(result, marks)


def _dot(result: Any, a: Any, b: Any, total: Any, *_: object) -> None:
    mix(result, total)
    for own, other, axis in ((a, b, -1), (b, a, -2)):
        if own.undefined is None:
            continue
        marks = own.undefined.max(axis, keepdims=True)
        if not (marks & _MAY_BE_NAN).any():
            counts = (numbers_in(other) != 0) | (_marks(other) > 0)
            factors = [(own.undefined > 0).astype(numpy.float32), counts.astype(numpy.float32)]
            marks = marks * (numpy.matmul(*(factors if axis == -1 else factors[::-1])) > 0)
        add(result, marks)


def _gather(result: Any, source: Any, indexes: Any, axis: int) -> None:
    move(result, lambda marks: numpy.take_along_axis(marks, indexes.data, axis), source)
    if indexes.undefined is not None:
        add(result, indexes.undefined)


def _count(result: Any, values: Any, bins: int, mask: Any = None) -> None:
    move(result, lambda marks: numpy.max(marks if mask is None else marks * mask.data), values)


def _lose_track(result: Any, *operands: Any) -> None:
    if any(map(_is_marked, operands)):
        leave_unchecked("whether undefined lanes pass through tl.dot_scaled")


def _along_the_axis(apply: Callable[..., Any], spread: Callable[[Any, Array], Array]) -> Callable[..., Any]:
    def spreading(self: Any, inputs: Any) -> Any:
        results = apply(self, inputs)
        if marks := [each.handle.undefined for each in inputs if _is_marked(each.handle)]:
            spread_marks = spread(self, reduce(numpy.maximum, marks))
            for each in [results] if isinstance(results, tl.tensor) else results:
                _set(each.handle, spread_marks.reshape(each.handle.data.shape))
        return results

    return spreading


def _reduced(reduction: Any, marks: Array) -> Array:
    return numpy.asarray(marks.max(reduction.axis))


def _scanned(scan: Any, marks: Array) -> Array:
    turned = partial(numpy.flip, axis=scan.axis) if scan.reverse else numpy.asarray
    return turned(numpy.maximum.accumulate(turned(marks), scan.axis))
