"""Stands in for `torch_npu.profiler`, with the signatures of torch-npu 2.13 and no others.

A finished recording holds the kernel_details.csv that `STAND_IN_KERNEL_DETAILS` names. Its steps are
replayed in turn, one for each recorded step; a file without `Step Id` is copied as it is. Without the
variable, the recording is that of a program which launched nothing.
"""

import csv
import enum
import itertools
import os
import shutil
import socket
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any


class ProfilerActivity(enum.Enum):
    CPU = 0
    NPU = 1


ProfilerLevel = enum.Enum("ProfilerLevel", "Level0 Level1 Level2 Level_none")
ExportType = enum.Enum("ExportType", "Text Db")
AiCMetrics = enum.Enum(
    "AiCMetrics",
    "PipeUtilization ArithmeticUtilization Memory MemoryL0 MemoryUB ResourceConflictRatio L2Cache "
    "MemoryAccess AiCoreNone",
)


@dataclass
class _ExperimentalConfig:
    profiler_level: Any = ProfilerLevel.Level0
    aic_metrics: Any = AiCMetrics.PipeUtilization
    l2_cache: bool = False
    msprof_tx: bool = False
    mstx: bool = False
    data_simplification: bool = True
    record_op_args: bool = False
    op_attr: bool = False
    gc_detect_threshold: float | None = None
    export_type: Any = ExportType.Text
    host_sys: list | None = None
    mstx_domain_include: list | None = None
    mstx_domain_exclude: list | None = None
    sys_io: bool = False
    sys_interconnection: bool = False


@dataclass
class schedule:
    wait: int
    active: int
    warmup: int = 0
    repeat: int = 0
    skip_first: int = 0
    skip_first_wait: int = 0


def tensorboard_trace_handler(dir_name=None, worker_name=None, analyse_flag=True, async_mode=False):
    if not isinstance(dir_name, str):
        raise TypeError("torch_npu ignores a dir_name that is not a str")
    name = f"{worker_name or socket.gethostname()}_{os.getpid()}_20260101000000000_ascend_pt"
    return lambda recording: _export(recording, Path(dir_name, name, "ASCEND_PROFILER_OUTPUT"))


@dataclass(kw_only=True)
class profile:
    activities: Any = None
    schedule: Any = None
    on_trace_ready: Any = None
    record_shapes: bool = False
    profile_memory: bool = False
    with_stack: bool = False
    with_flops: bool = False
    with_modules: bool = False
    experimental_config: Any = None
    execution_trace_observer: Any = None
    custom_trace_id_callback: Any = None
    use_cuda: bool | None = None

    def __enter__(self):
        self.step_num = 0
        first = self.schedule.skip_first + self.schedule.wait + self.schedule.warmup
        self.recorded_steps = range(first, first + self.schedule.active)
        return self

    def __exit__(self, *exception):
        pass

    def step(self):
        self.step_num += 1
        if self.step_num == self.recorded_steps.stop:
            self.on_trace_ready(self)


def _export(recording, output):
    output.mkdir(parents=True)
    source = os.environ.get("STAND_IN_KERNEL_DETAILS")
    if (recording.experimental_config or _ExperimentalConfig()).profiler_level != ProfilerLevel.Level0:
        host_calls = ["acl,aclrtSynchronizeDeviceWithTimeout", *(["node,launch"] if source else [])]
        (output / "api_statistic.csv").write_text("\n".join(["Level,API Name", *host_calls]))
    if source:
        _replay(Path(source), output / "kernel_details.csv", recording)


def _replay(source, target, recording):
    with source.open(newline="") as file:
        rows = list(csv.DictReader(file))
    if not rows or "Step Id" not in rows[0]:
        shutil.copyfile(source, target)
        return
    has_step_marks = ProfilerActivity.CPU in (recording.activities or ProfilerActivity)
    headers = [header for header in rows[0] if has_step_marks or header != "Step Id"]
    steps = [list(step) for _, step in itertools.groupby(rows, key=lambda row: row["Step Id"])]
    with target.open("w", newline="") as file:
        writer = csv.DictWriter(file, headers, extrasaction="ignore")
        writer.writeheader()
        for number, step in zip(recording.recorded_steps, itertools.cycle(steps)):
            for row in step:
                start = Decimal(row["Start Time(us)"]) + number * 10**8
                writer.writerow({**row, "Step Id": number, "Start Time(us)": f"{start}\t"})
