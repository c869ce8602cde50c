"""The emulator's speed on a SIMT add with every rule on, against torch on one thread.

It exits 1 if a target is missed. docs/benchmarks.md has the figures.
"""

import ctypes
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from ratios import median_seconds, report

import orchestrator

ELEMENTS = 16 * 2**20


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        options = orchestrator.Options(target="emulator", arch="dav-3510")
        return orchestrator.execute_command([sys.executable, __file__, f"{folder}/add.so"], options).exit_code


def measure(library: str) -> int:
    import torch
    import torch_npu  # noqa: F401

    source = Path(__file__).with_suffix(".asc")
    subprocess.run(
        ["bisheng", "--npu-arch=dav-3510", "--enable-simt", "-shared", source, "-o", library], check=True
    )
    launch = ctypes.CDLL(library).add
    torch.set_num_threads(1)
    x, y = torch.randn(2, ELEMENTS).unbind()
    inputs = x.npu(), y.npu()

    def add(strides: bool) -> torch.Tensor:
        z = torch.empty_like(inputs[0])
        launch(*(ctypes.c_void_p(each.data_ptr()) for each in (*inputs, z)), ELEMENTS, strides)
        return z

    assert all(torch.equal(add(strides).cpu(), x + y) for strides in (False, True))
    native, *emulated = median_seconds(lambda: x + y, partial(add, False), partial(add, True))
    met = [
        report(
            f"SIMT add of 16M floats, {form} / single-threaded x + y", seconds * 1e3, native * 1e3, "ms", 30
        )
        for form, seconds in zip(("a thread each", "in strides"), emulated, strict=True)
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(measure(sys.argv[1]) if sys.argv[1:] else main())
