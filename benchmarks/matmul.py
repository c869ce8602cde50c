"""The emulator's speed on the matmul template with every rule on, against torch on all of the same cores.

It exits 1 if the target is missed. docs/benchmarks.md has the figures.
"""

import sys
import tempfile
from pathlib import Path

from ratios import median_seconds, report

import orchestrator

SIDE = 2048


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        task = orchestrator.new_task(Path(folder, "op"), op_name="my_op", kind="matmul", dtypes="float16")
        options = orchestrator.Options(target="emulator", arch="ascend910b3")
        (run,) = orchestrator.build_tasks(task.directory, options).runs
        inside = [sys.executable, __file__, run.artifacts["library"]]
        return orchestrator.execute_command(inside, options).exit_code


def measure(library: str) -> int:
    import torch
    import torch_npu  # noqa: F401

    torch.ops.load_library(library)
    halves = torch.randn(2, SIDE, SIDE).half()
    a, b = halves.float().unbind()
    on_device = [operand.npu() for operand in halves]
    torch.testing.assert_close(torch.ops.npu.my_op(*on_device).cpu(), (a @ b).half(), rtol=2e-3, atol=2e-3)

    native, emulated = median_seconds(lambda: a @ b, lambda: torch.ops.npu.my_op(*on_device))
    name = f"float16 matmul of {SIDE} cubed / torch's in float32"
    return 0 if report(name, emulated * 1e3, native * 1e3, "ms", 5) else 1


if __name__ == "__main__":
    sys.exit(measure(sys.argv[1]) if sys.argv[1:] else main())
