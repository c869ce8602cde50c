"""What the library's calls cost, by the shape of their rows."""

import pytest
from emulated import run_kernel

from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.estimates.replay import Replay, Replayer
from orchestrator.emulator.trace import Pipe
from orchestrator.model.chips import find_chip
from orchestrator.model.estimate import TRACE_DIR_VARIABLE
from orchestrator.targets.emulator import EmulatorTarget

SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __vector__ void call(int64_t which, int64_t rows, int64_t columns, int64_t pitch) {
  TPipe pipe;
  TBuf<> buffers[4];
  for (auto& buffer : buffers) pipe.InitBuffer(buffer, 32 * 1024);
  const auto x = buffers[0].Get<float>(), y = buffers[1].Get<float>(), spare = buffers[2].Get<float>();
  const auto indices = buffers[3].Get<int32_t>();
  Duplicate(x, 1.0f, 4096);
  Duplicate(indices, 0, 4096);
  RmsNormTiling tiling{};
  tiling.bLength = 1, tiling.sLength = rows, tiling.hLength = pitch, tiling.originalHLength = columns;
  if (which == 1) Sort32(y, x, buffers[3].Get<uint32_t>(), columns / 32);
  if (which == 2) Sort<float, true>(y, x, buffers[3].Get<uint32_t>(), spare, columns / 32);
  if (which == 3) TopK(y, indices, x, indices, {}, 8, {}, {int32_t(rows), int32_t(pitch), int32_t(columns)});
  if (which == 4) RmsNorm(y, x, x, buffers[2].Get<uint8_t>(), 1e-6f, tiling);
}
"""
CALLS = [None, "Sort32", "Sort", "TopK", "RmsNorm"]


def test_sorts_pay_for_their_passes_and_rows_for_themselves(tmp_path, monkeypatch):
    monkeypatch.setenv(TRACE_DIR_VARIABLE, str(tmp_path))
    costs = costs_of(find_chip("dav-2201"))

    def cycles(api, rows, columns, pitch=None):
        outcome = run_kernel(SOURCE, "call", CALLS.index(api), rows, columns, pitch or columns)
        assert outcome.findings == []
        (answer,) = replayer.run(Replay(costs, [tmp_path / outcome.launch["trace"]]))
        path = [(answer.calls[call].api, pipe, cycles) for call, pipe, cycles in answer.critical_path]
        return sum(cycles for name, pipe, cycles in path if (name, pipe) == (api.encode(), Pipe.V))

    with Replayer(EmulatorTarget().environment(print).replay_program) as replayer:
        assert cycles("Sort", 1, 32) == cycles("Sort32", 1, 32) > 0
        assert cycles("Sort", 1, 2048) == pytest.approx(4 * cycles("Sort32", 1, 2048), rel=0.1)
        assert cycles("TopK", 1, 2048) > cycles("Sort", 1, 2048)
        assert cycles("TopK", 64, 32) > 32 * cycles("TopK", 1, 32)
        assert cycles("RmsNorm", 64, 64) > 1.5 * cycles("RmsNorm", 1, 4096)
        assert cycles("RmsNorm", 64, 60, 64) >= cycles("RmsNorm", 64, 64)
