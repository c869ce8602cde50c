"""Scripted rounds of an autoresearch loop on one task. It takes about 20 minutes."""

import gc
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ratios import report

import orchestrator
from orchestrator.wa import eval_kernel

ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 300
ADD = "AscendC::Add(y, x0, x1, count);"
# The statement that takes the place of ADD, and the first finding as we and WA call it.
EDITS = {
    "good": ("AscendC::Add(y, x1, x0, count);", None, None),
    "wrong": ("AscendC::Sub(y, x0, x1, count);", "value_mismatch", "precision_fail"),
    "compile error": ("AscendC::Add(y, x0, x2, count);", "compile_error", "ascendc_compile_error"),
    "crash": (f"{ADD} *reinterpret_cast<volatile int*>(8) = 1;", "crash", "segfault_abort"),
    "hang": (f"{ADD} for (volatile int spin = 1; spin;) {{}}", "timeout", "vector_core_timeout"),
}
SCRIPT = ["good"] * 5 + ["wrong", "compile error", "compile error", "crash", "hang"]
ROOM_IN_THE_CACHE = 4 << 20


@dataclass
class Round:
    edit: str
    is_right: bool
    seconds: float
    memory_mib: float
    open_files: int
    processes: int
    cache_bytes: int


def make_task(folder: Path) -> Path:
    orchestrator.new_task(folder, op_name="my_op")
    settings = folder / "task.yaml"
    settings.write_text(settings.read_text().replace("timeout: 30", "timeout: 3"))
    git = ["git", "-C", folder, "-c", "user.name=rounds", "-c", "user.email=rounds@localhost"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Baseline"]):
        subprocess.run([*git, *words], check=True)
    return folder


def processes_using(cache: str) -> int:
    """By their environment, which orphans keep too."""
    count = 0
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            count += path.parent.name != str(os.getpid()) and cache.encode() in path.read_bytes()
        except OSError:
            continue
    return count


def play(task: Path, edit: str, through_the_adapter: bool) -> Round:
    _, ours, theirs = EDITS[edit]
    start = time.perf_counter()
    if through_the_adapter:
        reply = eval_kernel(task, verify_only=True)
        seen = (reply["outcome"], reply.get("failure_signals", {}).get("primary"))
    else:
        (run,) = orchestrator.build_and_verify(task, orchestrator.Options(pinned="HEAD")).runs
        seen = (run.outcome, next((finding.kind for finding in run.findings), None))
    seconds = time.perf_counter() - start
    expected = ("kernel_fail" if ours else "ok", theirs if through_the_adapter else ours)
    if seen != expected:
        print(f"{edit}: expected {expected}, got {seen}")
    gc.collect()
    usage = orchestrator.cache_usage()
    return Round(
        edit,
        seen == expected,
        seconds,
        int(re.findall(r"VmRSS:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024,
        len(list(Path("/proc/self/fd").iterdir())),
        processes_using(usage.folder),
        usage.used_bytes,
    )


def main(scratch: Path) -> bool:
    os.environ.update(ORCHESTRATE_CACHE_DIR=str(scratch / "cache"), ORCHESTRATE_TARGET="emulator")
    task = make_task(scratch / "task")
    orchestrator.build_and_verify(task)
    # So tight that the rounds would overrun it.
    limit = int((orchestrator.cache_usage().used_bytes + ROOM_IN_THE_CACHE) / 0.9) >> 10
    os.environ["ORCHESTRATE_CACHE_LIMIT"] = f"{limit}K"
    kernel = task / "ascendc_op/op_kernel/my_op_kernel.asc"
    source, shuffler, rounds = kernel.read_text(), random.Random(0), []
    edits = [edit for _ in range(ROUNDS // len(SCRIPT)) for edit in shuffler.sample(SCRIPT, len(SCRIPT))]
    for number, edit in enumerate(edits):
        kernel.write_text(
            source.replace(ADD, EDITS[edit][0]) + f'extern "C" int edit() {{ return {number}; }}\n'
        )
        rounds.append(play(task, edit, through_the_adapter=number % 2 == 1))

    print(
        f"{sum(each.is_right for each in rounds)} of {len(rounds)} verdicts are right: {dict(Counter(edits))}"
    )
    sixth = len(rounds) // 6
    early, late = rounds[sixth : 2 * sixth], rounds[-sixth:]
    seconds = [
        statistics.median(each.seconds for each in part if each.edit == "good") for part in (late, early)
    ]
    memory = [max(each.memory_mib for each in part) for part in (late, early)]
    files = [max(each.open_files for each in part) for part in (late, early)]
    print(f"most processes left after a round: {(left := max(each.processes for each in rounds))}")
    met = [
        report("a good round, last sixth / second sixth", *seconds, "s", 1.2),
        report("memory, likewise", *memory, "MiB", 1.05),
        report("open files, likewise", *files, "files", 1),
        report(
            "the largest cache / its limit",
            max(r.cache_bytes for r in rounds) / 2**20,
            limit / 1024,
            "MiB",
            1,
        ),
    ]
    return all(met) and not left and all(each.is_right for each in rounds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(Path(folder)))
