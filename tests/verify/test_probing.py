"""Inputs that the task does not list (pitfall 4)."""

import re

import pytest
from support import ADD, KERNEL, edit, kinds_of, only_finding, use_cases

from orchestrator import Options, verify_tasks
from orchestrator.verify.hints import KEPT_STATE_HINT

FRIENDLY = "[[torch.randn(16, 64), torch.randn(16, 64)]]"


@pytest.fixture
def probe(play):
    return lambda *code, **settings: play(*code, **{"cases": FRIENDLY, "probe_seconds": 30, **settings})


def shapes_of(run):
    """Without the probes that vary another call, which say so in parentheses."""
    described = [probe.description for probe in run.probes if "(" not in probe.description]
    return [tuple(map(int, re.findall(r"\d+", text.split("]")[0])[1:])) for text in described]


def test_shapes_are_tiny_unaligned_and_larger_than_the_chips_buffers(probe):
    run = probe()
    tiny, unaligned, long_rows, *large = shapes_of(run)
    assert (run.findings, tiny, unaligned, long_rows) == ([], (1, 3), (19, 67), (3, 65_539))
    assert [(rows == 16, columns == 64) for rows, columns in large] == [(False, True), (True, False)]
    assert all(1 < 2 * 4 * rows * columns / (40 * 196_608) < 1.1 for rows, columns in large)
    assert {probe.status for probe in run.probes} == {"passed"}


def test_axis_that_the_reference_fixes_stays(probe):
    assert {
        shape[1] for shape in shapes_of(probe("return sub(a, b)", "return (a - b).view(len(a), 64)"))
    } == {64}


def test_refusing_a_shape_is_fine(probe):
    check = "assert a.shape == (16, 64) and a.is_contiguous() and b.is_contiguous(), 'only this one'"
    run = probe(f"{check}\nreturn sub(a, b)", strict=True)
    assert (run.findings, run.correctness, {probe.status for probe in run.probes}) == ([], True, {"refused"})


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("b = a", "of 1,273 elements"),
        ("return a - b", "launches no kernel"),
        ("__import__('ctypes').string_at(8)", "SIGSEGV"),
    ],
)
def test_wrong_result_or_fault_is_a_warning_with_the_shape(probe, mistake, words):
    run = probe(f"if len(a) == 19: {mistake}\nreturn sub(a, b)")
    finding = only_finding(run)
    assert (run.correctness, finding.kind, finding.severity) == (True, "probe_failed", "warning")
    assert "float32[19, 67]" in finding.message
    assert words in finding.message
    assert [probe.status for probe in run.probes] == ["passed", "failed", *["passed"] * 8]


def test_hang_on_a_small_shape_fails_and_slowness_on_a_large_one_does_not(probe):
    hang = "if {}: __import__('time').sleep(600)\nreturn sub(a, b)"
    assert kinds_of(probe(hang.format("len(a) == 1"), timeout=2)) == ["probe_failed"]
    slow = probe(hang.format("a.numel() > 9999"), timeout=2)
    assert (slow.findings, slow.probes[-1].status) == ([], "skipped")


def test_output_that_grows_with_the_square_is_left_out(probe):
    forward, reference = (
        "return sub(a, b)[:, None].expand(-1, len(a))",
        "return (a - b)[:, None].repeat(1, len(a))",
    )
    run = probe(forward, reference, cases="[[torch.randn(64), torch.randn(64)]]")
    assert (run.findings, shapes_of(run)) == ([], [(1,), (67,)])


@pytest.mark.parametrize(
    ("integers", "holds", "probes"),
    [
        ("torch.randperm(64)", "sorted(b.tolist()) == list(range(len(a)))", 5),
        ("torch.tensor([0, 10, 30, 64])", "b[0].item() == 0 and b[-1].item() == len(a)", 1),
    ],
)
def test_indices_and_offsets_stay_valid(probe, integers, holds, probes):
    forward, cases = f"assert {holds}\nreturn sub(a, a.new_ones(len(a)))", f"[[torch.randn(64), {integers}]]"
    run = probe(forward, "return a - 1", cases=cases, allow_ops=["to_host"])
    assert [probe.status for probe in run.probes] == ["passed"] * probes


def test_template_makes_an_error_of_it(task):
    use_cases(task, "[[torch.randn(4096), torch.randn(4096)]]")
    edit(task / KERNEL, ADD, ADD.replace("count", "count / 8 * 8"))
    (run,) = verify_tasks(task, Options()).runs
    assert (run.outcome, run.cases[0].status, set(kinds_of(run))) == (
        "kernel_fail",
        "passed",
        {"probe_failed"},
    )


def test_many_short_rows_also_give_a_few_long_ones(probe):
    cases = "[[torch.randn(60_013, 13), torch.randn(60_013, 13)]]"
    run = probe("if a.shape[1] > 8192: b = a\nreturn sub(a, b)", cases=cases)
    assert "float32[3, 65539]" in only_finding(run).message


def test_a_plan_that_is_cached_by_one_axis_is_found_and_named(probe):
    forward = (
        "columns = self.memo.setdefault({}, a.shape[1])\nreturn sub(a, b if columns == a.shape[1] else a)"
    )
    check = "assert a.shape[1] <= 64\n"
    finding = only_finding(probe(check + forward.format("len(a)")))
    assert "float32[16, 32] (after float32[16, 64]" in finding.message
    assert (finding.kind, finding.hint) == ("probe_failed", KEPT_STATE_HINT)
    assert probe(check + forward.format("a.shape")).findings == []


