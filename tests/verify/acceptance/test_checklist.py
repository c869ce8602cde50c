"""The items and verdicts of docs/acceptance.md, from a run that has everything but what a test takes away."""

import msgspec
import pytest

from orchestrator import Finding, Run
from orchestrator.model.call_summary import CallSummary, LatencySpread
from orchestrator.model.estimate import CriticalLine, Estimate
from orchestrator.model.results import Case, Probe, Stage
from orchestrator.task.model import load_task
from orchestrator.verify.acceptance.checklist import assess, findings_of
from orchestrator.verify.acceptance.evidence import Evidence


def timed(median, noise=0.0):
    low, high = median - median * noise, median + median * noise
    spread = LatencySpread(min_us=low, p25_us=low, p75_us=high, max_us=high)
    return CallSummary(status="timed", calls=5, latency_us=median, latency_spread=spread)


def estimated(us):
    path = [CriticalLine(api="Add", pipe="aiv_vec", us=us)]
    estimate = Estimate.of_path(path, low_us=us, high_us=us, limit_us=us, pipe_us={}, rough=False, model="1")
    return CallSummary(status="counted", calls=1, estimate=estimate)


def cases(*times, status="passed", reference=100):
    """The baseline takes 100 us for each."""
    return [
        Case(index=index, description="", status=status, profile=time, ref_profile=timed(reference))
        for index, time in enumerate(times)
    ]


def probes(*statuses):
    return [
        Probe(description=f"shape {n}", status=status, error="Wrong.") for n, status in enumerate(statuses)
    ]


def stages(verify="passed", profile="passed"):
    return {"verify": Stage(status=verify), "profile": Stage(status=profile)}


def error(source, kind="exception"):
    return Finding(kind=kind, source=source, message="The cause.\nMore of it.")


@pytest.fixture
def accept(tmp_path):
    def accept(settings="baselines: {native: native.py}", **changes):
        for name in ("kernel.py", "native.py"):
            (tmp_path / name).touch()
        (tmp_path / "task.yaml").write_text(f"orchestrate: {{{settings}}}")
        run = Run(
            task="/op", name="op", arch="ascend910b3", npu_arch="dav-2201", target="npu", stages=stages()
        )
        run.cases, run.probes = cases(timed(50), timed(100)), probes("passed", "refused")
        baselines = {"native": {0: timed(100), 1: timed(100)}}
        evidence = Evidence(strong_cases=1, opcheck={"npu::op": []}, baselines=baselines)
        for name, value in changes.items():
            setattr(run if name in Run.__struct_fields__ else evidence, name, value)
        return assess(load_task(tmp_path), run, evidence)

    return accept


def test_a_run_that_has_everything_is_accepted(accept):
    acceptance = accept()
    assert (acceptance.verdict, list(findings_of(acceptance))) == ("accepted", [])
    assert [msgspec.structs.astuple(item) for item in acceptance.items] == [
        ("reference", "passed", "It runs, and 1 of its 2 cases can fail."),
        ("production_shapes", "passed", "The task's 2 cases pass."),
        ("edge_shapes", "passed", "Of the derived shapes, 1 passed, 1 refused."),
        ("opcheck", "passed", "npu::op"),
        ("performance", "passed", "1 win, 1 match."),
    ]


@pytest.mark.parametrize(
    "changes",
    [
        {"probes": []},
        {"findings": [Finding(kind="torch_compute", severity="warning", message="")]},
        {"cases": cases(timed(50), CallSummary(status="no_kernel", calls=5), None)},
        {
            "cases": cases(timed(150)),
            "settings": "baselines: {native: native.py}, accepted_regressions: {0: Why}",
        },
        {"cases": cases(timed(105, noise=0.10))},
        {"cases": cases(timed(100, noise=0.5))},
        {
            "cases": cases(timed(200, noise=0.5)),
            "settings": "baselines: {native: native.py}, accepted_regressions: {all: Why}",
        },
    ],
)
def test_what_does_not_stand_in_the_way(accept, changes):
    assert accept(**changes).verdict == "accepted"


@pytest.mark.parametrize(
    ("changes", "name", "words"),
    [
        (
            {"cases": cases(timed(50), status="failed") + cases(None)},
            "production_shapes",
            "1 of the task's 2",
        ),
        ({"probes": probes("skipped", "failed", "failed")}, "edge_shapes", "On shape 1: Wrong."),
        ({"opcheck": {"a": [], "b": ["test_schema", "test_faketensor"]}}, "opcheck", "b, test_schema"),
        ({"obstacles": {"opcheck": error("kernel")}}, "opcheck", "The cause."),
        ({"cases": cases(timed(110), timed(150))}, "performance", "Case 1 is 50% slower than `native`"),
    ],
)
def test_a_failed_item_rejects_the_kernel(accept, changes, name, words):
    acceptance = accept(**changes)
    (item,) = [item for item in acceptance.items if item.status != "passed"]
    assert (acceptance.verdict, item.name, item.status) == ("rejected", name, "failed")
    (finding,) = findings_of(acceptance)
    assert (finding.kind, finding.source) == ("not_accepted", "kernel")
    assert words in finding.message


