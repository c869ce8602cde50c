import pytest

from orchestrator.model.call_summary import Counts
from orchestrator.model.launch_work import CoreWork
from orchestrator.profiling.counts import add_up_work
from orchestrator.profiling.model import Work


def core(**counts):
    return CoreWork(**dict.fromkeys(CoreWork.__struct_fields__, 0) | counts)


def launch(*cores, **fields):
    chip = {"cores_available": 40, "ub_capacity_bytes": 196608}
    empty = {"instructions": {}, "gm_distinct_bytes": 0, "lines": [], "file": None, "line": None}
    return Work(cores=list(cores), **chip | empty | fields)


def test_work_is_summed_and_room_is_the_most_at_once():
    a = core(gm_read_bytes=100, gm_write_bytes=20, copies_in=3, copies_out=1, ub_peak_bytes=64)
    b = core(vector_instructions=2, vector_repeats=5, scalar_gm_accesses=7, ub_peak_bytes=96)
    counts = add_up_work(
        [
            launch(a, instructions={"Add": 1, "Exp": 4}, gm_distinct_bytes=110, programs=3),
            launch(b, b, instructions={"Add": 2}, gm_distinct_bytes=8, programs=4),
            launch(a),
        ]
    )
    assert counts == Counts(
        gm_read_bytes=200,
        gm_write_bytes=40,
        gm_distinct_bytes=118,
        copies_in=6,
        copies_out=2,
        scalar_gm_accesses=14,
        vector_instructions=4,
        vector_repeats=10,
        instructions=7,
        instructions_by_name={"Exp": 4, "Add": 3},
        ub_peak_bytes=96,
        ub_capacity_bytes=196608,
        programs=7,
        cores_used=2,
        cores_available=40,
        core_balance=1,
    )
    assert list(counts.instructions_by_name) == ["Exp", "Add"]


@pytest.mark.parametrize(
    "work",
    [{"gm_read_bytes": 256}, {"gm_write_bytes": 256}, {"scalar_gm_accesses": 256}, {"vector_repeats": 1}],
)
def test_balance_is_the_mean_load_over_the_busiest_cores(work):
    # Loads of 768, 256 and 0.
    assert add_up_work([launch(core(gm_read_bytes=768), core(**work), core())]).core_balance == 0.4444


def test_lopsided_launches_do_not_cancel_out():
    busy = core(gm_read_bytes=100)
    assert add_up_work([launch(busy, core()), launch(core(), busy)]).core_balance == 0.5


def test_a_launch_on_no_core():
    counts = add_up_work([launch()])
    assert (counts.ub_peak_bytes, counts.cores_used, counts.programs, counts.core_balance) == (
        0,
        0,
        None,
        None,
    )
