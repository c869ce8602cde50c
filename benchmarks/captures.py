"""Large made-up captures, with the columns and the spelling of torch_npu's."""

import json
import random
from pathlib import Path

START_US = 1780295077844859
_TYPES = [f"Operator{number}" for number in range(60)]
_CUBE, _VECTOR = ("mac", "scalar", "mte1", "mte2", "fixpipe"), ("vec", "scalar", "mte2", "mte3")
_ROWS_AT_ONCE = 2000


def write_kernel_details(path: Path, size: int) -> None:
    chance = random.Random(0)
    pipes = [*(f"aic_{pipe}" for pipe in _CUBE), *(f"aiv_{pipe}" for pipe in _VECTOR)]
    header = (
        "Step Id,Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,Start Time(us),"
        "Duration(us),Wait Time(us),Block Dim,Mix Block Dim,HF32 Eligible,Input Shapes,Input Data Types,"
        "Input Formats,Output Shapes,Output Data Types,Output Formats,Context ID,aicore_time(us),"
        "aic_total_cycles,aiv_time(us),aiv_total_cycles,"
        + "".join(f"{pipe}_time(us),{pipe}_ratio," for pipe in pipes)
        + "aic_icache_miss_rate,aiv_icache_miss_rate,cube_utilization(%)\n"
    )

    def row() -> str:
        kind, us = chance.choice(_TYPES), chance.uniform(2, 90)
        counters = "".join(f"{us * (ratio := chance.random()):.3f},{ratio:.3f}," for _ in pipes)
        return (
            f"1,0,4294967295,7,2,aclnn{kind}_{kind}AiCore_{kind},{kind},dynamic,MIX_AIC,%d.030\t,{us:.3f},1.25,24,48,NO,"
            f'"""32,1024;1024,1024""",FLOAT16;FLOAT16,ND;ND,"""32,1024""",FLOAT16,ND,N/A,'
            f"{us * 0.9:.3f},151234,{us * 0.8:.3f},301234,{counters}0.004,0.011,78.2\n"
        )

    _repeat(path, header, "".join(row() for _ in range(_ROWS_AT_ONCE)), "", size)


def write_timeline(path: Path, size: int, kernel: str = "aclnnAdd_AddAiCore_Add") -> None:
    """A launch every 100 us. The first 2,000 are of `kernel`."""

    def lane(pid: int, name: str) -> str:
        return json.dumps({"ph": "M", "name": "process_name", "pid": pid, "tid": 0, "args": {"name": name}})

    def events(name: str) -> str:
        arguments = {
            "Model Id": 4294967295,
            "Task Type": "AI_VECTOR_CORE",
            "Physic Stream Id": 2,
            "Task Id": 7,
        }
        on_device = {
            "name": name,
            "pid": 2,
            "tid": 2,
            "ts": "%d.030",
            "dur": 80.02,
            "ph": "X",
            "args": arguments,
        }
        call = {
            "name": "Node@launch",
            "pid": 1,
            "tid": 9,
            "ts": f"{START_US}.5",
            "dur": 4.2,
            "ph": "X",
            "args": {"level": "node"},
        }
        in_torch = {
            "ph": "X",
            "name": "aten::add",
            "pid": 3,
            "tid": 9,
            "ts": f"{START_US}.1",
            "dur": 9.1,
            "cat": "cpu_op",
            "args": {"Sequence number": -1},
        }
        return "".join(f"{json.dumps(event)}, " for event in (on_device, call, in_torch)) * _ROWS_AT_ONCE

    first = events(kernel) % tuple(range(START_US - 100 * _ROWS_AT_ONCE, START_US, 100))
    _repeat(
        path,
        f"[{first}",
        events("aclnnMul_MulAiCore_Mul"),
        f"{lane(1, 'CANN')}, {lane(2, 'Ascend Hardware')}]",
        size,
    )


def _repeat(path: Path, head: str, rows: str, tail: str, size: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        written, start = file.write(head), START_US
        while written < size:
            written += file.write(rows % tuple(range(start, start := start + 100 * _ROWS_AT_ONCE, 100)))
        file.write(tail)
