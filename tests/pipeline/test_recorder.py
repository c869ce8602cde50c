"""From the findings of a run's stages to its outcome."""

import pytest

from orchestrator import Finding, InfraError, Run
from orchestrator.model.call_summary import CallSummary
from orchestrator.model.findings import Caller
from orchestrator.model.results import Case
from orchestrator.pipeline.recorder import Recorder


def error(source="kernel", **fields):
    return Finding(**{"kind": "exception", "message": f"By {source}.", "source": source} | fields)


def warning(kind="torch_compute", **fields):
    return Finding(kind=kind, severity="warning", message="Look.", **fields)


def statuses(run):
    return [stage.status for stage in run.stages.values()]


@pytest.fixture
def events():
    return []


@pytest.fixture
def start(tmp_path, events):
    def start(cases=("passed",), strict=False, arch="ascend910b3", **levels):
        run = Run(task="/op", name="op", arch=arch, npu_arch=None, target=None)
        run.cases = [Case(index=index, description="", status=status) for index, status in enumerate(cases)]
        return Recorder(run, ["build", "verify"], tmp_path, strict, levels, events.append)

    return start


@pytest.fixture
def conclude(start):
    def conclude(*findings, **settings):
        recorder = start(**settings)
        recorder.stage("build", lambda: findings)
        recorder.stage("verify", list)
        return recorder.conclude()

    return conclude


@pytest.mark.parametrize(("sources", "notes"), [([], []), (["infra"], []), (["kernel"], ["The split."])])
def test_a_note_on_failure_is_kept_only_if_the_kernel_fails(start, sources, notes):
    recorder = start()
    recorder.failure_notes += ["The split.", "The split."]
    recorder.stage("verify", lambda: [Finding(kind="crash", message="", source=each) for each in sources])
    assert recorder.conclude().notes == notes


@pytest.mark.parametrize(
    ("sources", "outcome", "error_source"),
    [
        ([], "ok", None),
        (["kernel"], "kernel_fail", "kernel"),
        (["ref"], "infra_fail", "ref"),
        (["infra", "ref"], "infra_fail", "infra"),
        (["infra", "kernel", "ref"], "kernel_fail", "kernel"),
    ],
)
def test_the_kernels_error_decides_and_otherwise_the_first(conclude, sources, outcome, error_source):
    run = conclude(warning(), *map(error, sources))
    assert (run.outcome, run.error_source, run.correctness) == (outcome, error_source, outcome == "ok")
    assert [finding.source for finding in run.findings] == [*sources, "kernel"]
    assert statuses(run) == (["failed", "skipped"] if sources else ["passed", "passed"])


@pytest.mark.parametrize("cases", [[], ["passed", "skipped"], ["failed", "passed"]])
def test_correctness_needs_cases_and_all_of_them_passed(conclude, cases):
    assert conclude(cases=cases).correctness is False


@pytest.mark.parametrize(
    ("finding", "settings", "severities"),
    [
        (warning(), {}, ["warning"]),
        (warning(), {"strict": True}, ["error"]),
        (warning(), {"torch_compute": "error"}, ["error"]),
        (warning(), {"weak_case": "error"}, ["warning"]),
        (warning(), {"torch_compute": "ignore"}, []),
        (warning(), {"torch_compute": "ignore", "strict": True}, []),
        (warning("weight_ignored"), {"strict": True}, ["warning"]),
        (warning("weight_ignored"), {"weight_ignored": "error"}, ["error"]),
        (error(kind="stream_race"), {"stream_race": "ignore"}, ["error"]),
    ],
)
def test_what_becomes_of_a_warning(conclude, finding, settings, severities):
    run = conclude(finding, **settings)
    assert [each.severity for each in run.findings] == severities
    assert run.outcome == ("kernel_fail" if severities == ["error"] else "ok")


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ({"case": 0}, {"case": 1}, 1),
        ({"line": 3}, {"line": 4}, 2),
        ({"file": "a.asc"}, {"file": "b.asc"}, 2),
        ({}, {"kind": "crash"}, 2),
        ({"line": 3}, {"line": 3, "message": "Other numbers."}, 2),
        ({"core": 0}, {"core": 0, "message": "Other numbers."}, 2),
        ({"core": 0, "line": 3}, {"core": 1, "line": 3, "message": "Other numbers."}, 1),
        ({"core": 0, "line": 3}, {"core": 0, "line": 4}, 2),
        (
            {"core": 0, "line": 3},
            {"core": 0, "line": 3, "callers": (Caller(function="f", file="a", line=9),)},
            2,
        ),
        ({"core": 0, "line": 3, "severity": "warning"}, {"core": 0, "line": 3}, 2),
    ],
)
def test_one_fault_is_listed_once(conclude, start, first, second, count):
    assert len(conclude(error(**first), error(**second)).findings) == count
    recorder = start()
    recorder.add([error(**first)])
    recorder.add([error(**second)])
    assert len(recorder.conclude().findings) == count


@pytest.mark.parametrize(
    ("raised", "kind"),
    [(InfraError("No card.", kind="lock_timeout"), "lock_timeout"), (OSError("No space."), "environment")],
)
def test_a_stage_that_the_machine_stops_gives_no_verdict(start, raised, kind):
    def work():
        yield warning()
        raise raised

    recorder = start()
    recorder.stage("build", work)
    run = recorder.conclude()
    assert (run.outcome, run.error_source, statuses(run)) == ("infra_fail", "infra", ["failed", "skipped"])
    assert [finding.kind for finding in run.findings] == [kind, "torch_compute"]


@pytest.mark.parametrize(
    ("cause", "later", "outcome"),
    [
        (None, [], "ok"),
        (InfraError("None."), [], "infra_fail"),
        (InfraError("None."), [error()], "kernel_fail"),
    ],
)
def test_a_skipped_stage_lets_later_ones_run_but_its_cause_is_no_pass(start, cause, later, outcome):
    def build():
        recorder.skip("Not compiled.", cause)
        recorder.skip("Not compiled.", cause)
        return []

    recorder = start()
    recorder.stage("build", build)
    assert recorder.lacks_a_verdict == (cause is not None)
    recorder.stage("verify", lambda: later)
    run = recorder.conclude()
    assert (run.outcome, run.notes) == (outcome, ["Not compiled."])
    assert statuses(run) == ["skipped", "failed" if later else "passed"]


@pytest.mark.parametrize(("arch", "label"), [("ascend910b3", "op ascend910b3"), (None, "op")])
def test_only_the_stages_of_the_run_are_done_timed_and_told(start, events, monkeypatch, arch, label):
    recorder = start(arch=arch)
    clock = [100.0]

    def work():
        clock[0] += 2.1254
        return []

    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    recorder.stage("package", work)
    recorder.stage("build", work)
    told = [(event.run, event.stage, event.status, event.seconds) for event in events]
    assert told == [(label, "build", "started", 0), (label, "build", "passed", 2.125)]
    assert {name: stage.seconds for name, stage in recorder.run.stages.items()} == {
        "build": 2.125,
        "verify": 0,
    }


def test_the_metrics_are_those_of_the_cases(start):
    recorder = start()
    (case,) = recorder.run.cases
    case.profile, case.ref_profile = (CallSummary(status="timed", calls=5, latency_us=us) for us in (4, 10))
    assert recorder.conclude().metrics.speedup_vs_ref == pytest.approx(2.5)
