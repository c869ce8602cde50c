"""What a run says besides a finding's own line: the calls that led there, and what it could not check."""

import pytest
import torch
from emulated import run_kernel

from orchestrator import execute_command

SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
__aicore__ inline __attribute__((always_inline)) void Raise(int id) { SetFlag<HardEvent::V_S>(id); }
__aicore__ inline void Clear(const LocalTensor<float>& x, int count) { Duplicate(x, 0.0f, count); }
__aicore__ inline void Twice(const LocalTensor<float>& x) {
  for (int turn = 0; turn < 3; ++turn) Clear(x, 65);
  Clear(x, 64);
  Clear(x, 66);
}
struct Double { template <typename T> __aicore__ void operator()(const T& x) { Add(x, x, x, 64); } };
constexpr float kTable[] = {1.0f, 2.0f};
int64_t calls;
extern "C" __global__ __vector__ void run(GM_ADDR output, int64_t what, int64_t host_address) {
  GlobalTensor<float> out;
  out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(output));
  const LocalTensor<float> x(TPosition::VECCALC, 0, 64), y(TPosition::VECCALC, 256, 64);
  if (what == 0) Raise(9);
  if (what == 1) Twice(x);
  if (what == 2) Raise(1);
  if (what == 3) Double()(x);
  if (what == 3) PipeBarrier<PIPE_ALL>(), DataCopy(out, x, 64);
  if (what == 4) Clear(x, 64), Erf(y, x, LocalTensor<uint8_t>(TPosition::VECCALC, 512, 256), 64);
  if (what == 5) ++calls;
  if (what == 6) out.SetValue(0, *reinterpret_cast<float*>(host_address));
  if (what >= 7) *reinterpret_cast<__ubuf__ float*>(y.GetPhyAddr()) = kTable[what % 2];
  if (what == 8) *reinterpret_cast<__ubuf__ float*>(x.GetPhyAddr() + 4) = 1.0f;
}
"""


def run(what):
    on_host = torch.ones(1)
    return run_kernel(SOURCE, "run", torch.zeros(64), what, on_host.data_ptr())


@pytest.mark.parametrize(
    ("what", "expected"),
    [
        (0, [("flag_misuse", 3, [("Raise", 17)])]),
        (
            1,
            [
                ("ub_out_of_bounds", 4, [("Clear", 6), ("Twice", 18)]),
                ("ub_out_of_bounds", 4, [("Clear", 8), ("Twice", 18)]),
            ],
        ),
        # These two are found after their functions have returned.
        (2, [("flag_misuse", 3, [("Raise", 19)])]),
        (3, [("output_uninitialised", 10, [("operator()", 20)])]),
    ],
)
def test_finding_names_its_callers(what, expected):
    findings = run(what).findings
    assert [(f.kind, f.line, [(c.function, c.line) for c in f.callers]) for f in findings] == expected
    assert {caller.file for finding in findings for caller in finding.callers} == {findings[0].file}


@pytest.mark.parametrize(
    ("what", "words", "line"),
    [
        (4, "enough scratch space", 22),
        (5, "stores to global variables", 23),
        (6, "the host's memory", 24),
        (8, "from one buffer into the next", 26),
    ],
)
def test_run_says_what_it_could_not_check(what, words, line):
    outcome = run(what)
    (note,) = outcome.notes
    assert words in note
    assert f"kernel.asc:{line}" in note
    assert outcome.findings == []


def test_run_that_was_checked_in_full_says_nothing():
    outcome = run(7)
    assert (outcome.notes, outcome.findings) == ([], [])


def test_exec_passes_both_on(tmp_path):
    main = """#include "acl/acl.h"
    int main() {
      void* output;
      aclrtMalloc(&output, 256, ACL_MEM_MALLOC_HUGE_FIRST);
      for (const int64_t what : {1, 5, 5}) run<<<2, nullptr, nullptr>>>((uint8_t*)output, what, 0);
      return aclrtSynchronizeDevice();
    }"""
    (tmp_path / "k.asc").write_text(f"{SOURCE}#include <initializer_list>\n{main}")
    script = 'cd "$0" && bisheng --npu-arch=dav-2201 k.asc -o k && ./k'
    done = execute_command(["sh", "-c", script, str(tmp_path)])
    assert (done.returncode, done.exit_code) == (0, 1)
    assert [finding.callers[0].line for finding in done.findings] == [6, 8]
    assert done.notes == ["Not checked: stores to global variables (first at k.asc:23)."]


def test_stopped_launch_is_one_finding_and_a_crash_has_its_line(tmp_path):
    main = """#include "acl/acl.h"
    int main() {
      void* output;
      float fetched[64];
      aclrtMalloc(&output, 256, ACL_MEM_MALLOC_HUGE_FIRST);
      run<<<1, nullptr, nullptr>>>((uint8_t*)output, 0, 0);
      aclrtSynchronizeDevice();
      aclrtMemcpy(fetched, 256, output, 256, ACL_MEMCPY_DEVICE_TO_HOST);
      wild<<<1, nullptr, nullptr>>>(8);
    }"""
    wild = "__global__ __vector__ void wild(int64_t address) { *reinterpret_cast<int*>(address) = 1; }\n"
    (tmp_path / "k.asc").write_text(SOURCE + wild + main)
    script = 'cd "$0" && bisheng --npu-arch=dav-2201 k.asc -o k && "$0/k"'
    done = execute_command(["sh", "-c", script, str(tmp_path)])
    expected = [("flag_misuse", 3), ("crash", SOURCE.count("\n") + 1)]
    assert [(finding.kind, finding.line) for finding in done.findings] == expected
