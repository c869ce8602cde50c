"""The table of a sweep, from made-up runs."""

import io

from timed_runs import estimated, failed, measured, run_of

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.results import Probe
from orchestrator.model.tuning import SweptConstant, Tuning
from orchestrator.report.tuning import print_tuning
from orchestrator.tuning.ranking import Trial, rank


def ranked(*runs):
    """N is the run's number, and is 0 at present."""
    constant = SweptConstant(name="N", places=["k.h:1"], present="0", values=[])
    tuning = Tuning(task="/op", name="op", constants=[constant], planned=len(runs))
    rank(tuning, [Trial({"N": str(number)}, run, "/out/a") for number, run in enumerate(runs)])
    return tuning


def order(tuning):
    return [(int(row.values["N"]), row.status) for row in tuning.combinations]


def printed(tuning):
    print_tuning(tuning, text := io.StringIO())
    return text.getvalue()


def test_only_what_passes_and_has_a_time_in_every_case_can_win():
    uncosted = CallSummary(status="counted", calls=1, no_estimate="Odd.")
    tuning = ranked(
        run_of(estimated(20)),
        failed(estimated(2)),
        failed(source="infra"),
        run_of(estimated(2), uncosted),
        run_of(estimated(10.5)),
        run_of(estimated(10)),
    )
    assert order(tuning) == [
        (5, "best"),
        (4, "tie"),
        (0, "slower"),
        (3, "no_time"),
        (2, "no_verdict"),
        (1, "failed"),
    ]
    assert (tuning.best, tuning.time_source, tuning.exit_code) == ({"N": "5"}, "estimate", 0)
    assert not any(row.latency_us for row in tuning.combinations)
    for words in (
        "slower, present",
        "Odd.",
        "ub_overflow at op/k.asc:3",
        "Best by estimate: N=5, 2.00 times as",
    ):
        assert words in printed(tuning)


def test_a_cards_times_are_not_called_estimates():
    tuning = ranked(run_of(measured(20)), run_of(measured(10)))
    assert (tuning.time_source, tuning.combinations[0].latency_us) == ("device", 10)
    assert "estimate" not in printed(tuning)


def test_values_that_break_a_probed_shape_cannot_win():
    def probed(us, *statuses):
        probes = [Probe(description=str(n), status=status) for n, status in enumerate(statuses)]
        return run_of(estimated(us), probes=probes)

    tuning = ranked(
        probed(20, "passed", "failed"), probed(5, "failed", "failed"), probed(9, "passed", "failed")
    )
    assert order(tuning) == [(2, "best"), (0, "slower"), (1, "failed")]


def test_the_present_values_stay_among_equals():
    tuning = ranked(run_of(estimated(9)), run_of(estimated(9)))
    assert order(tuning) == [(0, "best"), (1, "tie")]
    assert "N changes no estimate" in printed(tuning)


def test_a_sweep_without_a_winner_fails():
    assert [ranked(failed(), failed(source=source)).exit_code for source in ("kernel", "infra")] == [1, 3]


def test_it_names_the_starting_state():
    tuning = ranked(run_of(estimated(5, start="cleared")))
    assert (tuning.start, "not measured, from a cleared L2" in printed(tuning)) == ("cleared", True)
