"""What the driver does to device code's variables, and to the functions that the host shares with it."""

import torch
from emulated import run_kernel

from orchestrator import execute_command

SOURCE = """\
#include "kernel_operator.h"
extern "C" __global__ __vector__ void divide(__gm__ int64_t* out, int64_t divisor, int64_t is_used) {
  uint32_t remainder = out[0] % divisor;
  for (int i = 0; i < is_used; ++i) out[0] = remainder;
  remainder = 5;
  out[1] = remainder;
}
struct Stage {
  __aicore__ Stage(int first) { if (first != 0) for (int& id : ids) id = first; }
  int ids[64];
};
extern "C" __global__ __vector__ void unset(__gm__ int64_t* out, int64_t index) {
  for (int round = 0; round < index; ++round) {
    Stage stage(round == 0 ? 9 : 0);
    out[round] = stage.ids[index];
  }
}
"""


def test_a_division_by_zero_whose_result_is_not_used_does_no_harm():
    def divide(divisor, is_used):
        return run_kernel(SOURCE, "divide", torch.tensor([17, 0]), divisor, is_used)

    assert divide(7, 1).tensors[0].tolist() == [3, 5]
    unused = divide(0, 0)
    assert (unused.tensors[0].tolist(), unused.findings) == ([17, 5], [])


def test_a_used_division_by_zero_is_a_crash(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main = """#include "acl/acl.h"
    int main() {
      int64_t* out; aclrtMalloc((void**)&out, 16, ACL_MEM_MALLOC_HUGE_FIRST); aclrtMemset(out, 16, 1, 16);
      divide<<<1, nullptr, nullptr>>>(out, 0, 1);
    }"""
    (tmp_path / "k.asc").write_text(SOURCE + main)
    done = execute_command(["sh", "-c", "bisheng --npu-arch=dav-2201 k.asc -o k && ./k"])
    assert [(each.kind, each.line) for each in done.findings] == [("crash", 4)]


def test_members_that_were_never_set_are_zero():
    assert run_kernel(SOURCE, "unset", torch.tensor([1, 1]), 2).tensors[0].tolist() == [9, 0]


def test_the_host_calls_a_shared_function_without_its_hooks(tmp_path):
    (tmp_path / "k.asc").write_text("""
    __host_aicore__ inline int Twice(const int* n) { return 2 * *n; }
    __host_aicore__ inline int Sum(const int* n) {
      int sum = 0;
      for (int i = 0; i < 2; ++i) sum += Twice(n + i);
      return sum;
    }
    __global__ __vector__ void kernel(__gm__ int* out) { int n[] = {out[0], out[1]}; *out = Sum(n); }
    int main(int count, char**) { int n[] = {count, 20}; return Sum(n); }
    """)
    (tmp_path / "hook.c").write_text("void ascemu_scalar_work() { __builtin_trap(); }")
    script = f"cd '{tmp_path}' && bisheng -c hook.c && bisheng --npu-arch=dav-2201 k.asc hook.o -o k && ./k"
    done = execute_command(["sh", "-c", script])
    assert (done.exit_code, done.findings) == (42, [])
