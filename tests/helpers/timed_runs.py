"""Made-up runs with times."""

from orchestrator.model.call_summary import CallSummary, KernelSummary
from orchestrator.model.estimate import CriticalLine, Estimate
from orchestrator.model.findings import Finding
from orchestrator.model.metrics import metrics_of
from orchestrator.model.results import Case, Run


def estimated(us, busy=None, **more):
    """A launch of 1 us, and then copies, which are busy all the time unless `busy` says otherwise."""
    lines = [
        CriticalLine(api="DataCopy", file="op/k.asc", line=7, pipe="aiv_mte2", us=us - 1),
        CriticalLine(api="launch", pipe="launch", us=1),
    ]
    facts = {"low_us": us / 2, "high_us": us * 2, "limit_us": 1, "bound": "aiv_mte2", "model": "1"} | more
    estimate = Estimate(latency_us=us, pipe_us={"aiv_mte2": busy or us - 1}, lines=lines, **facts)
    return CallSummary(status="counted", calls=1, estimate=estimate)


def measured(us, launches=1, cache_policy="warm"):
    kernel = KernelSummary(name="k", launches_per_call=launches, mean_us_per_call=us)
    return CallSummary(status="timed", calls=9, latency_us=us, kernels=[kernel], cache_policy=cache_policy)


def run_of(*calls, shapes="abcdef", arch="ascend910b3", name="op", **more):
    cases = [
        Case(index=index, description=shapes[index], status="passed", profile=call)
        for index, call in enumerate(calls)
    ]
    facts = {"task": f"/{name}", "npu_arch": None, "target": "emulator", "metrics": metrics_of(cases)}
    return Run(name=name, arch=arch, cases=cases, **facts | more)


def failed(*calls, source="kernel"):
    finding = Finding(kind="ub_overflow", source=source, message="Too much.", file="op/k.asc", line=3)
    outcome = "kernel_fail" if source == "kernel" else "infra_fail"
    return run_of(*calls, outcome=outcome, error_source=source, findings=[finding])
