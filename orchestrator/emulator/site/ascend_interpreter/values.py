"""Between the interpreter's tensors and NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy
import triton.language as tl
from numpy.typing import NDArray
from triton.runtime import interpreter

Array = NDArray[Any]
Handle = interpreter.TensorHandle
builder = interpreter.interpreter_builder


@dataclass
class Notes:
    listener: Callable[..., None] | None = None


notes = Notes()


def note(operation: str, result: Any = None, *operands: Any) -> None:
    """Tells the trace, if one is being written, of what does not go through the builder."""
    if notes.listener:
        notes.listener(operation, result, *operands)


def after(name: str, observe: Callable[..., None]) -> None:
    """Shows `observe` the result and the operands of an operation of the builder, if this release has it."""
    if not (operation := getattr(builder, name, None)):
        return

    def observed(*operands: Any) -> Any:
        result = operation(*operands)
        observe(result, *operands)
        return result

    setattr(builder, name, observed)


def plain(value: Any) -> Any:
    """A constant or a scalar as Python's own."""
    if isinstance(value, tl.constexpr):
        return value.value
    return value.handle.data.item() if isinstance(value, tl.tensor) else value


def numbers_in(handle: Any) -> Array:
    """The interpreter keeps bfloat16 as its bits."""
    if handle.dtype.scalar == tl.bfloat16:
        return (numpy.asarray(handle.data).astype(numpy.uint32) << 16).view(numpy.float32)
    return numpy.asarray(handle.data)


def handle_of(numbers: Array, dtype: Any, truncate: bool = False) -> Any:
    """Rounds to the nearest, and a tie to even."""
    if dtype != tl.bfloat16:
        return Handle(numpy.asarray(numbers).astype(interpreter._get_np_dtype(dtype)), dtype)
    single = numpy.asarray(numbers, numpy.float32)
    bits = single.view(numpy.uint32)
    rounded = bits if truncate else bits + numpy.uint32(0x7FFF) + ((bits >> 16) & 1)
    return Handle(numpy.where(numpy.isnan(single), 0x7FC0, rounded >> 16).astype(numpy.uint16), dtype)


def tensor_of(handle: Any, shape: Any) -> Any:
    sizes = [plain(size) for size in shape]
    return tl.tensor(handle, tl.block_type(handle.dtype.scalar, sizes) if sizes else handle.dtype.scalar)


def as_tensor(value: Any) -> Any:
    if isinstance(value, tl.tensor):
        return value
    value = plain(value)
    if isinstance(value, int) and not isinstance(value, bool):
        dtype = tl.int32 if -(2**31) <= value < 2**31 else tl.int64 if value < 2**63 else tl.uint64
    else:
        dtype = tl.int1 if isinstance(value, bool) else tl.float32
    return tensor_of(handle_of(numpy.array([value]), dtype), ())
