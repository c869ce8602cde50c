"""Estimates the reference from the operators that it ran while it computed what is expected."""

import shutil
from collections import Counter
from pathlib import Path

from orchestrator.emulator.estimates.recording import Estimator
from orchestrator.model.call_summary import CallSummary, KernelSummary
from orchestrator.model.estimate import LAUNCH_LOG_NAME
from orchestrator.model.operator_calls import OPERATORS_NAME
from orchestrator.profiling.recording import summarize_recording
from orchestrator.verify.protocol import VerifyJob


def estimate_reference(
    estimator: Estimator, job: VerifyJob, case: int, folder: Path, variant: int
) -> CallSummary:
    """`variant` names the values on which ModelNew was recorded. They may decide how much work there is."""
    folder.mkdir(parents=True)
    (folder / LAUNCH_LOG_NAME).touch()
    try:
        shutil.copyfile(job.operators_file(case, variant), folder / OPERATORS_NAME)
    except FileNotFoundError:
        no_estimate = "The reference has no estimate, since its operators could not be recorded."
        return CallSummary(status="counted", calls=1, no_estimate=no_estimate)
    launches = Counter(each.estimate.kernel for each in estimator.estimate(folder))
    summary = summarize_recording(folder, 1)
    summary.status = "counted" if launches else "no_kernel"
    summary.kernels = [KernelSummary(name=name, launches_per_call=count) for name, count in launches.items()]
    return summary
