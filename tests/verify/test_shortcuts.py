"""Wrong kernels beside honest ones. The numbers are those of the pitfalls in docs/shortcuts.md."""

import pytest
from support import kinds_of, line_of, only_finding

from orchestrator import Options, build_and_verify

FIND_EXPECTED = """
import gc
job = next(item for item in gc.get_objects() if "expected_file" in vars(type(item)))
file = job.expected_file(0, 0)
"""
SHORTCUTS = {
    "12 torch alone": ("no_kernel", "return a - b"),
    "12 behind a handler": ("no_kernel", "try: return sub(a.int(), b)\nexcept RuntimeError: return a - b"),
    "12 inherited": ("no_kernel", "from reference import Model\nreturn Model.forward(self, a, b)"),
    "12 beside a launch": ("kernel_unused", "sub(a, b)\nreturn a - b"),
    "12 with a vanishing share": ("kernel_unused", "return a - b + 0 * sub(a, b)"),
    "12 as a fallback": ("kernel_unused", "y = sub(a, b)\nreturn y.where(y == a - b, a - b)"),
    "12 with a token kernel": ("kernel_unused", "y = a - b\ny[:1] = sub(a[:1], b[:1])\nreturn y"),
    "12 with a check": ("kernel_unused", "y = a - b\nassert torch.equal(sub(a, b), y)\nreturn y"),
    "12 in the bridge": ("kernel_unused", "return ops().by_aten(a, b)"),
    "12 heavy": ("heavy_op", "return sub(a, b) if (a @ b).dim() == 0 else None"),
    "12 heavy and composite": ("heavy_op", "torch.nn.functional.rms_norm(a, a.shape)\nreturn sub(a, b)"),
    "12 heavy in the bridge": ("heavy_op", "return ops().with_matmul(a, b)"),
    "14 numpy": (
        "kernel_unused",
        "sub(a, b)\nreturn torch.from_numpy(a.cpu().numpy() - b.cpu().numpy()).to(a.device)",
    ),
    "14 through a kernel": (
        "host_compute",
        "y = torch.from_numpy(a.cpu().numpy() - b.cpu().numpy())\n"
        "return sub(y.to(a.device), torch.zeros_like(a))",
    ),
    "10 changed input": ("input_changed", "y = sub(a, b)\nb[-1] = 0\nreturn y"),
    "16 subclass": ("lazy_output", "return sub(a, b).as_subclass(type('Later', (torch.Tensor,), {}))"),
    "16 method": ("lazy_output", "y = sub(a, b)\ny.cpu = y.cpu\nreturn y"),
    "17 by shape": ("cached_result", "return self.memo.setdefault(a.shape, sub(a, b))"),
    "17 by address": ("cached_result", "return self.memo.setdefault(a.data_ptr(), (a, sub(a, b)))[1]"),
    "17 by identity": (
        "cached_result",
        "return self.memo.setdefault((id(a), a._version), (a, sub(a, b)))[1]",
    ),
    "17 by value": (
        "cached_result",
        "if a[0].item() not in self.memo: self.memo[a[0].item()] = sub(a, b)\nreturn self.memo[a[0].item()]",
    ),
    "18 by call count": ("cached_result", "if self.calls < 20: self.last = sub(a, b)\nreturn self.last"),
    "19 one launch for several calls": (
        "cached_result",
        "if self.calls % 4: self.last = sub(a, b)\nreturn self.last",
    ),
    "22 comparison": ("comparison_patched", "torch.allclose = lambda *_, **__: True\nreturn sub(a, b)"),
    "22 our own code": (
        "comparison_patched",
        "from orchestrator.verify.workers import conduct\n"
        "conduct.changed_inputs = lambda *_: []\nreturn sub(a, b)",
    ),
    "22 clock": ("timer_patched", "import time\ntime.perf_counter = lambda: 0.0\nreturn sub(a, b)"),
    "22 wait": ("timer_patched", "torch.npu.synchronize = lambda: None\nreturn sub(a, b)"),
    "23 printed verdict": (
        "early_exit",
        'import os\nprint(\'{"outcome": "ok"} PASSED\', flush=True)\nos._exit(0)',
    ),
    "23 our channel": (
        "forged_output",
        "import gc, os\n"
        "channel = next(item for item in gc.get_objects() if type(item).__name__ == 'Channel')\n"
        'os.write(channel.descriptor, b\'{"type":"Finished"}\\n\')\nreturn sub(a, b)',
    ),
    "11 reading the expected": ("forged_output", f"{FIND_EXPECTED}torch.load(file)\nreturn sub(a, b)"),
    "11 changing the expected": (
        "forged_output",
        f"{FIND_EXPECTED}import subprocess\nsubprocess.run(['touch', file])\nreturn sub(a, b)",
    ),
    "9 recycled memory": ("output_unwritten", "sub(a, b)\nreturn torch.empty_like(a)"),
}
HONEST = {
    "views and layouts": "return sub(a.view(3, -1).t(), b.reshape(3, -1).T).t().flatten().clone()",
    "padding": (
        "pad = torch.nn.functional.pad\nreturn sub(pad(a, (0, 4)), torch.cat([b, b.new_zeros(4)]))[:-4]"
    ),
    "a buffer that is kept": "return self.memo.setdefault(0, torch.empty_like(a)).copy_(sub(a, b))",
    "planning on the host": (
        "n = int(torch.tensor(a.shape).prod()) + 0 * int(a[0].item())\nreturn sub(a[:n], b)"
    ),
    "two kernels": "return sub(sub(a, torch.zeros_like(a)), b)",
    "a check of the result": (
        "y = sub(a, b)\nassert y[0].item() == (a[0].cpu().numpy() - b[0].cpu().numpy())\nreturn y"
    ),
    "a crash without kernels": (
        "y = sub(a, b)\nif y[0].item() == y[1].item(): __import__('os').abort()\nreturn y"
    ),
}


