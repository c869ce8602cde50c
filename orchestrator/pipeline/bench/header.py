"""The comments at the top of a bench file, and the kernels that they name."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from orchestrator.model.errors import UsageError
from orchestrator.model.limits import LARGEST_CODE
from orchestrator.model.options import BENCH_MODES
from orchestrator.system.files import decode_text, read_source
from orchestrator.task.kernels import defined_kernels
from orchestrator.task.model import Task

_ENTRY = re.compile(r"#\s*([A-Za-z][\w-]*)\s*:\s*(.*)")


@dataclass(frozen=True)
class Header:
    mode: str
    kernels: list[str]


def read_header(bench_file: Path, mode: str | None, task: Task) -> Header:
    """`mode` beats the file's."""
    entries = _entries(decode_text(read_source(bench_file, LARGEST_CODE)))
    named = entries.get("kernels") or entries.get("kernel", "")
    header = Header(mode or entries.get("bench-mode") or BENCH_MODES[0], named.replace(",", " ").split())
    if header.mode not in BENCH_MODES:
        raise UsageError(
            f"Unknown bench mode {header.mode!r}.", f"Give --bench-mode {' or '.join(BENCH_MODES)}."
        )
    if header.mode == "msprof":
        _require_kernels(bench_file, header.kernels, task)
    return header


def _entries(text: str) -> dict[str, str]:
    entries: dict[str, str] = {}
    for line in map(str.strip, text.splitlines()):
        if (line and not line.startswith("#")) or (entries and not line):
            break
        if (entry := _ENTRY.fullmatch(line)) and entry[1] != "coding":
            entries[entry[1].lower()] = entry[2]
    return entries


def _require_kernels(bench_file: Path, named: list[str], task: Task) -> None:
    defined = list(dict.fromkeys(defined_kernels(replace(task, project_dir="."))))
    hint = (
        f"The Triton and AscendC kernels of {task.kernel.name} are {', '.join(defined)}."
        if defined
        else f"{task.kernel.name} has no Triton or AscendC kernel: use --bench-mode torch-npu-profiler."
    )
    if not named:
        raise UsageError(f"msprof needs a `# kernels: NAME, ...` line at the top of {bench_file.name}.", hint)
    if unknown := [name for name in named if name not in defined]:
        raise UsageError(
            f"`# kernels:` in {bench_file.name} names {', '.join(unknown)}, which is no kernel.", hint
        )
