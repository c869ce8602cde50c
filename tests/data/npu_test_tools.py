"""Run under `orchestrate exec`: the pieces of torch_npu that projects' own tests use."""

import math

import numpy as np
import pytest
import torch
import torch_npu
import torchair  # noqa: F401
from torch_npu.testing.common_utils import create_common_tensor
from torch_npu.testing.testcase import TestCase, run_tests
from torch_npu.utils._error_code import ErrCode, ops_error

assert torch_npu.utils.get_cann_version() == "9.0.0"
assert "ERR01003 OPS" in ops_error(ErrCode.VALUE)


class Tools(TestCase):
    def test_close_values_pass(self):
        on_cpu, on_npu = create_common_tensor([np.float32, -1, (8, 8)], 1, 2)
        assert on_npu.is_npu
        self.assertRtolEqual(on_cpu * 1.00005, on_npu)
        self.assertRtolEqual([on_cpu.numpy(), 0.0, math.inf], [on_npu, 0.0, math.inf])
        self.assertEqual(on_cpu + 1e-6, on_npu)  # noqa: PT009

    def test_differences_fail(self):
        ones = torch.ones(8)
        for other in (ones * 1.001, ones * math.nan, ones * math.inf, ones[:4], ones.half()):
            with pytest.raises(AssertionError):
                self.assertRtolEqual(ones, other.npu())
        with pytest.raises(AssertionError):
            self.assertEqual(ones, ones.npu() + 1e-3)  # noqa: PT009

    def test_events_give_no_time(self):
        torch.npu.config.allow_internal_format = False
        start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
        start.record()
        with pytest.raises(RuntimeError, match="recorded"):
            start.elapsed_time(end)
        with torch.npu.stream(torch.npu.Stream()):
            torch.npu.current_stream().record_event(end).synchronize()
        assert math.isnan(start.elapsed_time(end))


run_tests()
