"""`merge-trace` against Python's own JSON, as whole processes.

It exits 1 if a target is missed. docs/benchmarks.md has the figures.
"""

import json
import sys
import tempfile
from pathlib import Path

from captures import write_timeline
from ratios import ORCHESTRATE, median_seconds, peak_mib, report

ROUND_TRIP = [sys.executable, "-c", "import json, sys; json.dumps(json.load(open(sys.argv[1])))"]
CORES, TASKS_PER_CORE = 48, 2


def write_cycle_trace(path: Path, invocations: int) -> Path:
    def event(invocation: int, core: int, task: int) -> dict[str, object]:
        cycle = 5000 * invocation + 1000 * task
        arguments = {
            "rank": 0,
            "device_id": 0,
            "core_type": "AIV",
            "block_id": core,
            "task_id": task,
            "desc_id": task,
            "stage_task_index": task,
            "task_number": task + 1,
            "start_cycle": cycle,
            "end_cycle": cycle + 900,
            "core_entry_cycle": cycle,
            "invocation_id": invocation,
        }
        return {
            "name": "task",
            "ph": "X",
            "cat": "MegaKernelInternal",
            "pid": 0,
            "tid": core,
            "ts": 20.0 * task,
            "dur": 18.0,
            "args": arguments,
        }

    # Piece by piece, because a child's peak memory starts from ours.
    with path.open("w", encoding="utf-8") as file:
        file.write('{"megaKernelCycleTrace": {"schemaVersion": 1}, "traceEvents": [')
        for number in range(invocations):
            events = [event(number, core, task) for core in range(CORES) for task in range(TASKS_PER_CORE)]
            file.write(("," if number else "") + json.dumps(events)[1:-1])
        file.write("]}")
    return path


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_timeline(framework := folder / "trace.json", 200 * 10**6, kernel="MegaKernel")
        few, many = (write_cycle_trace(folder / f"{count}.json", count) for count in (200, 2000))
        commands = [
            *(
                [*ORCHESTRATE, "merge-trace", framework, each, "-o", folder / "out.json"]
                for each in (few, many)
            ),
            *([*ROUND_TRIP, each] for each in (framework, few, many)),
        ]
        ours, tenfold, theirs, of_few, of_many = median_seconds(
            *(lambda command=command: peak_mib(command) for command in commands), rounds=3
        )
        met = [
            report("200 invocations into 200 MB / load and dumps", ours, theirs, "s", 1),
            report("its memory / theirs", peak_mib(commands[0]), peak_mib(commands[2]), "MiB", 1),
            report(
                "1,800 more invocations / load and dumps of those", tenfold - ours, of_many - of_few, "s", 1
            ),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
