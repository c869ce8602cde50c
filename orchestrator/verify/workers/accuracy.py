"""Which elements of an output are wrong. docs/accuracy.md explains the rule."""

import numpy
import torch

_RELATIVE_TOLERANCE = {torch.float64: 2.0**-30, torch.float32: 2.0**-13, torch.float16: 2.0**-9}
_NATIVE_ERROR_FACTOR = 4.0
_MOST_SAMPLES = 4096
_COMMON_SHARE = 1 / 32


def widen(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.to(torch.complex128 if tensor.is_complex() else torch.float64)


def is_exact(tensor: torch.Tensor) -> bool:
    return not (tensor.is_floating_point() or tensor.is_complex())


def wrong_elements(
    actual: torch.Tensor, native: torch.Tensor, golden: torch.Tensor | None, sensitivity: torch.Tensor | None
) -> torch.Tensor:
    """`native` is the reference at its own precision, and `golden` the reference in float64. All are flat."""
    has_golden = golden is not None
    golden = native if golden is None else golden
    if is_exact(native):
        return (actual != native) & (actual != golden)
    dtype = native.dtype.to_real() if native.is_complex() else native.dtype
    limits = torch.finfo(dtype)
    relative = _RELATIVE_TOLERANCE.get(dtype, 2 * limits.eps)
    if not has_golden:
        relative *= 2  # The reference's own error is unknown, and may be as large as the kernel's.
    rounded_golden = golden.to(native.dtype)
    actual, native, golden = widen(actual), widen(native), widen(golden)

    magnitude = _finite_or_zero(golden.abs())
    # Beyond the dtype's range, as with a mask of finfo(x.dtype).min, the difference is not rounding.
    native_error = _finite_or_zero((native - golden).abs()).masked_fill_(magnitude > limits.max, 0)
    if sensitivity is not None:
        native_error = native_error.maximum(sensitivity)
    sample = _typical_sample(magnitude)
    # A value that comes out small by cancellation carries the rounding of its typical neighbours.
    floor = relative * _median(magnitude[sample]) / 4 + limits.smallest_normal * limits.eps
    allowed = native_error.clamp_(min=2 * _median(native_error[sample])).mul_(_NATIVE_ERROR_FACTOR)
    allowed.add_(magnitude, alpha=relative).add_(floor)

    close = ((actual - golden).abs() <= allowed) & golden.isfinite()
    if close.all():
        return ~close
    return ~(close | _same(actual, native) | _same(actual, widen(rounded_golden)))


def beyond_tolerance(
    actual: torch.Tensor, native: torch.Tensor, best: torch.Tensor, rtol: float, atol: float
) -> torch.Tensor:
    rounded = widen(best.to(native.dtype))
    actual, best = widen(actual), widen(best)
    close = ((actual - best).abs() <= atol + rtol * best.abs()) & best.isfinite()
    return ~(close | _same(actual, widen(native)) | _same(actual, rounded))


def _same(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return (a == b) | (a.isnan() & b.isnan())


def _finite_or_zero(values: torch.Tensor) -> torch.Tensor:
    return values.nan_to_num_(nan=0.0, posinf=0.0)


def _typical_sample(magnitude: torch.Tensor) -> torch.Tensor:
    """Evenly spread indices. Zero is left out, and a common value, such as a mask's fill, counts once."""
    step = len(magnitude) // _MOST_SAMPLES | 1
    sample = magnitude[::step].numpy()
    _, firsts, group, counts = numpy.unique(
        sample, return_index=True, return_inverse=True, return_counts=True
    )
    kept = counts[group] <= _COMMON_SHARE * numpy.count_nonzero(sample)
    kept[firsts] = True
    return torch.from_numpy(numpy.flatnonzero(kept & (sample > 0)) * step)


def _median(values: torch.Tensor) -> float:
    return float(values.median()) if len(values) else 0.0
