"""One profile against a baseline."""

from orchestrator.profiling.analysis.bound import classify
from orchestrator.profiling.analysis.estimates import compare_estimates
from orchestrator.profiling.analysis.operators import Operators, grouped, time_of
from orchestrator.profiling.model import KernelTotal, Profile, ProfileError, microseconds
from orchestrator.profiling.report_model import Baseline, Change, OperatorRow, ProfileReport


def compare(report: ProfileReport, profile: Profile, baseline: Profile, run: str, top: int) -> None:
    """Fills in `report.baseline`, or for the emulator's recordings `report.estimated_baseline`."""
    if profile.clock != baseline.clock:
        raise ProfileError(
            f"The profile is the {profile.clock}'s and the baseline the {baseline.clock}'s, "
            "so they have no times to compare.",
            "Record both on the same kind of device.",
        )
    if profile.clock == "emulator":
        report.estimated_baseline = compare_estimates(profile, baseline, run, top)
        return
    if profile.chip and baseline.chip and profile.chip != baseline.chip:
        report.notes.append(
            f"The baseline was recorded on {baseline.chip}, and this profile on {profile.chip}."
        )
    ours, theirs = Operators(profile), Operators(baseline)
    wanted = report.target_operator
    # A type can run on two kinds of core, and an inferred target is only the hotter of those rows.
    target = theirs.find(wanted)
    own_row = report.target_row if target is None else (ours.find(wanted) or ours.hottest()).row
    if target is None:
        target = theirs.hottest()
        report.notes.append(
            f"The baseline has no {wanted}, so its hottest operator, {target.row.op_type}, stands in."
        )
    now, before = _by_type(ours), _by_type(theirs)
    names = sorted(
        now | before, key=lambda name: -abs(time_of(now.get(name, [])) - time_of(before.get(name, [])))
    )
    changes = [
        _change(name, _row(ours, now.get(name)), _row(theirs, before.get(name))) for name in names[:top]
    ]
    if note := theirs.overlap_note():
        report.notes.append(f"Baseline: {note}")
    report.baseline = Baseline(
        profile_dir=str(baseline.source),
        run=run,
        total_time_us=microseconds(time_of(theirs.computing)),
        busy_time_us=theirs.whole_busy_us(),
        target_operator=target.row.op_type,
        classification=classify(target, baseline.clock).classification,
        target=_change(wanted, own_row, target.row),
        changes=changes,
    )


def _by_type(operators: Operators) -> dict[str, list[KernelTotal]]:
    groups = grouped(operators.computing, lambda kernel: kernel.operator)
    return {group[0].kernel.operator: group for group in groups}


def _row(operators: Operators, group: list[KernelTotal] | None) -> OperatorRow | None:
    return operators.row(group, 0) if group else None


def _change(name: str, now: OperatorRow | None, before: OperatorRow | None) -> Change:
    mean, earlier = (row.avg_time_us if row else None for row in (now, before))
    return Change(
        op_type=name,
        baseline_count=before.count if before else 0,
        count=now.count if now else 0,
        baseline_total_time_us=(before.total_time_us if before else 0) or 0.0,
        total_time_us=(now.total_time_us if now else 0) or 0.0,
        baseline_busy_time_us=before.busy_time_us if before else 0.0,
        busy_time_us=now.busy_time_us if now else 0.0,
        baseline_avg_time_us=earlier,
        avg_time_us=mean,
        speedup=round(earlier / mean, 4) if mean and earlier else None,
    )
