import pytest

from orchestrator.model.call_summary import CallSummary, LatencySpread
from orchestrator.model.results import Case, Comparison
from orchestrator.verify.acceptance.performance import compare


def timed(median, quartiles=None):
    spread = quartiles and LatencySpread(min_us=1, p25_us=quartiles[0], p75_us=quartiles[1], max_us=999)
    return CallSummary(status="timed", calls=5, latency_us=median, latency_spread=spread)


def rows(kernel, reasons=None, **baselines):
    case = Case(index=3, description="32, float16[7], int32[2, 2]", profile=kernel)
    return list(compare([case], {name: {3: call} for name, call in baselines.items()}, reasons or {}))


@pytest.mark.parametrize(
    ("kernel_us", "gap", "verdict"),
    [
        (50, -0.5, "win"),
        (97.9, -0.021, "win"),
        (98.1, -0.019, "match"),
        (101.9, 0.019, "match"),
        (102.1, 0.021, "regression"),
        (133.333, 0.3333, "regression"),
    ],
)
def test_a_gap_of_over_two_percent_is_a_win_or_a_regression(kernel_us, gap, verdict):
    (row,) = rows(timed(kernel_us), native=timed(100))
    assert (row.gap, row.noise, row.verdict) == (gap, 0.02, verdict)


@pytest.mark.parametrize(("kernel_us", "gap"), [(80, 0.25), (48, -0.25)])
def test_a_gap_as_large_as_the_noise_is_a_match(kernel_us, gap):
    (row,) = rows(timed(kernel_us), {"all": "Why."}, native=timed(64, (48, 80)))
    assert (row.gap, row.noise, row.verdict, row.reason) == (gap, 0.25, "match", None)


def test_the_fastest_baseline_counts_with_its_own_noise():
    baselines = {"a": timed(300, (100, 500)), "b": timed(90, (87, 93)), "c": timed(None), "d": timed(100)}
    assert rows(timed(180, (171, 189)), **baselines) == [
        Comparison(
            case=3,
            description="32, float16[7], int32[2, 2]",
            latency_us=180,
            baseline="b",
            baseline_us=90,
            gap=1,
            noise=0.0833,  # 9 / 180 + 3 / 90
            verdict="regression",
        )
    ]


def test_a_case_that_either_side_did_not_time_has_no_row():
    profiles = [None, timed(None), timed(10), timed(10), timed(10)]
    cases = [Case(index=index, description="", profile=profile) for index, profile in enumerate(profiles)]
    baseline = {0: timed(10), 1: timed(10), 2: timed(None), 4: timed(10)}
    assert [row.case for row in compare(cases, {"native": baseline}, {})] == [4]


@pytest.mark.parametrize(
    ("key", "applies"),
    [
        *((key, True) for key in ("all", "3", "float16", "float16[7]", "int32[2, 2]", "32, float16")),
        *((key, False) for key in ("", "2", "32", "16[7]", "float32", "float16[70]")),
    ],
)
def test_which_keys_give_a_regression_its_reason(key, applies):
    (row,) = rows(timed(200), {"bfloat16": "Another.", key: "Why."}, native=timed(100))
    assert row.reason == ("Why." if applies else None)
