"""Which rounds may follow which, on made-up histories."""

import json

import msgspec
import pytest

from orchestrator import InfraError
from orchestrator.wa.history import Basis, mark, require_comparable

BASIS = Basis(chip="ascend910b3", start="first_launch", model="1.a")
ESTIMATED = {"latency_us": 5.0} | mark("estimate", BASIS)
MEASURED = {"latency_us": 5.0} | mark("device")
UNMARKED = {"latency_us": 5.0, "ref_latency_us": 9.0}
UNMARKED_FAILED_SEED = {"latency_us": None, "ref_latency_us": 9.0}


@pytest.fixture
def history(tmp_path):
    def write(*rounds):
        rows = (each if isinstance(each, str) else json.dumps({"metrics": each}) for each in rounds)
        (tmp_path / ".ar_state").mkdir(exist_ok=True)
        (tmp_path / ".ar_state/history.jsonl").write_text("".join(f"{row}\n" for row in rows))
        return tmp_path

    return write


def refusal(task, source, basis=None):
    try:
        require_comparable(task, source, basis)
    except InfraError as error:
        return f"{error.message} {error.hint}"
    return None


@pytest.mark.parametrize("first", [MEASURED, UNMARKED, UNMARKED_FAILED_SEED])
def test_measurements_are_followed_by_measurements_alone(history, first):
    task = history(first, {})
    assert refusal(task, "device") is None
    assert "Go on without --estimate" in refusal(task, "estimate")


def test_estimates_are_followed_by_estimates_alone(history):
    task = history(ESTIMATED, {"latency_us": None})
    assert refusal(task, "estimate", BASIS) is None
    assert "Go on with `orchestrate wa --estimate`" in refusal(task, "device")


@pytest.mark.parametrize("source", ["device", "estimate"])
def test_a_task_without_times_takes_either_and_a_mixed_one_neither(history, tmp_path, source):
    assert refusal(tmp_path, source) is None
    assert refusal(history({}, {"num_cases": 2}), source) is None
    assert "holds both" in refusal(history(ESTIMATED, UNMARKED), source)


@pytest.mark.parametrize(
    ("change", "way_back"),
    [
        ({"chip": "ascend910b4"}, "ORCHESTRATE_ARCH=ascend910b3"),
        ({"start": "warm"}, "--start first-launch"),
        ({"model": "1.b"}, "whose model is 1.a"),
    ],
)
def test_estimates_on_another_basis_are_refused(history, change, way_back):
    said = refusal(history(ESTIMATED), "estimate", msgspec.structs.replace(BASIS, **change))
    assert all(words in said for words in (*change.values(), way_back, "start a new history"))


def test_a_round_that_failed_before_any_estimate_knows_no_model(history):
    failed = msgspec.structs.replace(BASIS, model=None)
    task = history(ESTIMATED, mark("estimate", failed))
    assert (refusal(task, "estimate", failed), refusal(task, "estimate", BASIS)) == (None, None)


def test_damaged_lines_hide_no_other(history):
    task = history("", '{"metrics": {"lat', "[]", '{"metrics": null}', '{"metrics": {"latency_us": NaN}}')
    assert "holds measurements" in refusal(task, "estimate")


def test_a_mark_that_is_not_understood_is_no_measurement(history):
    assert "Line 2 of" in refusal(history(MEASURED, {"time_source": "simulator"}), "device")
