"""The interpreter computes on the bits of bfloat16 as if they were integers. Here they go through float32."""

from collections.abc import Callable
from typing import Any

import numpy
import triton.language as tl
from triton.runtime import interpreter

from .values import Handle, builder, handle_of, numbers_in, tensor_of

_ARITHMETIC = ("binary_op", "ternary_op", "unary_op", "create_fma", "create_erf", "create_rsqrt")


def install() -> None:
    for name in _ARITHMETIC:
        setattr(builder, name, _in_float32(getattr(builder, name)))
    cast, convert, dot = builder.cast_impl, builder.create_fp_to_fp, builder.create_dot

    def cast_to(source: Any, target: Any) -> Any:
        if tl.bfloat16 in (source.dtype.scalar, target.scalar):
            return handle_of(numbers_in(source), target.scalar)
        return cast(source, target)

    def convert_to(source: Any, target: Any, rounding: Any) -> Any:
        truncate = "RTZ" in str(rounding)
        if "fp8" in f"{source.dtype.scalar}{target.scalar}" or (truncate and target.scalar != tl.bfloat16):
            return convert(source, target, rounding)
        return handle_of(numbers_in(source), target.scalar, truncate)

    builder.cast_impl, builder.create_fp_to_fp = cast_to, convert_to
    builder.get_bf16 = lambda value: handle_of(numpy.array([value]), tl.bfloat16)
    builder.create_dot = lambda a, b, total, *more: _in_float32(dot, total)(a, b, total, *more)
    for operation in (interpreter.ReduceOps, interpreter.ScanOps):
        operation.apply_impl = _combining_in_float32(operation.apply_impl)


def _is_narrow(value: Any) -> bool:
    return isinstance(value, Handle) and value.dtype.scalar == tl.bfloat16


def _widened(value: Any) -> Any:
    return Handle(numbers_in(value), tl.float32) if _is_narrow(value) else value


def _in_float32(operation: Callable[..., Any], like: Any = None) -> Callable[..., Any]:
    def widened(*operands: Any) -> Any:
        if not any(map(_is_narrow, operands)):
            return operation(*operands)
        result = operation(*map(_widened, operands))
        stays_wide = result.data.dtype == bool or (like is not None and not _is_narrow(like))
        return result if stays_wide else handle_of(result.data, tl.bfloat16)

    return widened


def _combining_in_float32(apply: Callable[..., Any]) -> Callable[..., Any]:
    def widened(self: Any, inputs: Any) -> Any:
        narrow = [_is_narrow(each.handle) for each in inputs]
        if not any(narrow):
            return apply(self, inputs)
        results = apply(self, tuple(tensor_of(_widened(each.handle), each.shape) for each in inputs))
        results = [results] if isinstance(results, tl.tensor) else results
        return [each.to(tl.bfloat16) if was else each for each, was in zip(results, narrow, strict=False)]

    return widened
