"""Mathematics and atomics on the types of under 32 bits, which Ascend takes and upstream Triton refuses."""

from collections.abc import Callable
from typing import Any

import numpy
import triton.language as tl

from . import undefined
from .memory import atomically
from .regions import view_of
from .values import Handle, as_tensor, handle_of, note, numbers_in, plain, tensor_of

_MATHEMATICS = "exp exp2 log log2 cos sin sqrt sqrt_rn rsqrt div_rn erf floor ceil fma sigmoid"
_ATOMICS: dict[str, Callable[[Any, Any], Any]] = {
    "add": numpy.add,
    "max": numpy.maximum,
    "min": numpy.minimum,
    "and": numpy.bitwise_and,
    "or": numpy.bitwise_or,
    "xor": numpy.bitwise_xor,
    "xchg": lambda old, new: new,
}


def install() -> None:
    for name in _MATHEMATICS.split():
        _replace(name, _in_float32(getattr(tl, name)))
    for name, combine in _ATOMICS.items():
        _replace(f"atomic_{name}", _one_by_one(getattr(tl, f"atomic_{name}"), combine))
    tl.cast = tl.tensor.cast = tl.tensor.to = _saturating(tl.cast)


def _replace(name: str, function: Callable[..., Any]) -> None:
    for home in (tl, tl.math, tl.tensor):
        if hasattr(home, name):
            setattr(home, name, function)


def _in_float32(function: Callable[..., Any]) -> Callable[..., Any]:
    def widened(*operands: Any, **keywords: Any) -> Any:
        types = {each.dtype for each in operands if isinstance(each, tl.tensor)}
        if len(types) != 1 or not types <= {tl.float16, tl.bfloat16}:
            return function(*operands, **keywords)
        return function(*(as_tensor(each).to(tl.float32) for each in operands), **keywords).to(*types)

    return widened


def _one_by_one(atomic: Callable[..., Any], combine: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def update(pointer: Any, val: Any, mask: Any = None, *more: Any, **keywords: Any) -> Any:
        dtype = pointer.dtype.element_ty
        if dtype.primitive_bitwidth >= 32:
            return atomic(pointer, val, mask, *more, **keywords)
        chosen = as_tensor(True if mask is None else mask).handle
        addresses, value = pointer.handle.data, as_tensor(val).to(dtype).handle
        operands = numpy.broadcast_to(numbers_in(value), addresses.shape)
        before = handle_of(numpy.zeros(addresses.shape), dtype).data

        def perform() -> None:
            for index in zip(*numpy.broadcast_to(chosen.data, addresses.shape).nonzero(), strict=True):
                cell = view_of(int(addresses[index]), before.itemsize, before.dtype)
                before[index] = cell[0]
                cell[:] = handle_of(combine(numbers_in(Handle(cell, dtype)), operands[index]), dtype).data

        atomically(perform, pointer.handle, chosen, value, is_sum=combine is numpy.add)
        result = Handle(before, dtype)
        note("atomic_rmw", result, combine.__name__, pointer.handle, value, chosen)
        return tensor_of(result, pointer.shape)

    return update


def _saturating(cast: Callable[..., Any]) -> Callable[..., Any]:
    def convert(input: Any, dtype: Any, *more: Any, overflow_mode: Any = None, **keywords: Any) -> Any:
        if plain(overflow_mode) != "saturate" or not plain(dtype).is_int():
            return cast(input, dtype, *more, **keywords)
        numbers, limits = numbers_in(input.handle), numpy.iinfo(plain(dtype).name)
        # In a type that holds both the numbers and the limits.
        clipped = numpy.clip(numbers.astype(numpy.longdouble), limits.min, limits.max)
        result = handle_of(clipped, plain(dtype))
        undefined.mix(result, input.handle)
        note("fp_to_si", result, input.handle)
        return tensor_of(result, input.shape)

    return convert
