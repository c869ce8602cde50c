"""Partial specialisations on a pack of integers, which bisheng ranks."""

import torch
from emulated import run_kernel

from orchestrator import execute_command

COUNTING = """
#include "kernel_operator.h"
template <typename T, T... digits> struct Digits {};
template <typename Done, typename T, size_t left> struct Count;
template <typename T, size_t... digits>
struct Count<Digits<T, digits...>, T, 0> { static constexpr size_t sum = (digits + ... + 0); };
template <typename T, size_t left, size_t... digits>
struct Count<Digits<T, digits...>, T, left> : Count<Digits<T, left, digits...>, T, left - 1> {};
extern "C" __global__ __mix__(1, 1) void count(__gm__ int64_t* out) {
  if ASCEND_IS_AIC return;
  *out = Count<Digits<size_t>, size_t, 4>::sum;
}
"""


def test_the_more_specialised_one_is_chosen():
    outcome = run_kernel(COUNTING, "count", torch.zeros(1, dtype=torch.int64))
    assert (outcome.tensors[0].item(), outcome.findings) == (10, [])


def test_a_real_tie_is_the_projects_error(tmp_path):
    (tmp_path / "k.asc").write_text(
        "template <int...> struct List {};\ntemplate <typename, int, int> struct Pick;\n"
        "template <int b, int... n> struct Pick<List<n...>, 0, b> {};\n"
        "template <int a, int... n> struct Pick<List<n...>, a, 0> {};\nPick<List<1>, 0, 0> tied;\n"
    )
    done = execute_command(["bisheng", "--npu-arch=dav-2201", "-c", f"{tmp_path}/k.asc", "-o", "/dev/null"])
    assert (done.exit_code, done.findings) == (1, [])
