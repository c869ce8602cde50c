"""What the launches of a whole program cost, kernel by kernel."""

from collections import defaultdict
from pathlib import Path

import msgspec

from orchestrator.model.command_profile import KernelProfile
from orchestrator.profiling.calls import summarize_calls
from orchestrator.profiling.model import Kernel, Launch
from orchestrator.profiling.readers import read_recording


def kernels_of(recording: Path) -> tuple[list[KernelProfile], list[str]]:
    """The costliest first, with the reader's notes."""
    profile = read_recording(recording)
    launches: dict[Kernel, list[Launch]] = defaultdict(list)
    for launch in profile.read_launches():
        launches[launch.kernel].append(launch)
    kernels = []
    for total in profile.totals:
        alone = msgspec.structs.replace(profile, totals=[total], read_launches=launches[total.kernel].copy)
        summary = summarize_calls(alone, 1)
        kernels.append(
            KernelProfile(
                name=total.kernel.name,
                launches=total.launches,
                estimate=summary.estimate,
                no_estimate=summary.no_estimate,
                advice=summary.advice,
            )
        )
    kernels.sort(key=lambda kernel: -kernel.estimate.latency_us if kernel.estimate else 0)
    return kernels, profile.notes
