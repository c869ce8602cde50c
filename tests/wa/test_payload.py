"""A run in the shape of WA's result, without running anything."""

import pytest

from orchestrator import Finding, Run
from orchestrator.model.results import Case, Metrics, OutputComparison, Stage
from orchestrator.wa.payload import no_verdict, payload_of


def case(index, status, *errors):
    common = {"name": "output", "shape": [1], "dtype": "float32", "elements": 1, "wrong_elements": 0}
    outputs = [OutputComparison(**common, max_abs_error=error) for error in errors]
    return Case(index=index, description=f"float32[{index}]", status=status, outputs=outputs)


def error(kind="value_mismatch", message="Wrong.", **fields):
    return Finding(kind=kind, message=message, **fields)


def payload(*findings, **fields):
    failed = {"outcome": "kernel_fail", "error_source": "kernel"} if findings else {}
    place = {"task": "/op", "name": "op", "arch": None, "npu_arch": None, "target": "npu"}
    return payload_of(Run(**place | failed | {"findings": list(findings)} | fields))


def test_a_run_that_passed():
    answer = payload(
        error("weak_case", "Weak.", severity="warning"),
        outcome="ok",
        error_source=None,
        correctness=True,
        cases=[case(0, "passed", 0.25, None), case(1, "passed", 0.5, 0.125)],
        metrics=Metrics(latency_us=4, ref_latency_us=10, speedup_vs_ref=2.5),
    )
    assert (answer["outcome"], answer["correctness"], answer["error"]) == ("ok", True, None)
    assert answer["warnings"] == ["warning: Weak."]
    figures = [
        answer["metrics"][key] for key in ("latency_us", "ref_latency_us", "speedup_vs_ref", "max_abs_diff")
    ]
    assert figures == [4, 10, 2.5, 0.5]
    assert "per_shape_status" not in answer["metrics"]
    assert "failure_signals" not in answer


@pytest.mark.parametrize(("errors", "largest"), [([], None), ([None], None), ([0.0], 0.0)])
def test_no_difference_is_told_from_none_measured(errors, largest):
    assert payload(cases=[case(0, "passed", *errors)])["metrics"]["max_abs_diff"] == largest


def test_each_case_has_its_own_failure_or_else_the_runs_first():
    statuses = ["passed", "failed", "failed", "failed", "skipped"]
    answer = payload(
        error("timeout", "Slow.", case=1),
        error(case=2),
        error("weak_case", "Weak.", severity="warning", case=3),
        cases=[case(index, status) for index, status in enumerate(statuses)],
    )
    assert answer["metrics"]["per_shape_status"] == [
        "PASS",
        "kernel_crash",
        "kernel_miss",
        "kernel_crash",
        "SKIP",
    ]
    assert [each["correctness"] for each in answer["per_case"]] == [True, False, False, False, False]
    assert [each["error_source"] for each in answer["per_case"]] == [None, "kernel", "kernel", "kernel", None]
    assert (answer["correctness"], answer["failed_indices"]) == (False, [1, 2, 3])
    assert answer["error"] == "error: Slow.\nerror: Wrong."
    assert answer["failure_signals"]["primary"] == "vector_core_timeout"
    assert len(answer["failure_signals"]["signals"]) == 2


def test_a_broken_reference_is_blamed_for_the_cases_that_did_not_run():
    cases = [case(0, "passed"), case(1, "skipped")]
    answer = payload(
        error("reference_error", source="ref"), outcome="infra_fail", error_source="ref", cases=cases
    )
    blamed = [(each["failure_kind"], each["error_source"]) for each in answer["per_case"]]
    assert (answer["outcome"], blamed) == ("infra_fail", [(None, None), ("ref_crash", "ref")])


@pytest.mark.parametrize(
    ("kind", "file", "signal"),
    [
        ("value_mismatch", "kernel.py", "precision_fail"),
        ("cached_result", None, "cached_result"),
        ("compile_error", "op_kernel/op.asc", "ascendc_compile_error"),
        ("compile_error", "kernel.py", "triton_compile_failure"),
        ("compile_error", "bridge.cpp", "host_compile_error"),
        ("compile_error", None, "host_compile_error"),
    ],
)
def test_a_signal_has_was_kind_where_there_is_one(kind, file, signal):
    (found,) = payload(error(kind, "First.\nSecond.", file=file))["failure_signals"]["signals"]
    assert (found["kind"], found["message"], found["excerpt"]) == (signal, "First.", "First.\nSecond.")


def test_long_errors_and_logs_are_cut_but_the_failed_stages_log_is_named(tmp_path):
    (tmp_path / "build.log").write_text("Built.")
    (tmp_path / "verify.log").write_text("v" * 9000)
    answer = payload(
        error(message="e" * 9000),
        stages={
            "lint": Stage(status="failed"),
            "build": Stage(status="passed"),
            "verify": Stage(status="failed"),
        },
        artifacts={f"{name}_log": str(tmp_path / f"{name}.log") for name in ("build", "verify")},
    )
    assert answer["error"].endswith(f"eee\nFull log: {tmp_path / 'verify.log'}")
    assert len(answer["error"]) == 2000
    assert answer["raw_output_tail"] == "v" * 1999 + "\n" + answer["error"]


def test_no_verdict_keeps_the_end_of_a_long_hint():
    assert no_verdict("No card.", "a" * 5000 + "z" * 1000) == {
        "outcome": "infra_fail",
        "correctness": False,
        "metrics": {},
        "error": "No card.\n" + "z" * 1000,
        "error_source": "infra",
    }
