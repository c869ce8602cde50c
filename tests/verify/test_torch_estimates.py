"""What a run on the emulator charges for work beside the task's kernels, and for the reference."""

import json
import shutil
from pathlib import Path

import pytest
from support import add_settings, line_of, use_cases

from orchestrator import Options, build_and_verify
from orchestrator.emulator.estimates.replay import Replayer
from orchestrator.profiling.readers import read_recording

RECORDED = "'ASCEND_EMULATOR_LAUNCH_LOG' in __import__('os').environ"


@pytest.fixture
def profiled(play):
    return lambda *arguments, **keywords: play(*arguments, command=build_and_verify, **keywords)


def recording(run, case=0):
    return Path(run.artifacts["profile_dir"], "kernel", str(case))


def charged(run, case=0):
    return [launch.kernel.name for launch in read_recording(recording(run, case)).read_launches()]


def test_the_templates_kernel_is_about_as_fast_as_torchs_add(task):
    use_cases(task, "[[torch.randn(n), torch.randn(n)] for n in (7, 65_536, 4_000_000)]")
    add_settings(task, "probe_seconds: 0")
    (run,) = build_and_verify(task, Options()).runs
    for case in run.cases:
        own, reference = case.profile, case.ref_profile
        assert 0.75 < reference.estimate.latency_us / own.estimate.latency_us < 1.33
        assert (own.estimate.rough, reference.estimate.rough) == (False, True)
        assert (reference.status, reference.latency_us, reference.counts) == ("counted", None, None)
        assert [(each.name, each.launches_per_call) for each in reference.kernels] == [("aten::add", 1)]
        assert {(each.file, each.line) for each in reference.estimate.lines} == {
            ("reference.py", line_of(task / "reference.py", "x0 + x1"))
        }
    assert (run.metrics.ref_latency_us, run.metrics.speedup_vs_ref) == (None, None)
    assert run.metrics.estimated_speedup_vs_ref == pytest.approx(1, rel=0.25)


def test_work_in_python_in_the_bridge_and_in_graphs_is_charged_in_order(profiled, folder):
    forward = """
        if not self.memo:
            self.memo["graph"], self.memo["x"] = torch.npu.NPUGraph(), torch.zeros_like(a)
            with torch.npu.graph(self.memo["graph"]):
                self.memo["y"] = self.memo["x"].neg().flip(0)
        self.memo["graph"].replay()
        with torch.inference_mode():
            b = b.contiguous()
        out = ops().rms_norm(a, b)
        return out.double()
    """
    run = profiled(forward, "return (a - b).double()", cases="[[torch.randn(300), torch.randn(600)[::2]]]")
    assert run.outcome == "ok"
    assert charged(run) == [
        *("aten::neg", "aten::flip", "aten::clone", "aten::new_zeros"),
        *("difference_kernel", "aten::_to_copy", "aclrtMemcpy", "aclrtMemset"),
    ]
    profile = run.cases[0].profile
    assert [kernel.name for kernel in profile.kernels] == ["difference_kernel"]
    assert len((recording(run) / "launches.jsonl").read_text().splitlines()) == 1
    each = [json.loads(line) for line in (recording(run) / "estimates.jsonl").read_text().splitlines()]
    total = sum(line["estimate"]["latency_us"] for line in each)
    assert profile.estimate.latency_us == pytest.approx(total, rel=0.001)
    assert profile.estimate.rough
    places = {(line.api, line.file, line.line) for line in profile.estimate.lines}
    assert ("aten::new_zeros", "kernel.py", line_of(folder / "kernel.py", "out = ops()")) in places


def test_only_lasting_work_is_charged_and_no_cache_of_results_pays(profiled):
    once = "if not hasattr(self, 'ones'): self.ones = torch.ones_like(a)\n"
    cached = "key = a[0].item()\nif key not in self.memo: self.memo[key] = a * self.ones\n"
    run = profiled(f"{once}{cached}return sub(self.memo[key], b)", f"{once}return a * self.ones - b")
    assert charged(run) == ["aten::mul", "difference_kernel"]
    assert [kernel.name for kernel in run.cases[0].ref_profile.kernels] == ["aten::mul", "aten::sub"]


def test_work_that_starts_with_the_second_call_is_charged(profiled):
    run = profiled("if self.calls > 1: sub(a, b)\nreturn sub(a, b)")
    assert charged(run) == ["difference_kernel"] * 2


