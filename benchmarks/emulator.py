"""The emulator's speed with every rule on, as ratios measured side by side.

It exits 1 if a target is missed. docs/benchmarks.md has the figures.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from ratios import median_seconds, report

import orchestrator

ELEMENTS = 16 * 2**20


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        task = orchestrator.new_task(Path(folder, "op"), op_name="my_op").directory
        options = orchestrator.Options(target="emulator", arch="ascend910b3")
        (run,) = orchestrator.build_tasks(task, options).runs
        inside = [sys.executable, __file__, str(task), run.artifacts["library"]]
        return orchestrator.execute_command(inside, options).exit_code


def measure(task: Path, library: str) -> int:
    import torch
    import torch_npu  # noqa: F401

    torch.set_num_threads(1)
    torch.ops.load_library(library)
    x, y = torch.randn(2, ELEMENTS).unbind()
    small = x.npu(), y.npu()
    large = x.repeat(10).npu(), y.repeat(10).npu()
    assert torch.equal(torch.ops.npu.my_op(*small).cpu(), x + y)

    def add(inputs: tuple[torch.Tensor, torch.Tensor]) -> Callable[[], object]:
        return lambda: torch.ops.npu.my_op(*inputs)

    native, emulated, tenfold = median_seconds(lambda: x + y, add(small), add(large))
    ranges, tenfold_ranges = (tracked_ranges(add(inputs), task / "launches") for inputs in (small, large))
    kernel = str(task / "ascendc_op/op_kernel/my_op_kernel.asc")
    compiling, importing = median_seconds(
        lambda: subprocess.run(
            ["bisheng", "--npu-arch=dav-2201", "-c", kernel, "-o", task / "k.o"], check=True
        ),
        lambda: subprocess.run([sys.executable, "-c", "import torch"], check=True),
    )
    met = [
        report("kernel on 16M floats / single-threaded x + y", emulated * 1e3, native * 1e3, "ms", 4),
        report("time per tile at 160M / at 16M", tenfold * 1e2, emulated * 1e3, "ms per 16M", 1.25),
        report("tracked ranges per tile at 160M / at 16M", tenfold_ranges / 10, ranges, "per 16M", 1.25),
        report("compiling the kernel file / import torch", compiling, importing, "s", 1),
    ]
    return 0 if all(met) else 1


def tracked_ranges(call: Callable[[], object], log: Path) -> int:
    """The rules' memory: the most ranges that they held during a launch."""
    os.environ["ASCEND_EMULATOR_LAUNCH_LOG"] = str(log)
    call()
    del os.environ["ASCEND_EMULATOR_LAUNCH_LOG"]
    return int(json.loads(log.read_text().splitlines()[-1])["tracked_ranges"])


if __name__ == "__main__":
    sys.exit(measure(Path(sys.argv[1]), sys.argv[2]) if sys.argv[1:] else main())
