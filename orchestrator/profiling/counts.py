"""Adds up the emulator's per-core counts."""

from collections import Counter
from collections.abc import Sequence

from orchestrator.model.call_summary import Counts
from orchestrator.model.launch_work import load_of
from orchestrator.profiling.model import Work


def add_up_work(launches: Sequence[Work]) -> Counts:
    cores = [(launch.repeats, core) for launch in launches for core in launch.cores]
    instructions: Counter[str] = Counter()
    for launch in launches:
        instructions.update({name: launch.repeats * n for name, n in launch.instructions.items()})
    return Counts(
        gm_read_bytes=sum(n * core.gm_read_bytes for n, core in cores),
        gm_write_bytes=sum(n * core.gm_write_bytes for n, core in cores),
        gm_distinct_bytes=sum(launch.repeats * launch.gm_distinct_bytes for launch in launches),
        copies_in=sum(n * core.copies_in for n, core in cores),
        copies_out=sum(n * core.copies_out for n, core in cores),
        scalar_gm_accesses=sum(n * core.scalar_gm_accesses for n, core in cores),
        vector_instructions=sum(n * core.vector_instructions for n, core in cores),
        vector_repeats=sum(n * core.vector_repeats for n, core in cores),
        instructions=instructions.total(),
        instructions_by_name=dict(instructions.most_common()),
        ub_peak_bytes=max((core.ub_peak_bytes for _, core in cores), default=0),
        ub_capacity_bytes=launches[0].ub_capacity_bytes,
        programs=sum(launch.repeats * (launch.programs or 0) for launch in launches) or None,
        cores_used=max(len(launch.cores) - len(launch.cube_cores) for launch in launches),
        cores_available=launches[0].cores_available,
        core_balance=_balance(launches),
        cube_instructions=sum(n * core.cube_instructions for n, core in cores),
        cube_fractals=sum(n * core.cube_fractals for n, core in cores),
        cube_cores_used=max(len(launch.cube_cores) for launch in launches),
        cube_cores_available=max(launch.cube_cores_available for launch in launches),
        l1_peak_bytes=max((core.l1_peak_bytes for _, core in cores), default=0),
        l1_capacity_bytes=max(launch.l1_capacity_bytes for launch in launches),
    )


def _balance(launches: Sequence[Work]) -> float | None:
    # Each launch waits for its own busiest core, so two lopsided launches do not cancel out.
    loads = [
        [launch.repeats * load_of(core) for core in launch.cube_cores or launch.cores]
        for launch in launches
        if launch.cores
    ]
    busiest = sum(max(launch) for launch in loads)
    mean = sum(sum(launch) / len(launch) for launch in loads)
    return round(mean / busiest, 4) if busiest else None