@pytest.mark.parametrize(
    ("changes", "name", "status", "words"),
    [
        ({"strong_cases": None}, "reference", "not_run", "An earlier stage"),
        ({"strong_cases": 0}, "reference", "failed", "too weak"),
        ({"findings": [error("ref", "reference_error")]}, "reference", "failed", "The cause."),
        (
            {"cases": cases(timed(50)) + cases(None, status="skipped")},
            "production_shapes",
            "not_run",
            "earlier",
        ),
        ({"probes": probes("passed", "skipped")}, "edge_shapes", "not_run", "Raise probe_seconds"),
        ({"probes": [], "stages": stages(verify="skipped")}, "edge_shapes", "not_run", "An earlier stage"),
        ({"opcheck": None}, "opcheck", "not_run", "An earlier stage"),
        ({"opcheck": {}}, "opcheck", "not_run", "calls no operator"),
        ({"obstacles": {"opcheck": error("infra")}}, "opcheck", "not_run", "The cause."),
        ({"stages": stages(profile="skipped")}, "performance", "not_run", "An earlier stage"),
        (
            {"cases": cases(CallSummary(status="counted", calls=1))},
            "performance",
            "not_run",
            "Nothing was timed",
        ),
        ({"settings": ""}, "performance", "not_run", "names no baseline"),
        ({"settings": "baselines: {native: none}"}, "performance", "not_run", "names no baseline"),
        ({"obstacles": {"replaces": error("kernel")}}, "performance", "not_run", "`replaces` does not run"),
        ({"baselines": {}}, "performance", "not_run", "No baseline could be timed"),
        ({"npu_arch": None}, "performance", "not_run", "On a GPU: 1 win, 1 match."),
        ({"cases": cases(timed(100.5, noise=0.105))}, "performance", "not_run", "could hide a regression"),
    ],
)
def test_what_is_unknown_or_the_references_fault_leaves_it_incomplete(accept, changes, name, status, words):
    acceptance = accept(**changes)
    (item,) = [item for item in acceptance.items if item.status != "passed"]
    assert (acceptance.verdict, item.name, item.status) == ("incomplete", name, status)
    (finding,) = findings_of(acceptance)
    assert (finding.kind, finding.source) == (
        "acceptance_incomplete",
        "ref" if name == "reference" else "infra",
    )
    assert words in finding.message
    assert "\n" not in finding.message


@pytest.mark.parametrize("settings", ["baselines: none", "baselines: {native: native.py}"])
@pytest.mark.parametrize(("us", "speedup"), [(25, "4"), (400, "0.25")])
def test_an_estimate_neither_completes_nor_rejects(accept, settings, us, speedup):
    case = Case(index=0, description="", status="passed", profile=estimated(us), ref_profile=estimated(100))
    acceptance = accept(settings, cases=[case], baselines={"native": {0: estimated(100)}})
    item = acceptance.items[-1]
    assert (acceptance.verdict, acceptance.performance, item.status) == ("incomplete", [], "not_run")
    assert f"estimate, about {speedup} times the reference's speed, does not count" in item.detail


def test_no_cases_are_no_pass(accept):
    assert {item.name: item.status for item in accept(cases=[]).items}["production_shapes"] == "not_run"


@pytest.mark.parametrize(("source", "verdict"), [("kernel", "rejected"), ("infra", "incomplete")])
def test_an_error_outside_the_checklist_is_never_accepted(accept, source, verdict):
    assert accept(findings=[error(source)]).verdict == verdict


def test_a_rejection_does_not_list_what_it_kept_from_running(accept):
    assert list(findings_of(accept(findings=[error("kernel")], opcheck=None, strong_cases=0))) == []


@pytest.mark.parametrize("stated", ["none", "{replaces: none, native: none}"])
def test_the_reference_is_the_baseline_where_the_task_says_that_it_has_none(accept, stated):
    acceptance = accept(f"baselines: {stated}", cases=cases(timed(50), reference=25))
    assert [(row.baseline, row.gap) for row in acceptance.performance] == [("reference", 1)]
    assert acceptance.verdict == "rejected"
