"""torch_npu's base class for tests."""
# ruff: noqa: PT009

import unittest
from collections.abc import Sequence
from typing import Any

import torch


def run_tests() -> None:
    unittest.main()


class TestCase(unittest.TestCase):
    precision = 1e-5

    def assertRtolEqual(
        self,
        x: Any,
        y: Any,
        prec: float = 1e-4,
        prec16: float = 1e-3,
        auto_trans_dtype: bool = False,
        message: str | None = None,
    ) -> None:
        """As in torch_npu, the tolerance is also the share of elements that may exceed it, except in bf16."""
        if isinstance(x, Sequence) and isinstance(y, Sequence):
            self.assertEqual(len(x), len(y), message=message)
            for pair in zip(x, y, strict=True):
                self.assertRtolEqual(pair[0], pair[1], prec, prec16, auto_trans_dtype, message)
            return
        x, y = _on_cpu(x, like=y), _on_cpu(y, like=x)
        x = x.to(y.dtype) if auto_trans_dtype else x
        self.assertEqual((x.shape, x.dtype), (y.shape, y.dtype), message=message)
        if x.dtype == torch.bfloat16:
            torch.testing.assert_close(x, y, rtol=prec16, atol=prec16, msg=message)
            return
        tolerance = {torch.float16: prec16, torch.bool: 0.0}.get(x.dtype, prec)
        x, y = x.double(), y.double()
        self.assertTrue(torch.equal(x.isnan(), y.isnan()), message or "NaNs are in different places.")
        error = torch.where((x == y) | x.isnan(), 0, (x - y).abs())
        relative_error = torch.where(error == 0, 0, error / torch.maximum(x.abs(), y.abs()))
        wrong = min(int((~(measure <= tolerance)).sum()) for measure in (error, relative_error))
        if wrong > x.numel() * tolerance:
            self.fail(message or f"{wrong} of {x.numel()} elements differ by more than {tolerance}.")

    def assertEqual(self, x: Any, y: Any, prec: Any = None, message: str | None = None) -> None:
        if isinstance(prec, str):
            prec, message = None, prec
        if any(isinstance(value, float) or hasattr(value, "__array__") for value in (x, y)):
            tolerance = self.precision if prec is None else prec
            x, y = _on_cpu(x, like=y).double(), _on_cpu(y, like=x).double()
            torch.testing.assert_close(x, y, rtol=0, atol=tolerance, equal_nan=True, msg=message)
        elif isinstance(x, list | tuple) and isinstance(y, list | tuple) and len(x) == len(y):
            for pair in zip(x, y, strict=True):
                self.assertEqual(pair[0], pair[1], prec, message)
        else:
            super().assertEqual(x, y, message)


def _on_cpu(value: Any, like: Any) -> torch.Tensor:
    if isinstance(value, Sequence) and isinstance(like, torch.Tensor):
        return torch.tensor(value, dtype=like.dtype)
    return torch.as_tensor(value, dtype=torch.float64 if isinstance(value, float) else None).detach().cpu()
