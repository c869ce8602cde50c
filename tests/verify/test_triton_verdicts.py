import pytest
from support import edit, kinds_of, only_finding

from orchestrator import Options, build_and_verify, verify_tasks

UNCHECKED = Options(compile_check=False)
LAUNCH = "add[grid](x, y, out, n, BLOCK=256)"
TUNED = '@triton.autotune([triton.Config({"BLOCK": size}) for size in (256, 128)], key=["n"]%s)'


def verify(task):
    return verify_tasks(task, UNCHECKED).runs[0]


def test_the_profile_counts_bytes_and_programs(make_task):
    (run,) = build_and_verify(make_task(), UNCHECKED).runs
    counts = run.cases[0].profile.counts
    assert (run.correctness, run.metrics.latency_us, run.stages["build"].status) == (True, None, "skipped")
    assert (counts.gm_read_bytes, counts.gm_write_bytes, counts.gm_distinct_bytes, counts.programs) == (
        8000,
        4000,
        12000,
        4,
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tl.load(y + i, mask=i < n)", "tl.load(y + i)", "tl.load reaches elements 768 to 1,023 of y"),
        ("), mask=i < n)", "))", "tl.store reaches elements 768 to 1,023 of out"),
        ("tl.load(x + i,", "tl.load(x + i - (1 << 28),", "tl.load reaches elements -268,435,456"),
    ],
)
def test_an_access_outside_a_tensor_has_its_line(make_task, old, new, message):
    finding = only_finding(verify(make_task(make_task.body.replace(old, new))))
    assert (finding.kind, finding.location) == ("gm_out_of_bounds", "kernel.py:9")
    assert message in finding.message


@pytest.mark.parametrize(
    ("launch", "kind"),
    [
        (f"if n < 0:\n    {LAUNCH}\nout = x + y", "no_kernel"),
        (f"{LAUNCH}\nout = x + y", "kernel_unused"),
        (
            f"if not hasattr(self, 'kept'):\n    {LAUNCH}\n    self.kept = out\nout = self.kept.clone()",
            "cached_result",
        ),
        (f"with torch.npu.stream(torch.npu.Stream()):\n    {LAUNCH}", "side_stream"),
        ("add[(3,)](x, y, out, n, BLOCK=256)", "value_mismatch"),
    ],
    ids=lambda value: value if value.isidentifier() else "",
)
def test_a_shortcut_or_a_short_grid_fails(make_task, launch, kind):
    run = verify(make_task(launch=launch))
    assert (run.outcome, kinds_of(run)[0]) == ("kernel_fail", kind)


@pytest.mark.parametrize(("grid", "kind"), [("(700, 100)", "grid_too_large"), ("(4, 0)", "launch_invalid")])
def test_a_grid_that_the_chip_refuses_has_its_kernel_and_line(make_task, grid, kind):
    finding = only_finding(verify(make_task(launch=LAUNCH.replace("grid", grid))))
    assert (finding.kind, finding.location) == (kind, "kernel.py:16")
    assert "grid of add" in finding.message


def test_a_warning_from_inside_a_kernel_leaves_the_verdict(make_task):
    run = verify(make_task(f"{make_task.body}; assert tl.max(tl.load(x + i, i < n)) > -9"))
    assert (run.outcome, kinds_of(run)) == ("ok", ["undefined_lanes"])


def test_undefined_lanes_are_found_by_a_probe_when_the_cases_fill_their_blocks(make_task):
    task = make_task(
        f"{make_task.body}; assert tl.max(tl.load(x + i, i < n)) > -9", LAUNCH.replace("256", "250")
    )
    (task / "task.yaml").write_text("orchestrate: {probe_seconds: 0.5}")
    (finding,) = (each for each in verify(task).findings if each.kind == "undefined_lanes")
    assert (finding.location, finding.case) == ("kernel.py:9", None)


def test_the_size_at_which_a_grid_grows_too_large_is_found(make_task):
    launch = """
        x, y = x.contiguous(), y.contiguous()
        add[grid](x, y, out, n, BLOCK=128)
        add[grid](x, y, out, n, BLOCK=4096)
        add[(min(triton.cdiv(n, 128), 40),)](x, y, out, n, BLOCK=128)
    """
    task = make_task(launch=launch)
    (task / "task.yaml").write_text("orchestrate: {probe_seconds: 0.5}")
    (finding,) = (each for each in verify(task).findings if each.kind == "grid_grows_with_input")
    assert (finding.severity, finding.location) == ("warning", "kernel.py:17")
    assert f"float32[{65535 * 128 + 1}]" in finding.message
    edit(task / "kernel.py", "add[grid](x, y, out, n, BLOCK=128)", "pass")
    run = verify(task)
    assert "grid_grows_with_input" not in kinds_of(run)
    assert [f"float32[{65535 * 4096 + 1}]" in note for note in run.notes if "grid" in note] == [True]


def test_a_stream_that_is_waited_for_passes(make_task):
    launch = (
        "other = torch.npu.Stream()\nwith torch.npu.stream(other):\n    "
        f"{LAUNCH}\ntorch.npu.current_stream().wait_stream(other)"
    )
    assert verify(make_task(launch=launch)).correctness


def test_every_autotune_config_is_judged(make_task):
    body = make_task.body.replace("tl.load(y + i, mask=i < n)", "tl.load(y + i, mask=i < n) * (BLOCK // 256)")
    finding = only_finding(verify(make_task(body, "add[grid](x, y, out, n)", TUNED % "")))
    assert finding.message.startswith("With the autotune config BLOCK=128")


def test_the_config_that_was_profiled_is_recorded(make_task):
    task = make_task(make_task.body, "add[grid](x, y, out, n)", TUNED % "")
    (run,) = build_and_verify(task, UNCHECKED).runs
    assert run.cases[0].autotune_configs["add"].startswith("BLOCK=256")


def test_the_last_of_many_configs_is_judged(make_task):
    body = make_task.body.replace("tl.load(y + i, mask=i < n)", "tl.load(y + i, mask=i < n) * (BLOCK < 268)")
    tuned = TUNED.replace("(256, 128)", "range(256, 269)") % ""
    assert "BLOCK=268" in only_finding(verify(make_task(body, "add[grid](x, y, out, n)", tuned))).message


@pytest.mark.parametrize(("restoring", "outcome"), [("", "kernel_fail"), (', restore_value=["out"]', "ok")])
def test_tuning_repeats_a_kernel_that_adds_in_place(make_task, restoring, outcome):
    body = make_task.body.replace("load(x", "load(out")
    run = verify(make_task(body, "out.copy_(x)\nadd[grid](x, y, out, n)", TUNED % restoring))
    assert (run.outcome, "tuning_changes_tensor" in {each.kind for each in run.findings}) == (
        outcome,
        not restoring,
    )


def test_a_block_pointer_without_a_boundary_check_is_caught(make_task):
    body = "tl.load(tl.make_block_ptr(x, (n,), (1,), (tl.program_id(0) * BLOCK,), (BLOCK,), (0,)))"
    assert only_finding(verify(make_task(body))).kind == "gm_out_of_bounds"


def test_what_the_emulator_lacks_is_no_verdict(make_task):
    run = verify(make_task("tl.extra.cann.extension.sub_vec_id()"))
    assert (run.outcome, kinds_of(run)) == ("infra_fail", ["unsupported_api"])
