"""The 32 columns of `ncu-capture`. docs/ncu.md says where each comes from."""

import math

from orchestrator.profiling.ncu.microbenchmark import Paired, Printed, Row
from orchestrator.profiling.ncu.output import DURATION

_PEAK = "throughput.avg.pct_of_peak_sustained_elapsed"
_SOURCES = {
    "dram_bytes": "dram__bytes.sum",
    "dram_rate": "dram__bytes.sum.per_second",
    "sectors_read": "dram__sectors_read.sum",
    "sectors_written": "dram__sectors_write.sum",
    "dram_peak": f"dram__{_PEAK}",
    "requests": "lts__t_requests.sum",
    "misses": "lts__t_requests_lookup_miss.sum",
    "l2_bytes": "lts__t_bytes.sum",
    "l2_rate": "lts__t_bytes.sum.per_second",
    "l2_peak": f"lts__{_PEAK}",
    "sm_peak": f"sm__{_PEAK}",
    "instructions": "smsp__inst_executed.sum",
    "atomics": "l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum",
    "reductions": "l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum",
    "atomic_sector_rate": "lts__t_sectors_op_atom.sum.per_second",
    "atomic_read_rate": "l1tex__m_xbar2l1tex_read_bytes_mem_global_op_atom.sum.per_second",
    "atomic_write_rate": "l1tex__m_l1tex2xbar_write_bytes_mem_global_op_atom.sum.per_second",
    "atomic_hits": "lts__t_sector_op_atom_hit_rate.ratio",
    "atomic_rate": "lts__t_requests_op_atom.sum.per_second",
    "cas_rate": "lts__t_requests_op_atom_dot_cas.sum.per_second",
    "alu_rate": "lts__t_requests_op_atom_dot_alu.sum.per_second",
}
METRICS = (*_SOURCES.values(), DURATION)
_AS_PRINTED = ("test", "mode", "bytes", "elements", "blocks", "threads", "iters", "stride")
COLUMNS = (
    *(*_AS_PRINTED, "time_ms", "eff_GBs", "L2_bytes", "L2_MB"),
    *(
        "dram_gbps",
        "dram_bytes_sum",
        "dram_sectors_read",
        "dram_sectors_write",
        "l2_requests",
        "l2_lookup_miss",
    ),
    *(
        "dram_pct_of_peak",
        "l2_gbps",
        "l2_pct_of_peak",
        "l2_miss_rate_pct",
        "avg_dram_tx_bytes",
        "sm_pct_of_peak",
    ),
    *(
        "sm_inst_total",
        "global_atomic_transactions",
        "atomic_bytes_ps",
        "atomic_hit_rate",
        "atomic_cas_ratio",
    ),
    *("atomic_ratio", "gpu_name", "l2_mb"),
)
_SECTOR_BYTES = 32


def row_of(paired: Paired, printed: Printed) -> Row:
    """NaN stands for unknown until the row is written, because it spreads through every formula."""
    own = {
        name: _number(paired.row.get(name))
        for name in ("bytes", "iters", "time_ms", "eff_GBs", "L2_bytes", "L2_MB")
    }
    m = {key: _number(paired.launch.metrics.get(name)) for key, name in _SOURCES.items()}
    measured = _number(paired.launch.seconds)
    seconds = _first(measured, own["time_ms"] / 1e3)
    effective = _first(_over(_bytes_of_a_launch(own, paired.launches), measured) / 1e9, own["eff_GBs"])
    # The counters' own clock, which the benchmark's is not.
    counted_seconds = _first(measured, _over(m["dram_bytes"], m["dram_rate"]), seconds)
    atomics = _first(m["atomics"] + m["reductions"], m["atomics"], m["reductions"])
    numbers = {
        "time_ms": seconds * 1e3,
        "eff_GBs": effective,
        "L2_MB": own["L2_MB"],
        "dram_gbps": _first(m["dram_rate"] / 1e9, _over(m["dram_bytes"], seconds) / 1e9, effective),
        "dram_bytes_sum": m["dram_bytes"],
        "dram_sectors_read": m["sectors_read"],
        "dram_sectors_write": m["sectors_written"],
        "l2_requests": m["requests"],
        "l2_lookup_miss": m["misses"],
        "dram_pct_of_peak": m["dram_peak"],
        "l2_gbps": _first(m["l2_rate"], _over(m["l2_bytes"], seconds), _over(own["L2_bytes"], seconds)) / 1e9,
        "l2_pct_of_peak": m["l2_peak"],
        "l2_miss_rate_pct": 100 * _over(m["misses"], m["requests"]),
        "avg_dram_tx_bytes": _over(m["dram_bytes"], m["sectors_read"] + m["sectors_written"]),
        "sm_pct_of_peak": m["sm_peak"],
        "sm_inst_total": m["instructions"],
        "global_atomic_transactions": atomics or math.nan,
        "atomic_bytes_ps": _first(
            _SECTOR_BYTES * m["atomic_sector_rate"], m["atomic_read_rate"] + m["atomic_write_rate"]
        ),
        "atomic_hit_rate": m["atomic_hits"],
        "atomic_cas_ratio": _over(m["cas_rate"], m["atomic_rate"]),
        "atomic_ratio": _over(m["atomic_rate"], _over(m["requests"], counted_seconds)),
        "l2_mb": _first(_number(printed.l2_mb), own["L2_MB"]),
    }
    cells = paired.row | {
        name: "" if math.isnan(value) else f"{value:.3f}" for name, value in numbers.items()
    }
    return {name: printed.gpu_name if name == "gpu_name" else cells.get(name, "") for name in COLUMNS}


def _bytes_of_a_launch(own: dict[str, float], launches: int) -> float:
    """`bytes` may count one of a kernel's `iters` passes, or all. The benchmark's own rate shows which."""
    implied = own["eff_GBs"] * own["time_ms"] * 1e6
    repeats_inside = own["iters"] > launches and implied > own["bytes"] * math.sqrt(own["iters"])
    return _first(own["bytes"] * (own["iters"] if repeats_inside else 1), implied)


def _number(value: str | float | None) -> float:
    try:
        number = float("nan" if value is None else value)
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def _first(*choices: float) -> float:
    return next((choice for choice in choices if not math.isnan(choice)), math.nan)


def _over(above: float, below: float) -> float:
    return above / below if below else math.nan
