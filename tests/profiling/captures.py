"""Small captures in the vendor's formats."""

import json
import struct

LAUNCH_HEADER = ["Device_id", "Op Name", "OP Type", "Task Type", "Task Start Time(us)", "Task Duration(us)"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def launch(op_type="Add", us=100, name=None, core="AI_VECTOR_CORE", device=0, **counters):
    return [device, name or f"aclnn{op_type}_{op_type}", op_type, core, us], counters


def op_summary(*launches):
    columns = list(dict.fromkeys(column for _, counters in launches for column in counters))
    lines = [LAUNCH_HEADER + [f"{c}(us)" if c.endswith("time") else f"{c}_ratio" for c in columns]]
    for index, ((*cells, us), counters) in enumerate(launches):
        start = f"{1780295077844859 + 2000 * index}.030\t"
        lines.append([*cells, start, us, *(counters.get(column, "N/A") for column in columns)])
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def op_statistic(*rows):
    lines = [f"0,{kind},AI_VECTOR_CORE,{n},{us},{us / n},{us / n},{us / n},0" for kind, n, us in rows]
    header = (
        "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)"
    )
    return "\n".join([header, *lines]) + "\n"


def block(kind, content):
    payload = json.dumps(content).encode()
    padding = -len(payload) % 4
    return struct.pack("<QBB", len(payload) + padding, kind, padding) + b"ZZ" + payload + bytes(padding)
