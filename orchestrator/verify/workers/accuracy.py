"""Which elements of an output are wrong. docs/accuracy.md explains the rule."""

import torch

_RELATIVE_TOLERANCE = {torch.float64: 2.0**-30, torch.float32: 2.0**-13, torch.float16: 2.0**-9}
_NATIVE_ERROR_FACTOR = 4.0
_MOST_SAMPLES = 4096


def widen(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.to(torch.complex128 if tensor.is_complex() else torch.float64)


def is_exact(tensor: torch.Tensor) -> bool:
    return not (tensor.is_floating_point() or tensor.is_complex())


def wrong_elements(actual: torch.Tensor, native: torch.Tensor, golden: torch.Tensor) -> torch.Tensor:
    """`native` is the reference at its own precision, and `golden` the reference in float64. All are flat."""
    if is_exact(native):
        return (actual != native) & (actual != golden)
    dtype = native.dtype.to_real() if native.is_complex() else native.dtype
    limits = torch.finfo(dtype)
    relative = _RELATIVE_TOLERANCE.get(dtype, 2 * limits.eps)
    actual, native, golden = widen(actual), widen(native), widen(golden)

    magnitude = _finite_or_zero(golden.abs())
    native_error = _finite_or_zero((native - golden).abs())
    # A value that comes out small by cancellation carries the rounding of its typical neighbours.
    floor = relative * _typical(magnitude) / 4 + limits.smallest_normal * limits.eps
    allowed = native_error.clamp_(min=2 * _typical(native_error)).mul_(_NATIVE_ERROR_FACTOR)
    allowed.add_(magnitude, alpha=relative).add_(floor)

    close = ((actual - golden).abs() <= allowed) & golden.isfinite()
    if close.all():
        return ~close
    rounded_golden = widen(golden.to(dtype)) if not golden.is_complex() else golden
    return ~(close | _same(actual, native) | _same(actual, rounded_golden))


def _same(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return (a == b) | (a.isnan() & b.isnan())


def _finite_or_zero(values: torch.Tensor) -> torch.Tensor:
    return values.nan_to_num_(nan=0.0, posinf=0.0)


def _typical(values: torch.Tensor) -> float:
    """The median of those that are not zero, from an even sample."""
    sample = values[:: len(values) // _MOST_SAMPLES | 1]
    sample = sample[sample > 0]
    return float(sample.median()) if len(sample) else 0.0
