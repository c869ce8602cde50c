"""Results of the kinds that the pipeline produces."""

from made_up_estimates import estimate

from orchestrator.model.call_summary import CallSummary, Counts, KernelSummary, LatencySpread
from orchestrator.model.findings import Finding
from orchestrator.model.metrics import metrics_of
from orchestrator.model.results import (
    Case,
    Metrics,
    OutputComparison,
    Result,
    Run,
    Stage,
    WrongElement,
    worst_outcome,
)

SIZES = [0, 1, 7, 33, 1000, 4096, 32768, 163841, 1 << 20, 1 << 22]
STAGES = ("lint", "build", "verify", "profile")


def result_of(*runs, out_dir="/tasks/my_op/.orchestrate"):
    return Result(outcome=worst_outcome(run.outcome for run in runs), runs=list(runs), out_dir=str(out_dir))


def make_run(*statuses, arch="ascend910b3", **fields):
    defaults = {
        "task": "/tasks/my_op",
        "name": "my_op",
        "npu_arch": "dav-2201",
        "target": "emulator",
        "seed": 1234,
        "stages": {name: Stage(status=s, seconds=1.25) for name, s in zip(STAGES, statuses, strict=False)},
        "artifacts": {"build_log": "/out/build.log", "verify_log": "/out/verify.log"},
        "environment": {"torch": "2.13.0"},
    }
    return Run(arch=arch, **defaults | fields)


def make_cases():
    """Thirty, each with its number of elements."""
    inputs = [(dtype, size) for dtype in ("float32", "float16", "bfloat16") for size in SIZES]
    for index, (dtype, size) in enumerate(inputs):
        output = OutputComparison(
            name="output", shape=[size], dtype=dtype, elements=size, wrong_elements=0, max_abs_error=0.0
        )
        description = f"{dtype}[{size}], {dtype}[{size}]"
        yield Case(index=index, description=description, status="passed", outputs=[output]), size


def counted(size):
    if not size:
        return CallSummary(status="no_kernel", calls=1)
    tiles = -(-size // 4096)
    counts = Counts(
        gm_read_bytes=8 * size,
        gm_write_bytes=4 * size,
        copies_in=2 * tiles,
        copies_out=tiles,
        scalar_gm_accesses=0,
        vector_instructions=tiles,
        vector_repeats=64 * tiles,
        instructions=4 * tiles,
        instructions_by_name={"DataCopyPad": 3 * tiles, "Add": tiles},
        ub_peak_bytes=98304,
        ub_capacity_bytes=196608,
        cores_used=min(tiles, 40),
        cores_available=40,
        core_balance=0.93,
    )
    kernels = [KernelSummary(name="my_op_kernel", launches_per_call=1)]
    return CallSummary(status="counted", calls=1, kernels=kernels, counts=counts)


def timed(latency):
    spread = LatencySpread(min_us=latency - 1, p25_us=latency - 0.5, p75_us=latency + 0.5, max_us=latency + 1)
    kernel = KernelSummary(
        name="my_op_kernel", core_type="AI_VECTOR_CORE", launches_per_call=1, mean_us_per_call=latency
    )
    return CallSummary(status="timed", calls=50, latency_us=latency, latency_spread=spread, kernels=[kernel])


def passed(**fields):
    run = make_run(*["passed"] * 4, correctness=True, **fields)
    for case, size in make_cases():
        case.profile = counted(size)
        run.cases.append(case)
    return run


def estimated(artifacts=None, **conditions):
    """Case 4 is the slowest, although it is small. The reference takes three times as long."""
    run = passed(artifacts=artifacts or {})
    for case in run.cases:
        if size := case.outputs[0].elements:
            us = 400 if case.index == 4 else 2 + size / 65536
            case.profile.estimate = estimate(us, **conditions)
            case.ref_profile = CallSummary(status="counted", calls=1, estimate=estimate(3 * us, rough=True))
    run.metrics = metrics_of(run.cases)
    return run


def timed_on_npu():
    run = passed(target="npu", device="Ascend910B3 (device 0)")
    run.metrics = Metrics(latency_us=10.25, ref_latency_us=15.38, speedup_vs_ref=1.5)
    for case in run.cases:
        if size := case.outputs[0].elements:
            case.profile, case.ref_profile = timed(2 + size / 65536), timed(3 + 1.5 * size / 65536)
    return run


def mismatch():
    run = make_run("passed", "passed", "failed", "skipped", outcome="kernel_fail", error_source="kernel")
    for case, size in make_cases():
        run.cases.append(case)
        if size > 100000:
            case.status = "failed"
            output = case.outputs[0]
            output.wrong_elements, output.max_abs_error = size // 2, 3.5
            output.wrong_ranges = [(2048, 4095), (6144, 8191)]
            output.examples = [WrongElement(index=[2048], expected="1.5", actual="nan")]
            message = f"Case {case.index} gives wrong values."
            run.findings.append(
                Finding(kind="mismatch", message=message, hint="Check the tail.", case=case.index)
            )
    run.cases[-1] = Case(index=29, description=run.cases[-1].description, status="skipped")
    run.findings.pop()
    return run


def compile_error(**fields):
    finding = Finding(
        kind="compile_error",
        message="expected ';' before '}' token\n   42 | Add(z, x, y, count)\n      |                    ^",
        hint="Fix the first error first.",
        file="ascendc_op/op_kernel/my_op_kernel.asc",
        line=42,
    )
    stages = ("passed", "failed", "skipped", "skipped")
    return make_run(*stages, outcome="kernel_fail", error_source="kernel", findings=[finding], **fields)


def built():
    return make_run("passed", "passed", seed=None, artifacts={"library": "/cache/libmy_op_ops.so"})
