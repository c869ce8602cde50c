"""What estimating adds to the emulator's time and memory, as ratios measured side by side.

It exits 1 if a target is missed. docs/benchmarks.md has the figures.
"""

import ctypes
import gc
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import psutil
from ratios import median_seconds, report

import orchestrator
from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.estimates.recording import Estimator
from orchestrator.emulator.estimates.replay import Replayer
from orchestrator.model.chips import find_chip
from orchestrator.profiling.collectors import COLLECTORS
from orchestrator.profiling.collectors.plan import Plan
from orchestrator.profiling.estimated_timeline import write_timeline
from orchestrator.profiling.recording import summarize_recording

CHIP = find_chip("ascend910b3")
ELEMENTS = {"the template": 16 * 2**20, "tiny copies": 40 * 2**14, "a scalar loop": 40 * 2**16}

Call = Callable[[], object]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        task = orchestrator.new_task(Path(folder, "op"), op_name="my_op").directory
        options = orchestrator.Options(target="emulator", arch=CHIP.name)
        (run,) = orchestrator.build_tasks(task, options).runs
        inside = [sys.executable, __file__, "measure", folder, run.artifacts["library"]]
        return orchestrator.execute_command(inside, options).exit_code


def measure(folder: Path, library: str) -> int:
    make_call, met = calls_of(folder, library), []
    with Replayer(replay_program()) as replayer:
        estimator = Estimator(replayer, costs_of(CHIP))
        for name, elements in ELEMENTS.items():
            met.append(compare_times(name, make_call(name, elements), estimator, folder))
    for name, elements in ELEMENTS.items():
        met += compare_memory(name, make_call(name, elements), make_call(name, 10 * elements), folder)
    return 0 if all(met) else 1


def calls_of(folder: Path, library: str) -> Callable[[str, int], Call]:
    import torch
    import torch_npu  # noqa: F401

    torch.set_num_threads(1)
    torch.ops.load_library(library)
    source, built = Path(__file__).with_name("event_heavy.asc"), folder / "event_heavy.so"
    subprocess.run(
        ["bisheng", f"--npu-arch={CHIP.npu_arch}", "-O2", "-shared", source, "-o", built], check=True
    )
    kernels = ctypes.CDLL(str(built))
    gc.freeze()  # The stage estimates in a process without torch, whose objects would slow each collection.

    def make_call(name: str, elements: int) -> Call:
        x, y = torch.ones(elements).npu(), torch.ones(elements).npu()

        def call() -> torch.Tensor:
            if name == "the template":
                return torch.ops.npu.my_op(x, y)
            kernel = kernels.tiny_copies if name == "tiny copies" else kernels.scalar_loop
            addresses = (ctypes.c_void_p(tensor.data_ptr()) for tensor in (x, y))
            kernel(CHIP.vector_cores, None, None, *addresses, ctypes.c_int64(elements // CHIP.vector_cores))
            return y

        assert bool((call().cpu() == 2).all()), f"{name} is wrong"
        return call

    return make_call


def compare_times(name: str, call: Call, estimator: Estimator, folder: Path) -> bool:
    def profile() -> None:
        with tempfile.TemporaryDirectory(dir=folder) as recording:
            record(call, Path(recording))
            estimate(estimator, Path(recording))

    alone, profiled = median_seconds(call, profile)
    return report(f"{name}: time added / the emulator's", (profiled - alone) * 1e3, alone * 1e3, "ms", 0.5)


def compare_memory(name: str, small: Call, large: Call, folder: Path) -> list[bool]:
    """The kernel's process holds the tensors too, so its yardstick is the launch without a trace."""
    tracing, estimating = [], []
    for call in (small, large):
        with tempfile.TemporaryDirectory(dir=folder) as recording:
            tracing.append(peak_mib_during(record, call, Path(recording)))
            estimating.append(float(subprocess.check_output([sys.executable, __file__, "peak", recording])))
    return [
        report(f"{name}: memory to estimate, tenfold / as is", estimating[1], estimating[0], "MiB", 1.25),
        report(f"{name}: tenfold, memory traced / untraced", tracing[1], peak_mib_during(large), "MiB", 1.05),
    ]


def record(call: Call, recording: Path) -> None:
    COLLECTORS["emulator"].record(call, recording, Plan(warmup=0))


def estimate(estimator: Estimator, recording: Path) -> None:
    """What the stage `profile` does with its costliest case."""
    write_timeline(recording, (launch.timeline() for launch in estimator.estimate(recording)))
    summary = summarize_recording(recording, 1)
    assert summary.estimate, summary.no_estimate


def print_peak(recording: Path) -> None:
    """Of a process without torch, and of the replay program that it starts."""
    with Replayer(replay_program()) as replayer:
        estimate(Estimator(replayer, costs_of(CHIP)), recording)
        (replay,) = (child for child in psutil.Process().children(recursive=True) if child.name() == "replay")
        print(peak_mib_of(os.getpid()) + peak_mib_of(replay.pid))


def replay_program() -> Path:
    return Path(os.environ["ASCEND_TOOLKIT_HOME"], "libexec", "replay")


def peak_mib_during(function: Callable[..., object], *arguments: object) -> float:
    Path("/proc/self/clear_refs").write_text("5")  # Starts the peak anew.
    function(*arguments)
    return peak_mib_of(os.getpid())


def peak_mib_of(process: int) -> float:
    (kib,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(kib) / 1024


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["measure", folder, library]:
            sys.exit(measure(Path(folder), library))
        case ["peak", recording]:
            print_peak(Path(recording))
        case _:
            sys.exit(main())
