"""The functions of Ascend's libdevice. Each is computed in float64, and rounded once."""

import math
from collections.abc import Callable
from typing import Any

import numpy
import triton.language as tl

from . import undefined
from .values import Array, as_tensor, handle_of, note, numbers_in, tensor_of


def _by_element(function: Callable[[float], float]) -> Callable[[Array], Array]:
    def or_nan(number: float) -> float:
        try:
            return function(number)
        except (ValueError, OverflowError):
            return math.nan

    return numpy.vectorize(or_nan, otypes=[float])


_AS_IN_NUMPY = (
    "log1p tan tanh isinf isnan fmod trunc sinh cosh expm1 hypot signbit log10 copysign rint exp exp2 log "
    "log2 sqrt sin cos floor ceil abs"
)
_FUNCTIONS: dict[str, Callable[..., Array]] = {
    **{name: getattr(numpy, name) for name in _AS_IN_NUMPY.split()},
    **{
        f"a{name}": getattr(numpy, f"arc{name}")
        for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")
    },
    **{name: _by_element(getattr(math, name)) for name in ("erf", "gamma", "lgamma")},
    "pow": numpy.power,
    "nearbyint": numpy.rint,
    "finitef": numpy.isfinite,
    "isfinited": numpy.isfinite,
    "reciprocal": lambda x: 1 / x,
    "rsqrt": lambda x: 1 / numpy.sqrt(x),
    "relu": lambda x: numpy.maximum(x, 0),
    "round": lambda x: numpy.trunc(x + numpy.copysign(0.5, x)),
    "ilogb": lambda x: numpy.floor(numpy.log2(numpy.abs(x))),
    "ldexp": lambda x, power: x * 2.0**power,
}


def _elementwise(name: str, function: Callable[..., Array]) -> Callable[..., Any]:
    def apply(*operands: Any) -> Any:
        tensors = [as_tensor(operand) for operand in operands]
        result = function(*(numbers_in(each.handle).astype(float) for each in tensors))
        dtype = tl.int1 if result.dtype == bool else tensors[0].dtype
        handle = handle_of(result, dtype)
        undefined.mix(handle, *(each.handle for each in tensors))
        note(name, handle, *(each.handle for each in tensors))
        return tensor_of(handle, result.shape if any(each.shape for each in tensors) else ())

    return apply


LIBDEVICE = {name: _elementwise(name, function) for name, function in _FUNCTIONS.items()}
