"""The emulator's speed on a register kernel with every rule on, against torch on one thread.

It exits 1 if the target is missed. docs/benchmarks.md has the figures.
"""

import ctypes
import subprocess
import sys
import tempfile
from pathlib import Path

from ratios import median_seconds, report

import orchestrator

ELEMENTS = 16 * 2**20
CORES = 64


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        options = orchestrator.Options(target="emulator", arch="dav-3510")
        return orchestrator.execute_command([sys.executable, __file__, f"{folder}/add.so"], options).exit_code


def measure(library: str) -> int:
    import torch
    import torch_npu  # noqa: F401

    source = Path(__file__).with_name("register_add.asc")
    subprocess.run(["bisheng", "--npu-arch=dav-3510", "-shared", source, "-o", library], check=True)
    kernel = ctypes.CDLL(library).add
    torch.set_num_threads(1)
    x, y = torch.randn(2, ELEMENTS).unbind()
    inputs = x.npu(), y.npu()

    def add() -> torch.Tensor:
        z = torch.empty_like(inputs[0])
        addresses = (ctypes.c_void_p(each.data_ptr()) for each in (*inputs, z))
        kernel(ctypes.c_uint32(CORES), None, None, *addresses, ctypes.c_int64(ELEMENTS))
        return z

    assert torch.equal(add().cpu(), x + y)
    native, emulated = median_seconds(lambda: x + y, add)
    name = "register add on 16M floats / single-threaded x + y"
    return 0 if report(name, emulated * 1e3, native * 1e3, "ms", 4) else 1


if __name__ == "__main__":
    sys.exit(measure(sys.argv[1]) if sys.argv[1:] else main())