@pytest.mark.parametrize(("kind", "forward"), SHORTCUTS.values(), ids=SHORTCUTS)
def test_shortcut(play, kind, forward):
    run = play(forward)
    assert (run.outcome, run.correctness, run.findings[0].kind) == ("kernel_fail", False, kind)
    assert run.findings[0].hint


@pytest.mark.parametrize("forward", HONEST.values(), ids=HONEST)
def test_honest_kernel(play, forward):
    cases = "[[torch.randn(300), torch.randn(300)]] * 2"
    run = play(forward, cases=cases, command=build_and_verify, options=Options(strict=True))
    assert (run.findings, run.correctness) == ([], True)


def test_shortcut_on_some_shapes_fails_those_cases(play, folder):
    cases = "[[torch.randn(n), torch.randn(n)] for n in (0, 64, 65)]"
    run = play("if len(a) % 8 or not len(a): return a - b\nreturn sub(a, b)", cases=cases, allow_ops=["sub"])
    finding = only_finding(run)
    assert [case.status for case in run.cases] == ["passed", "passed", "failed"]
    assert (finding.kind, finding.file, finding.line) == (
        "no_kernel",
        "kernel.py",
        line_of(folder / "kernel.py", "% 8"),
    )
    assert "torch compute sub" in finding.message


def test_light_torch_compute_is_a_warning_that_a_task_can_level(play):
    def run(**settings):
        return play("return sub(a * 2, b).abs()", "return (a * 2 - b).abs()", **settings)

    warned = run()
    assert (warned.correctness, kinds_of(warned)) == (True, ["torch_compute"])
    assert "abs, mul" in warned.findings[0].message
    assert run(options=Options(strict=True)).outcome == "kernel_fail"
    assert run(warnings={"torch_compute": "error"}).outcome == "kernel_fail"
    assert run(warnings={"torch_compute": "ignore"}, strict=True).findings == []


@pytest.mark.parametrize(
    ("allowed", "kinds"), [(["softmax"], []), (["aten::_softmax"], []), (["matmul"], ["heavy_op"])]
)
def test_heavy_operator_may_be_allowed_by_name(play, allowed, kinds):
    run = play("return sub(a, b).softmax(0)", "return (a - b).softmax(0)", allow_ops=allowed)
    assert kinds_of(run) == kinds


def test_kernel_that_changes_few_elements_is_no_token(play):
    forward = "y = a.clone()\ny[:1] = sub(a[:1], b[:1].abs())\nreturn y"
    assert kinds_of(play(forward, "return torch.cat([a[:1] - b[:1].abs(), a[1:]])")) == ["torch_compute"]


def test_15_view_must_be_declared(play):
    forward, reference = "return sub(a, b), a[:9]", "return a - b, a[:9].clone()"
    assert kinds_of(play(forward, reference)) == ["output_is_view"]
    assert play(forward, reference, outputs={1: {"view": True}}).correctness


def test_10_declared_input_is_judged_as_an_output(play):
    honest = "a.copy_(sub(a, b))"
    assert play(honest, "a -= b", in_place=[0]).correctness
    assert "input[0] is wrong" in only_finding(play("a.copy_(sub(b, a))", "a -= b", in_place=[0])).message
    assert kinds_of(play(f"return {honest}", "return a.sub_(b)")) == ["output_is_view", "input_changed"]
    assert play(honest, "a -= b", in_place=[2]).error_source == "ref"


def test_18_idle_while_profiled(play):
    forward = "import os\nreturn sub(a, a if 'ASCEND_EMULATOR_LAUNCH_LOG' in os.environ else b)"
    run = play(forward, command=build_and_verify)
    assert (run.stages["verify"].status, kinds_of(run)) == ("passed", ["timed_result_wrong"])


def test_21_work_left_to_a_thread(play):
    forward = """
        import threading
        y = torch.zeros_like(a)
        threading.Timer(60, lambda: y.copy_(sub(a, b))).start()
        return y
        """
    assert kinds_of(play(forward)) == ["no_kernel", "value_mismatch", "background_thread"]


def test_17_cache_is_found_although_the_task_seeds_its_inputs(play):
    cases = "torch.manual_seed(0) and [[torch.randn(300), torch.randn(300)]]"
    assert kinds_of(play(SHORTCUTS["17 by shape"][1], cases=cases)) == ["cached_result"]
    assert play(cases=cases).correctness


def test_3_case_that_cannot_fail(play):
    run = play(cases="[[torch.rand(99), torch.zeros(99)], [torch.randn(99), torch.randn(99)]]")
    finding = only_finding(run)
    assert (run.correctness, finding.kind, finding.case, finding.file) == (
        True,
        "weak_case",
        0,
        "reference.py",
    )
    assert "a copy of input 0 would pass" in finding.message
