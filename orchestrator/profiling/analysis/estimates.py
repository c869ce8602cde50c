"""The emulator's estimates in a recording: of all launches, by kernel, and against another recording."""

from collections.abc import Collection, Sequence

from orchestrator.model.estimate import TIMELINE_NAME, Estimate
from orchestrator.profiling.analysis.kernel_names import readable_name
from orchestrator.profiling.calls import estimate_of_launches
from orchestrator.profiling.model import Kernel, Launch, Profile, ProfileError
from orchestrator.profiling.report_model import EstimatedBaseline, EstimatedChange, KernelEstimate


class Estimates:
    """False for a device's profile, and for a recording of counts alone."""

    def __init__(self, profile: Profile) -> None:
        launches = list(profile.read_launches()) if profile.clock == "emulator" else []
        self._launches = launches if any(launch.estimate for launch in launches) else []
        self._profile = profile
        self.whole, self.no_estimate = estimate_of_launches(launches) if self else (None, None)
        by_name: dict[str, list[Launch]] = {}
        for launch in self._launches:
            by_name.setdefault(launch.kernel.name, []).append(launch)
        self.kernels = sorted((self._row(name, own) for name, own in by_name.items()), key=_longest_first)

    def __bool__(self) -> bool:
        return bool(self._launches)

    def of(self, name: str, kernels: Collection[Kernel]) -> KernelEstimate | None:
        launches = [launch for launch in self._launches if launch.kernel in kernels]
        return self._row(name, launches) if launches else None

    def timeline_file(self) -> str | None:
        path = self._profile.source / TIMELINE_NAME
        return str(path) if self and path.is_file() else None

    def _row(self, name: str, launches: Sequence[Launch]) -> KernelEstimate:
        estimate, reason = estimate_of_launches(list(launches))
        share = None
        if estimate and self.whole and self.whole.latency_us:
            share = round(100 * estimate.latency_us / self.whole.latency_us, 3)
        return KernelEstimate(
            name=name,
            readable_name=readable_name(name),
            count=sum(launch.work.repeats if launch.work else 1 for launch in launches),
            share_percent=share,
            estimate=estimate,
            no_estimate=reason,
        )


def compare_estimates(profile: Profile, baseline: Profile, run: str, top: int) -> EstimatedBaseline:
    ours, theirs = Estimates(profile), Estimates(baseline)
    now, before = _whole(ours, "profile"), _whole(theirs, "baseline")
    if (now.model, now.start) != (before.model, before.start):
        raise ProfileError(
            f"The profile's estimates are of model {now.model} and start {now.start}, and the baseline's "
            f"of model {before.model} and start {before.start}, so they do not compare.",
            "Record both with one version of the orchestrator and the same --start.",
        )
    own, earlier = ({row.name: row for row in side.kernels} for side in (ours, theirs))
    names = sorted(own | earlier, key=lambda name: -abs(_us(own.get(name)) - _us(earlier.get(name))))
    return EstimatedBaseline(
        profile_dir=str(baseline.source),
        run=run,
        estimate=before,
        changes=[_change(name, own.get(name), earlier.get(name)) for name in names[:top]],
    )


def _whole(estimates: Estimates, side: str) -> Estimate:
    if estimates.whole is None:
        reason = estimates.no_estimate or "It holds only counts."
        raise ProfileError(
            f"The {side} has no estimate, so there are no times to compare. {reason}",
            "Record both with `orchestrate exec --profile`, or on the same kind of device.",
        )
    return estimates.whole


def _change(name: str, now: KernelEstimate | None, before: KernelEstimate | None) -> EstimatedChange:
    mean, earlier = (round(_us(row) / row.count, 4) if row else None for row in (now, before))
    return EstimatedChange(
        name=name,
        baseline_count=before.count if before else 0,
        count=now.count if now else 0,
        estimated_baseline_mean_us=earlier,
        estimated_mean_us=mean,
        estimated_speedup=round(earlier / mean, 4) if mean and earlier else None,
    )


def _us(row: KernelEstimate | None) -> float:
    return row.estimate.latency_us if row and row.estimate else 0


def _longest_first(row: KernelEstimate) -> float:
    return -_us(row)
