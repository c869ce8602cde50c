"""What the microbenchmark prints, and which launch each of its rows is about."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from orchestrator.profiling.model import ProfileError
from orchestrator.profiling.ncu.output import NcuLaunch, find_header

_KERNELS = {"dram_test": "dram_triad", "l2_sweep": "l2_sweep_kernel", "histogram": "histogram_kernel"}
_GPU_LINE = re.compile(r"^GPU: *(.*?)(?:, *L2 MB=([\d.]+))? *\r?$", re.MULTILINE)

Row = dict[str, str]


@dataclass(frozen=True)
class Printed:
    rows: list[Row]
    gpu_line: str = ""
    gpu_name: str = ""
    l2_mb: str = ""


@dataclass(frozen=True)
class Paired:
    row: Row
    launch: NcuLaunch
    launches: int
    """How many the row had, of which `launch` is the last."""


def parse_printed(text: str, warn: Callable[[str], None]) -> Printed:
    names: list[str] = []
    rows = []
    for line in (line for line in text.splitlines() if not line.startswith("==")):
        cells = [cell.strip() for cell in next(csv.reader([line]), [])]
        if line.startswith("test,mode,") or find_header(line):
            names = cells if line.startswith("test,mode,") else []
        elif names and len(cells) == len(names):
            rows.append(dict(zip(names, cells, strict=True)))
        elif names and cells and cells[0] in _KERNELS:
            warn(
                f"This row of the benchmark has {len(cells)} cells under {len(names)} headers, "
                f"and is left out: {line}"
            )
    gpu = _GPU_LINE.search(text)
    return Printed(rows, gpu[0].strip(), gpu[1], gpu[2] or "") if gpu else Printed(rows)


def pair(rows: Sequence[Row], launches: Sequence[NcuLaunch], warn: Callable[[str], None]) -> list[Paired]:
    """Rows whose own kernel was never launched share the launches that no row claims."""
    launched = {kernel for kernel in _KERNELS.values() if any(kernel in launch.kernel for launch in launches)}
    kernels = [kernel if (kernel := _KERNELS.get(row["test"], "")) in launched else "" for row in rows]
    unclaimed = [launch for launch in launches if not any(each and each in launch.kernel for each in kernels)]
    paired: dict[int, Paired] = {}
    for kernel in dict.fromkeys(kernels):
        positions = [position for position, each in enumerate(kernels) if each == kernel]
        own = [launch for launch in launches if kernel in launch.kernel] if kernel else unclaimed
        size, left_over = divmod(len(own), len(positions))
        subject = f"{len(own)} launches{f' of {kernel}' if kernel else ''}"
        if left_over or not size:
            raise ProfileError(
                f"The benchmark printed {len(positions)} rows for {subject}, so they cannot be paired.",
                "Launch the kernel equally often for every row.",
            )
        if size > 1:
            warn(f"There are {subject} for {len(positions)} rows, so each row takes the last of its {size}.")
        paired |= {
            position: Paired(rows[position], launch, size)
            for position, launch in zip(positions, own[size - 1 :: size], strict=True)
        }
    return [paired[position] for position in range(len(rows))]
