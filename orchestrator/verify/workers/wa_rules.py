"""WA's two accuracy rules, with their gaps, for predicting its verdict. All tensors are flat."""

import torch

from orchestrator.verify.workers.accuracy import is_exact

# As powers of 2: the relative threshold, the bound and the error of small values, the bound of cancellation.
_ASCENDC_EXPONENTS = {
    torch.float32: (-13, -14, -30, -8),
    torch.float16: (-10, -11, -16, -5),
    torch.bfloat16: (-7, -8, -16, -3),
    torch.float8_e4m3fn: (-3, -4, -6, -1),
    torch.float8_e5m2: (-2, -3, -5, 0),
}
# rtol, atol, and the share of elements that may lie up to ten times further out.
_TRITON_BANDS = {
    torch.float32: (1.22e-4, 1e-5, 0.001),
    torch.float16: (9.77e-4, 1e-3, 0.005),
    torch.bfloat16: (7.81e-3, 1e-2, 0.01),
}


def wrong_for_ascendc(actual: torch.Tensor, native: torch.Tensor, golden: torch.Tensor) -> torch.Tensor:
    dtype = actual.dtype
    if is_exact(actual) and dtype != torch.bool:
        return actual.long() != golden.long()
    exponents = _ASCENDC_EXPONENTS.get(dtype, _ASCENDC_EXPONENTS[torch.float32])
    threshold, small_bound, small_error, cancellation_bound = (2.0**exponent for exponent in exponents)
    actual, golden = actual.double(), golden.to(dtype).double()
    both_infinite = actual.isinf() & golden.isinf()
    misplaced = (actual.isnan() != golden.isnan()) | (both_infinite & (actual != golden))
    compared = ~(both_infinite | golden.isnan())
    if misplaced.any() or not compared.any():
        return misplaced
    if dtype != torch.bool:
        actual, golden = (
            side.clamp(torch.finfo(dtype).min, torch.finfo(dtype).max) for side in (actual, golden)
        )
    size = golden.abs()
    error, native_error = (actual - golden).abs(), (native.double() - golden).abs()
    relative = error / (size + 1e-7)
    if relative[compared].mean() < threshold and relative[compared].max() < 10 * threshold:
        return misplaced

    far, native_far = relative > 10 * threshold, native_error / (size + 1e-7) > 10 * threshold
    small = compared & (size < small_bound)
    cancelled = compared & ~small & (size < cancellation_bound) & (actual.abs() < cancellation_bound)
    wrong = compared & ~small & ~cancelled & far
    for group, ours, natives in (
        (small, error > small_error, native_error > small_error),
        (cancelled, far, native_far),
    ):
        if (group & ours).sum() > 2 * max(int((group & natives).sum()), 1):
            wrong |= group & ours
    return wrong


def wrong_for_triton(actual: torch.Tensor, native: torch.Tensor) -> torch.Tensor:
    if native.dtype == torch.bool:
        return actual != native
    rtol, atol, share = _TRITON_BANDS.get(native.dtype, _TRITON_BANDS[torch.float32])
    finite = native.isfinite() & actual.isfinite()
    misplaced = ~finite & (actual != native) & ~(actual.isnan() & native.isnan())
    error, band = (actual.to(native.dtype).float() - native.float()).abs(), atol + rtol * native.float().abs()
    outside = finite & ~(error <= band)
    if outside.sum() > int(int(finite.sum()) * share):
        return misplaced | outside
    return misplaced | (finite & ~(error <= 10 * band))
