"""A host function and a device function of one name: each side calls its own."""

from orchestrator import execute_command

SOURCE = """\
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__aicore__ inline int Side(int n) { return 10 + n; }
int Side(int n) { return 20 + n; }
namespace util {
template <typename T> T Max(T a, T b) { return 30; }
template <typename T> __aicore__ T Max(T a, T b) { return 40; }
}
using namespace util;
int Elsewhere();
__aicore__ inline long Elsewhere() { return 50; }
struct Both {
  int OnHost() { return ::Side(1); }
  __aicore__ int OnDevice() { return Side(1); }
};
struct Namesake { int Side(int) { return 70; } };
const int kAtStart = Side(2);

__global__ __vector__ void k(__gm__ int* out) {
  LocalTensor<float> x(TPosition::VECCALC, 0, 8);
  Max(x, x, x, 8);
  out[0] = Side(0), out[1] = Max(1, 2), out[2] = Elsewhere(), out[3] = Both().OnDevice();
}

int main() {
  int *out, got[4];
  aclrtMalloc((void**)&out, sizeof(got), ACL_MEM_MALLOC_HUGE_FIRST);
  k<<<1, nullptr, nullptr>>>(out);
  aclrtMemcpy(got, sizeof(got), out, sizeof(got), ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("device %d %d %d %d\\n", got[0], got[1], got[2], got[3]);
  std::printf("host %d %d %d %d", Side(0), util::Max(1, 2), Elsewhere(), Both().OnHost());
  std::printf(" %d %d\\n", Namesake().Side(0), kAtStart);
}
"""


def test_each_side_calls_its_own(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.asc").write_text("#include <cstdio>\n" + SOURCE)
    (tmp_path / "other.cpp").write_text("int Elsewhere() { return 60; }\n")
    script = "bisheng -c other.cpp && bisheng --npu-arch=dav-2201 k.asc other.o -o k && ./k"
    done = execute_command(["sh", "-c", script])
    assert (done.exit_code, done.findings) == (0, [])
    assert capfd.readouterr().out.splitlines() == ["device 10 40 50 11", "host 20 30 60 21 70 22"]


def test_two_on_one_side_are_still_a_mistake(tmp_path, capfd):
    path = tmp_path / "k.asc"
    path.write_text("__aicore__ int F() { return 1; }\nint F() { return 2; }\nint F() { return 3; }\n")
    done = execute_command(["bisheng", "--npu-arch=dav-2201", "-c", str(path), "-o", f"{path}.o"])
    errors = [line for line in capfd.readouterr().err.splitlines() if ": error: " in line]
    assert (done.exit_code, done.findings, len(errors)) == (1, [], 1)
    assert errors[0].startswith(f"{path}:3:")
    assert errors[0].endswith("redefinition of 'F'")


TIED = """\
#include <cstdio>
#include "acl/acl.h"
__aicore__ inline int Pick(uint64_t, uint64_t) { return 1; }
__host_aicore__ inline int Pick(int64_t, int64_t) {
  return 2;
}
__global__ __vector__ void k(__gm__ int* out) { out[0] = Pick(1, 2), out[1] = Pick(1l, 2l); }
int main() {
  int *out, got[2];
  aclrtMalloc((void**)&out, sizeof(got), ACL_MEM_MALLOC_HUGE_FIRST);
  k<<<1, nullptr, nullptr>>>(out);
  aclrtMemcpy(got, sizeof(got), out, sizeof(got), ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%d %d %d\\n", got[0], got[1], Pick(1, 2));
}
"""


def test_a_tie_goes_to_the_function_of_the_callers_side(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.asc").write_text(TIED)
    done = execute_command(["sh", "-c", "bisheng --npu-arch=dav-2201 k.asc -o k && ./k"])
    assert (done.exit_code, done.findings, capfd.readouterr().out) == (0, [], "1 2 2\n")