def test_a_neighbour_that_is_wrong_by_itself_is_not_blamed_on_earlier_calls(probe):
    assert "some shapes only" in only_finding(probe("return sub(a, a if len(a) == 32 else b)")).hint


@pytest.mark.parametrize(
    ("b", "words"),
    [
        ("b.as_strided(b.shape, (b.shape[1], 1))", "float32[16, 64], float32[16, 64] strided (a slice"),
        ("b.as_strided(b.shape, (max(b.stride()[0], b.shape[1]), 1))", "(transposed in memory)"),
    ],
)
def test_strides_that_are_ignored_draw_one_warning(probe, b, words):
    run = probe(f"assert a.numel() <= 2048\nreturn sub(a, {b})")
    finding = only_finding(run)
    assert (run.correctness, finding.kind, finding.severity) == (True, "strides_ignored", "warning")
    assert words in finding.message


def test_a_large_case_is_varied_in_a_smaller_shape_only_if_that_passes(probe):
    cases = "[[torch.randn(1024, 512), torch.randn(1024, 512)]]"
    run = probe("assert len(a) in (256, 1024)\nreturn sub(a, b if len(a) == 1024 else a)", cases=cases)
    assert "On float32[256, 512], float32[256, 512], which" in only_finding(run).message
    assert not any("strided" in probe.description for probe in run.probes)


@pytest.mark.parametrize(
    ("accepts", "shape"),
    [
        ("a.shape[1] <= 8192", "[3, 8192]"),
        ("a.shape[1] <= 5003 and a.shape[1] % 8 == 0 and len(a) % 16 == 0", "[16, 5000]"),
        ("len(a) < 777", "[776, 3]"),
    ],
)
def test_the_largest_size_that_is_accepted_is_tried(probe, accepts, shape):
    finding = only_finding(probe(f"assert {accepts}\nreturn sub(a, a if list(a.shape) == {shape} else b)"))
    assert f"On float32{shape}" in finding.message
    assert "its limit is too high" in finding.hint


@pytest.mark.parametrize(("epsilon", "kinds"), [("1e-7", []), ("0", ["probe_failed"])])
def test_an_epsilon_that_is_ignored_shows(probe, epsilon, kinds):
    scaled = "a * (a.square().mean(-1, keepdim=True) + {}).rsqrt()"
    run = probe(
        f"assert a.shape == (16, 64)\nreturn sub({scaled.format(epsilon)}, b)",
        f"return {scaled.format('1e-7')} - b",
        allow_ops=["mean", "pow", "add", "rsqrt", "mul"],
    )
    assert kinds_of(run) == kinds
    assert all("the epsilon of 1e-07 matters" in finding.message for finding in run.findings)


def test_the_hint_says_which_sort_of_case_fails(play):
    cases = "[[torch.randn(4, n)[:, :64], torch.randn(4, 64)] for n in (64, 96)]"
    run = play("return sub(a.as_strided(a.shape, (64, 1)), b)", cases=cases)
    assert only_finding(run).hint.startswith("Only the case with a strided input fails. Pass the strides")


def test_the_hint_says_when_a_case_fails_only_after_another(play):
    cases = "[[torch.randn(4, n), torch.randn(4, n)] for n in (64, 32)]"
    run = play("return sub(a, b if self.memo.setdefault(len(a), a.shape) == a.shape else a)", cases=cases)
    assert only_finding(run).hint == KEPT_STATE_HINT


ONES = "self.scale = torch.nn.Parameter(torch.ones({}))"


@pytest.mark.parametrize(
    ("init", "forward", "kinds"),
    [
        (ONES.format(64), "sub(a, b * self.scale)", []),
        (ONES.format("1, 64, dtype=torch.bfloat16"), "sub(a, b * self.scale)", []),
        (ONES.format(64), "sub(a, b)", ["weight_ignored"]),
        ("", "sub(a, b)", ["weight_ignored"]),
        (ONES.format(64).replace("scale", "gamma"), "sub(a, b)", ["weight_ignored"]),
        (f"{ONES.format(64)}; self.wide = self.scale.detach().clone()", "sub(a, b * self.wide.to(b))", []),
        (
            ONES.format(64),
            "sub(a, b) if self.scale.max() == 1 else __import__('os').abort()",
            ["weight_ignored"],
        ),
    ],
)
def test_a_weight_of_ones_must_still_be_used(probe, init, forward, kinds):
    models = {"init": init, "reference_init": ONES.format(64), "warnings": {"torch_compute": "ignore"}}
    run = probe(
        f"return {forward}", "return a - b * self.scale", strict=True, allow_ops=["to_host"], **models
    )
    assert (run.outcome, kinds_of(run)) == ("ok", kinds)
    assert all("ones in scale" in finding.message for finding in run.findings)


@pytest.mark.parametrize(
    ("reference_init", "reference", "init", "forward"),
    [
        (
            ONES.format("16, 64"),
            "a.view(16, 64) - b * self.scale",
            ONES.format("64, 16"),
            "sub(a, b * self.scale.T)",
        ),
        (
            "; ".join(ONES.format(64).replace("scale", name) for name in ("p", "q")),
            "a * self.p - b * self.q",
            "; ".join(ONES.format(64).replace("scale", name) for name in ("for_b", "for_a")),
            "sub(a * self.for_a, b * self.for_b)",
        ),
    ],
)
def test_weights_in_another_layout_or_order_are_not_ignored(probe, reference_init, reference, init, forward):
    models = {"init": init, "reference_init": reference_init, "warnings": {"torch_compute": "ignore"}}
    run = probe(f"return {forward}", f"return {reference}", **models)
    assert (run.outcome, run.findings) == ("ok", [])
