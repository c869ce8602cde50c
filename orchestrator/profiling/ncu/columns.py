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
_HEADER = (
    "test,mode,bytes,elements,blocks,threads,iters,stride,time_ms,eff_GBs,L2_bytes,L2_MB,"
    "dram_gbps,dram_bytes_sum,dram_sectors_read,dram_sectors_write,l2_requests,l2_lookup_miss,"
    "dram_pct_of_peak,l2_gbps,l2_pct_of_peak,l2_miss_rate_pct,avg_dram_tx_bytes,sm_pct_of_peak,"
    "sm_inst_total,global_atomic_transactions,atomic_bytes_ps,atomic_hit_rate,atomic_cas_ratio,"
    "atomic_ratio,gpu_name,l2_mb"
)
COLUMNS = tuple(_HEADER.split(","))
_SECTOR_BYTES = 32


def row_of(paired: Paired, printed: Printed) -> Row:
    """NaN stands for unknown until the row is written, because it spreads through every formula."""
    own = {
        name: _number(paired.row.get(name))
        for name in ("bytes", "iters", "time_ms", "eff_GBs", "L2_bytes", "L2_MB")
    }
    ncu = {key: _number(paired.launch.metrics.get(name)) for key, name in _SOURCES.items()}
    measured = _number(paired.launch.seconds)
    seconds = _first_known(measured, own["time_ms"] / 1e3)
    effective = _first_known(_ratio(_bytes_of_a_launch(own, paired.launches), measured) / 1e9, own["eff_GBs"])
    # The counters' own clock, which the benchmark's is not.
    counted_seconds = _first_known(measured, _ratio(ncu["dram_bytes"], ncu["dram_rate"]), seconds)
    atomics = _first_known(ncu["atomics"] + ncu["reductions"], ncu["atomics"], ncu["reductions"])
    numbers = {
        "time_ms": seconds * 1e3,
        "eff_GBs": effective,
        "L2_MB": own["L2_MB"],
        "dram_gbps": _first_known(
            ncu["dram_rate"] / 1e9, _ratio(ncu["dram_bytes"], seconds) / 1e9, effective
        ),
        "dram_bytes_sum": ncu["dram_bytes"],
        "dram_sectors_read": ncu["sectors_read"],
        "dram_sectors_write": ncu["sectors_written"],
        "l2_requests": ncu["requests"],
        "l2_lookup_miss": ncu["misses"],
        "dram_pct_of_peak": ncu["dram_peak"],
        "l2_gbps": _first_known(
            ncu["l2_rate"], _ratio(ncu["l2_bytes"], seconds), _ratio(own["L2_bytes"], seconds)
        )
        / 1e9,
        "l2_pct_of_peak": ncu["l2_peak"],
        "l2_miss_rate_pct": 100 * _ratio(ncu["misses"], ncu["requests"]),
        "avg_dram_tx_bytes": _ratio(ncu["dram_bytes"], ncu["sectors_read"] + ncu["sectors_written"]),
        "sm_pct_of_peak": ncu["sm_peak"],
        "sm_inst_total": ncu["instructions"],
        "global_atomic_transactions": atomics or math.nan,
        "atomic_bytes_ps": _first_known(
            _SECTOR_BYTES * ncu["atomic_sector_rate"], ncu["atomic_read_rate"] + ncu["atomic_write_rate"]
        ),
        "atomic_hit_rate": ncu["atomic_hits"],
        "atomic_cas_ratio": _ratio(ncu["cas_rate"], ncu["atomic_rate"]),
        "atomic_ratio": _ratio(ncu["atomic_rate"], _ratio(ncu["requests"], counted_seconds)),
        "l2_mb": _first_known(_number(printed.l2_mb), own["L2_MB"]),
    }
    cells = paired.row | {
        name: "" if math.isnan(value) else f"{value:.3f}" for name, value in numbers.items()
    }
    return {name: printed.gpu_name if name == "gpu_name" else cells.get(name, "") for name in COLUMNS}


def _bytes_of_a_launch(own: dict[str, float], launches: int) -> float:
    """`bytes` may count one of a kernel's `iters` passes, or all. The benchmark's own rate shows which."""
    implied = own["eff_GBs"] * own["time_ms"] * 1e6
    repeats_inside = own["iters"] > launches and implied > own["bytes"] * math.sqrt(own["iters"])
    return _first_known(own["bytes"] * (own["iters"] if repeats_inside else 1), implied)


def _number(value: str | float | None) -> float:
    try:
        number = float("nan" if value is None else value)
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def _first_known(*choices: float) -> float:
    return next((choice for choice in choices if not math.isnan(choice)), math.nan)


def _ratio(above: float, below: float) -> float:
    return above / below if below else math.nan
