"""What the blocks of a visualize_data.bin say about its kernel. Numbers in them are often strings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from orchestrator.profiling.model import Detail, ProfileError
from orchestrator.profiling.readers.blocks import read_blocks

CORE_TYPES = {
    "vector": "AI_VECTOR_CORE",
    "aiv": "AI_VECTOR_CORE",
    "cube": "AI_CORE",
    "aic": "AI_CORE",
    "mix": "MIX_AIC",
}

_UNITS = {"MTE1": "mte1", "MTE2": "mte2", "MTE3": "mte3", "FIXP": "fixpipe", "Scalar": "scalar"}
_VECTOR_PATHS = ("L2 to UB", "UB to L2", "UB to Vector", "Vector to UB")
_PATHS = (
    *("GM to L2", "L2 to GM", "L2 to L1", "L1 to L2", "L1 to L0A", "L1 to L0B", "L0A to Cube", "L0B to Cube"),
    *("Cube to L0C", "L0C to Cube", "L0C to L2", "L0C to L1", *_VECTOR_PATHS),
    *(f"{path} (second core)" for path in _VECTOR_PATHS),
)
_PERCENT_UNIT = 3


@dataclass
class Visualized:
    launch: dict[str, Any] | None = None
    """A row for a batch of launches."""
    chip: str | None = None
    details: list[Detail] = field(default_factory=list)


def read_visualized(path: Path) -> Visualized:
    blocks = read_blocks(path)
    content = {block.type: block.json() for block in blocks if block.type in (5, 6, 8, 9, 12, 13)}
    listed = [[str(index), block.name, f"{block.size:,}"] for index, block in enumerate(blocks)]
    try:
        advice = [[line] for line in dict.fromkeys(_advice(list(content.values())))]
        details = [
            *_pipe_load(content.get(6, {})),
            *_memory(content.get(8, {})),
            *_roofline(content.get(13, {})),
            Detail("The vendor's advice", ["Advice"], advice),
            Detail("Blocks", ["Index", "Content", "Bytes"], listed),
        ]
        launch = _launch(content) if 5 in content else None
    except (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError) as error:
        message = f"{path} is unsupported: a block has an unknown layout ({type(error).__name__}: {error})."
        raise ProfileError(message, "--block N prints a block as it is.") from error
    subject = launch["name"] if launch else path.name
    named = [msgspec.structs.replace(detail, subject=subject) for detail in details if detail.rows]
    chip = content.get(5, {}).get("soc")
    return Visualized(launch, chip if isinstance(chip, str) else None, named)


def _launch(content: dict[int, Any]) -> dict[str, Any]:
    base = content[5]
    own_side = "aiv" if CORE_TYPES.get(base["op_type"]) == "AI_VECTOR_CORE" else "aic"
    percentages: dict[str, list[Any]] = {}
    for core in content.get(8, {}).get("core_memory_map", []):
        for unit, pipe in (("Cube", "aic_mac"), ("Vector", "aiv_vec"), ("Vector1", "aiv_vec")):
            percentages.setdefault(pipe, []).append(core.get(unit, {}).get("ratio"))
    for block in content.get(9, {}).get("table_per_block", []):
        # The oldest files have other columns here, whose rate is not a share of the core's time.
        for table in block["table_detail"]:
            title = table["table_name"]
            if not (title.startswith("Pipe") and "wait cycles" in table["header_name"]):
                continue
            side = "aic" if "Cube" in title else "aiv" if "Vector" in title else own_side
            for row in table["row"]:
                percentages.setdefault(f"{side}_{_UNITS.get(row['name'])}", []).append(row["value"][-1])
    ratios = {pipe: mean / 100 for pipe, values in percentages.items() if (mean := _mean(values)) is not None}
    return {
        "name": str(base["name"]),
        "op_type": str(base["name"]),
        "core_type": CORE_TYPES.get(base["op_type"], str(base["op_type"])),
        "device": str(base["device_id"]) if "device_id" in base else None,
        "duration_ns": _count(round(float(base["duration"]) * 1000)),
        "blocks": _count(int(base["block_dim"])),
        **_core_times(base, own_side),
        **ratios,
    }


def _count(number: int) -> int:
    if not 0 <= number < 2**62:
        raise ValueError("a duration or a count is out of range")
    return number


def _core_times(base: dict[str, Any], own_side: str) -> dict[str, float]:
    table = base.get("mix_block_detail") or base.get("block_detail") or []
    if isinstance(table, dict):
        rows, titles = [row["value"][1:] for row in table["row"]], table["head_name"][1:]
    else:
        rows, titles = [row["duration"] for row in table], []
    longest: dict[str, float] = {}
    for row in rows:
        for place, value in enumerate(row):
            title = titles[place].lower() if place < len(titles) else ""
            is_cube = "cube" in title or ("vector" not in title and own_side == "aic" and place == 0)
            column = "cube_us" if is_cube else "vector_us"
            longest[column] = max(longest.get(column, 0.0), _mean([value]) or 0.0)
    return longest


def _pipe_load(chart: dict[str, Any]) -> Iterator[Detail]:
    loads: dict[tuple[str, str], list[Any]] = {}
    for entry in chart.get("subblock_detail", []):
        item = entry.get("data_detail", entry)
        scale = 1 if item["unit"] == _PERCENT_UNIT else 100
        loads.setdefault((str(entry["block_type"]), str(item["name"])), []).append(
            scale * (_mean([item["value"]]) or 0)
        )
    rows = [[*key, f"{fmean(values):.1f}", f"{max(values):.1f}"] for key, values in loads.items()]
    yield Detail("Pipe load", ["Core", "Unit", "Mean %", "Most %"], rows)


def _memory(memory_map: dict[str, Any]) -> Iterator[Detail]:
    cores = memory_map.get("core_memory_map", [])
    by_path: dict[int, list[dict[str, Any]]] = {}
    for unit in (unit for core in cores for unit in core["memory_unit"]):
        by_path.setdefault(int(unit["memory_path"]), []).append(unit)
    rows = [
        [
            _PATHS[path] if 0 <= path < len(_PATHS) else f"path {path}",
            *(_figure(_mean([unit.get(key) for unit in units])) for key in ("bandwidth", "peak_ratio")),
        ]
        for path, units in sorted(by_path.items())
    ]
    yield Detail("Memory, for a mean core", ["Path", "GB/s", "% of peak"], rows)
    hits, requests = (
        _mean([core.get("L2cache", {}).get(key) for core in cores]) for key in ("hit", "total_request")
    )
    yield Detail("L2 cache", ["Hit rate"], [[f"{(hits or 0) / requests:.1%}"]] if requests else [])


def _roofline(rooflines: dict[str, Any]) -> Iterator[Detail]:
    rows = [
        [
            str(chart["title"]),
            str(line["bw_name"]),
            *(_figure(_mean([value])) for value in (*line["point"], line["computility"], line["bw"])),
        ]
        for chart in rooflines.get("multiple_rooflines", [])
        for line in chart["rooflines"]
    ]
    yield Detail("Roofline", ["Chart", "Path", "Ops/byte", "TOps/s", "Peak TOps/s", "Peak TB/s"], rows)


def _advice(value: Any) -> Iterator[str]:
    """It is a list in some blocks and lines of text in others, and may sit with each core."""
    if isinstance(value, list):
        for item in value:
            yield from _advice(item)
    elif isinstance(value, dict):
        given = value.get("advice") or []
        lines = given.splitlines() if isinstance(given, str) else given
        yield from filter(None, (str(line).strip() for line in lines))
        yield from _advice([value.get("core_memory_map"), value.get("table_per_block")])


def _mean(values: Any) -> float | None:
    numbers = []
    for value in values:
        try:
            numbers.append(float(value))
        except (TypeError, ValueError):
            continue
    finite = list(filter(math.isfinite, numbers))
    return fmean(finite) if finite else None


def _figure(number: float | None) -> str:
    return "-" if number is None else f"{number:,.2f}"
