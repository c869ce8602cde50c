"""A run, in the shape of WA's result."""

import contextlib
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.results import Case, Run
from orchestrator.report import wording

_LONGEST_ERROR, _LONGEST_TAIL = 2000, 4000
# Where WA has a word for a kind of finding. The others keep ours.
_WA_KINDS = {
    "value_mismatch": "precision_fail",
    "link_error": "link_undefined_symbol",
    "load_error": "ascendc_load_library_failed",
    "library_missing": "ascendc_no_shared_library",
    "arch_uncontrolled": "ascendc_arch_mismatch",
    "arch_mismatch": "ascendc_arch_mismatch",
    "device_fault": "aivec_exception",
    "device_out_of_memory": "npu_oom",
    "timeout": "vector_core_timeout",
    "crash": "segfault_abort",
}
_COMPILE_ERRORS = {".asc": "ascendc_compile_error", ".py": "triton_compile_failure"}
_CRASHES = (
    "exception",
    "crash",
    "timeout",
    "load_error",
    "early_exit",
    "device_fault",
    "device_out_of_memory",
)


def no_verdict(message: str, hint: str = "") -> dict[str, Any]:
    error = f"{message}\n{hint[-_LONGEST_ERROR // 2 :]}".strip()
    return {
        "outcome": "infra_fail",
        "correctness": False,
        "metrics": {},
        "error": error,
        "error_source": "infra",
    }


def payload_of(run: Run) -> dict[str, Any]:
    errors = errors_in(run.findings)
    per_case = [_case(run, case, errors) for case in run.cases]
    metrics = msgspec.to_builtins(run.metrics)
    del metrics["per_shape_status"]
    differences = (output.max_abs_error for case in run.cases for output in case.outputs)
    metrics["max_abs_diff"] = max((each for each in differences if each is not None), default=None)
    payload = {
        "outcome": run.outcome,
        "correctness": run.correctness,
        "metrics": metrics,
        "error": None,
        "error_source": run.error_source,
        "per_case": per_case,
        "target": run.target,
        "pinned": run.pinned,
        "judged_against": run.judged_against,
        "warnings": [wording.describe_finding(each) for each in run.findings if each.severity == "warning"],
    }
    if run.outcome == "ok":
        return payload
    metrics["per_shape_status"] = [
        "PASS" if each["correctness"] else each["failure_kind"] or "SKIP" for each in per_case
    ]
    where = "".join(f"\nFull log: {path}" for path in _failed_logs(run))
    error = "\n".join(map(wording.describe_finding, errors))[: _LONGEST_ERROR - len(where)] + where
    signals = [_signal(finding) for finding in errors]
    return payload | {
        "error": error,
        "raw_output_tail": f"{full_log(run)}\n{error}".lstrip()[-_LONGEST_TAIL:],
        "failed_indices": [case.index for case in wording.failed_cases(run)],
        "failure_signals": {
            "primary": signals[0]["kind"],
            "signals": signals,
            "python_error": None,
            "tail_excerpt": None,
        },
    }


def full_log(run: Run) -> str:
    text = ""
    for path in _failed_logs(run):
        with contextlib.suppress(OSError):
            text += Path(path).read_text(encoding="utf-8", errors="replace")
    return text


def _failed_logs(run: Run) -> list[str]:
    names = (f"{name}_log" for name, stage in run.stages.items() if stage.status == "failed")
    return [run.artifacts[name] for name in names if name in run.artifacts]


def _case(run: Run, case: Case, errors: list[Finding]) -> dict[str, Any]:
    failure = None
    if case.status == "failed":
        # A fault that several cases share is listed under the first.
        cause = next(iter(wording.errors_of(run, case) or errors))
        failure = "kernel_crash" if cause.kind in _CRASHES else "kernel_miss"
    elif case.status == "skipped" and run.error_source == "ref":
        failure = "ref_crash"
    return {
        "idx": case.index,
        "case_desc": case.description,
        "correctness": case.status == "passed",
        "error": case.error,
        "error_source": run.error_source if failure else None,
        "failure_kind": failure,
    }


def _signal(finding: Finding) -> dict[str, Any]:
    """WA prints every field but the excerpt, so the message's first line has one of its own."""
    kind = _WA_KINDS.get(finding.kind, finding.kind)
    if kind == "compile_error":
        kind = _COMPILE_ERRORS.get(Path(finding.file or "").suffix, "host_compile_error")
    return {
        "kind": kind,
        "file": finding.file,
        "line": finding.line,
        "message": finding.message.partition("\n")[0],
        "excerpt": "\n".join([finding.message, *wording.describe_callers(finding)]),
        "hint": finding.hint,
    }
