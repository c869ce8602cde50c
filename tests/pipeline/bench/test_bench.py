import json
from pathlib import Path

import pytest
from support import ADD, KERNEL, append, edit, orchestrate, snapshot

from orchestrator import Options, UsageError, profile_bench
from orchestrator.profiling import report_profile

BENCH = "bench_my_op.py"


def bench(task, options=None, case_id="float32-small", **details):
    return profile_bench(task / BENCH, task / "kernel.py", options, case_id=case_id, **details)


def test_the_generated_file_is_built_counted_and_kept(task, tmp_path):
    before = snapshot(task)
    arguments = [
        "--bench-file",
        BENCH,
        "--operator-file",
        "kernel.py",
        "--case-id",
        "float16-small",
        "--out",
        tmp_path / "out",
    ]
    printed, as_json = (
        orchestrate("profile-bench", *arguments, *more, cwd=task) for more in ([], ["--json"])
    )
    assert (printed.returncode, as_json.returncode) == (0, 0), printed.stderr
    assert "not measured" in printed.stdout
    assert "time per call" not in printed.stdout
    result = json.loads(as_json.stdout)
    assert (result["call"]["latency_us"], result["call"]["counts"]["gm_read_bytes"]) == (
        None,
        2 * 8 * 1024 * 2,
    )
    call, report = result["call"], result["report"]
    assert (report["total_time_us"], report["target_row"]["avg_time_us"]) == (None, None)
    assert report["estimate"] == call["estimate"]
    assert {line["file"] for line in call["estimate"]["lines"]} == {KERNEL, None}
    assert Path(report["estimated_timeline_file"]).is_file()
    assert not list(tmp_path.rglob("traces"))
    assert report_profile(result["profile_dir"]).counts.gm_write_bytes == 8 * 1024 * 2
    assert len(list((tmp_path / "out").iterdir())) == 2
    assert snapshot(task) == before


def test_an_estimate_has_its_start_and_the_calls_torch_operators(task):
    edit(task / BENCH, "operator_api(*inputs)", "operator_api(*inputs).exp()")
    estimate = bench(task, Options(start="cleared")).call.estimate
    assert estimate.start == "cleared"
    assert ("aten::exp", BENCH) in {(line.api, line.file) for line in estimate.lines}


def test_a_lone_case_selects_itself_and_several_are_listed(task):
    with pytest.raises(UsageError, match=r"6 bench cases.*float32-small, float32-large"):
        bench(task, case_id=None)
    append(
        task / BENCH, "def build_bench_cases():\n    return [{'id': 'a/b', 'dtype': 'float32', 'shape': [9]}]"
    )
    result = bench(task, case_id=None, mode="msprof")
    assert (result.case_id, result.outcome, result.collector) == ("a/b", "ok", "emulator")
    assert Path(result.profile_dir).parent == task / ".orchestrate"


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("del build_operator_api", "does not define build_operator_api"),
        ("def build_bench_cases(): return [{'id': 'a'}, {'id': 'a'}]", "Two bench cases"),
        ("def build_bench_cases(): return [{'id': 3}]", "non-empty string"),
        ("def build_bench_cases(): return [{'id': 'a', 'repeats': 0}]", "repeats = 0"),
    ],
)
def test_a_broken_contract_is_bad_usage(task, addition, message):
    append(task / BENCH, addition)
    with pytest.raises(UsageError, match=message):
        bench(task, case_id=None)


@pytest.mark.parametrize(
    ("old", "new", "mode", "message"),
    [
        ("torch-npu-profiler", "stopwatch", None, "Unknown bench mode 'stopwatch'"),
        ("# kernels: my_op_kernel", "# kernel: other", "msprof", "names other.* are my_op_kernel"),
        ("# kernels:", "\n# kernels:", "msprof", "needs a `# kernels"),
    ],
)
def test_the_header_is_checked(task, old, new, mode, message):
    edit(task / BENCH, old, new)
    with pytest.raises(UsageError, match=message):
        bench(task, mode=mode)


@pytest.mark.parametrize(
    ("file", "old", "new", "kind"),
    [
        (KERNEL, ADD, "no_such_function();", "compile_error"),
        (KERNEL, ADD, ADD.replace("count", "count + 90000"), "ub_out_of_bounds"),
        (BENCH, "operator_api(*inputs)", "1 / 0", "exception"),
    ],
)
def test_a_failure_names_the_users_line(task, file, old, new, kind):
    line = edit(task / file, old, new)
    result = bench(task)
    assert (result.exit_code, result.report, list(task.rglob("traces"))) == (1, None, [])
    assert [(finding.kind, finding.file, finding.line) for finding in result.findings[:1]] == [
        (kind, file, line)
    ]


def test_the_cuda_target_refuses_ascendc(task):
    with pytest.raises(UsageError, match="Triton tasks only"):
        bench(task, Options(target="cuda"))