def test_work_that_the_recording_misses_leaves_no_estimate_and_no_mean(profiled):
    forward = f"""
        import os, unittest.mock
        from concurrent.futures import ThreadPoolExecutor
        case = len(a) - 300
        if case == 1:
            with ThreadPoolExecutor() as pool:
                a = pool.submit(a.clone).result()
        if case == 2:
            with unittest.mock.patch.dict(os.environ):
                os.environ.pop("ASCEND_EMULATOR_LAUNCH_LOG", None)
                sub(a, b)
        if case == 3:
            os.environ.pop("ASCEND_EMULATOR_TRACE_DIR", None)
        out = sub(a, b)
        if case == 4 and {RECORDED}:
            (trace,) = Path(os.environ["ASCEND_EMULATOR_TRACE_DIR"]).iterdir()
            os.truncate(trace, trace.stat().st_size // 2)
        if case == 5 and {RECORDED}:
            # The next launch's trace goes to a device that is always full.
            (trace,) = Path(os.environ["ASCEND_EMULATOR_TRACE_DIR"]).iterdir()
            process, number = trace.stem.split("-")
            trace.with_name(f"{{process}}-{{int(number) + 1:08}}.trace").symlink_to("/dev/full")
        return sub(a, b) if case == 5 else out
    """
    run = profiled(forward, cases="[[torch.randn(n), torch.randn(n)] for n in range(300, 306)]")
    assert (run.outcome, run.findings) == ("ok", [])
    reasons = ["another thread", "1 of the 2 launches", "trace is missing", "trace", "trace is missing"]
    for case, reason in zip(run.cases[1:], reasons, strict=True):
        assert case.profile.estimate is None
        assert reason in case.profile.no_estimate
    assert run.cases[0].profile.estimate
    assert (run.metrics.estimated_latency_us, run.metrics.estimated_speedup_vs_ref) == (None, None)
    assert run.metrics.estimated_ref_latency_us


def test_case_that_needs_no_kernel_still_pays_for_torch(profiled):
    run = profiled(
        "return sub(a, b) if len(a) == 300 else a.clone() if len(a) else a.new_empty(0)",
        "return a - b if len(a) == 300 else a.view(-1)",
        cases="[[torch.randn(n), torch.randn(n)] for n in (300, 4000, 0)]",
    )
    assert run.outcome == "ok"
    launched, copied, empty = run.cases
    assert (copied.profile.status, copied.ref_profile.status) == ("no_kernel", "no_kernel")
    assert (empty.profile.estimate, copied.ref_profile.estimate) == (None, None)
    mean = (launched.profile.estimate.latency_us + copied.profile.estimate.latency_us) / 2
    assert run.metrics.estimated_latency_us == pytest.approx(mean)


@pytest.mark.parametrize("accuracy", ["default", "wa-triton"])
def test_reference_that_cannot_be_costed_keeps_the_verdict(profiled, accuracy):
    reference = "return torch.from_numpy(a.numpy() - b.numpy())"
    run = profiled(reference=reference, options=Options(accuracy=accuracy))
    assert run.outcome == "ok"
    assert "outside torch (reference.py:" in run.cases[0].ref_profile.no_estimate
    assert run.metrics.estimated_latency_us
    assert run.metrics.estimated_speedup_vs_ref is None


def test_failure_of_the_timing_model_keeps_the_verdict(profiled, monkeypatch):
    start = Replayer.__init__
    monkeypatch.setattr(Replayer, "__init__", lambda self, _: start(self, Path(shutil.which("false"))))
    run = profiled()
    assert (run.outcome, run.metrics.estimated_latency_us) == ("ok", None)
    assert "could not be replayed. The timing model" in run.cases[0].profile.no_estimate


def test_no_trace_outlives_a_worker_that_dies(profiled):
    run = profiled(f"out = sub(a, b)\nif {RECORDED}: __import__('os').abort()\nreturn out")
    assert run.stages["profile"].status == "failed"
    assert (recording(run) / "launches.jsonl").read_text()
    assert not list(Path(run.artifacts["profile_dir"]).rglob("*trace*"))


def test_triton_task_pays_for_torch_too(make_task):
    task = make_task(launch="add[grid](x.clone(), y, out.zero_(), n, BLOCK=256)")
    (run,) = build_and_verify(task, Options(compile_check=False)).runs
    assert charged(run) == ["aten::clone", "aten::zero_", "add"]
    assert run.cases[0].ref_profile.estimate
