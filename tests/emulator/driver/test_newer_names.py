"""Names that the oldest CANN for a chip lacks, and code that only looks like them."""

import pytest

from orchestrator import Options, execute_command
from orchestrator.model.errors import UsageError

SOURCE = """\
#include "kernel_operator.h"
#include "tiling/platform/platform_ascendc.h"
using namespace AscendC;
namespace own {
__aicore__ inline int GetBitCount(int x) { return x; }
struct Limits { __aicore__ void Clamp() {} };
__aicore__ inline int Use(Limits limits) { limits.Clamp(); return 2 * GetBitCount(3); }
}
__global__ __vector__ void k() {
  LocalTensor<float> x;
  DisableDmaAtomic();
  AscendC::ReduceRepeat<ReduceType::SUM>(x, x, 64, 1, 1, 1, 8);
  DisableDmaAtomic();  // MulAddRelu
#if 0
  MulAddRelu(x, x, x, 8);
#endif
  printf("CountLeadingZero(1)");
}
auto Arch(platform_ascendc::PlatformAscendC* platform) { return platform->GetCurNpuArch(); }
"""
NINE = [(11, "DisableDmaAtomic needs CANN 9.0"), (19, "PlatformAscendC::GetCurNpuArch needs CANN 9.0")]
LATER = [(12, "ReduceRepeat needs CANN 9.1")]


@pytest.mark.parametrize(
    ("arch", "cann", "expected"),
    [("dav-2201", None, sorted(NINE + LATER)), ("dav-2201", "9.0.1", LATER), ("dav-3510", None, LATER)],
)
def test_first_use_is_an_advisory_warning(tmp_path, arch, cann, expected):
    (source := tmp_path / "k.asc").write_text(SOURCE)
    command = ["bisheng", f"--npu-arch={arch}", "-c", str(source), "-o", f"{source}.o"]
    done = execute_command(command, Options(cann=cann, strict=True))
    assert done.exit_code == 0
    assert [(each.line, each.message.removesuffix(" or later.")) for each in done.findings] == expected


@pytest.mark.parametrize("release", ["8.3.RC1", "latest", ""])
def test_release_must_be_one_that_is_supported(release):
    with pytest.raises(UsageError, match="The CANN release cannot be"):
        Options(cann=release)
