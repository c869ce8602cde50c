"""Puts the analyses together."""

from collections.abc import Iterator
from pathlib import Path

from orchestrator.profiling import report_model as report
from orchestrator.profiling.advice import advise
from orchestrator.profiling.analysis import signals
from orchestrator.profiling.analysis.bound import classify, guess_type
from orchestrator.profiling.analysis.estimates import Estimates
from orchestrator.profiling.analysis.kernel_names import readable_name
from orchestrator.profiling.analysis.operators import Operators, Target, by_operator, grouped, time_of
from orchestrator.profiling.counts import add_up_work
from orchestrator.profiling.model import Profile, microseconds


def analyse(
    profile: Profile, runs: list[report.RunEntry], target_op: str | None, top: int
) -> report.ProfileReport:
    if estimates := Estimates(profile):
        # Without measured times, operators keep the order that they are given in.
        places = {row.name: place for place, row in enumerate(estimates.kernels)}
        profile.totals.sort(key=lambda total: places.get(total.kernel.name, len(places)))
    operators = Operators(profile)
    target = operators.hottest() if target_op is None else operators.find(target_op)
    if target is None:
        raise operators.not_found(target_op or "")
    groups, whole_ns = by_operator(operators.computing), time_of(operators.computing)
    bound = classify(target, profile.clock)
    if estimates:
        bound.reasoning = ["Nothing was measured. The estimate has a bound of its own."]
    can_check = operators.has_statistics and bool(operators.launched)
    disagreement = operators.disagreement() if can_check else None
    devices = sorted({total.device for total in (*profile.totals, *profile.statistics) if total.device})
    notes = [*profile.notes, *filter(None, [disagreement, operators.overlap_note()])]
    if len(devices) > 1:
        notes.append(f"Devices {', '.join(devices)} are added together. --device takes one.")
    notes += _notes_on_target(profile, target, target_op)
    kernels = {total.kernel for total in target.totals}
    launches = profile.read_launches() if profile.clock == "emulator" else ()
    of_target = [launch for launch in launches if launch.kernel in kernels]
    work = [launch.work for launch in of_target if launch.work]

    def file(role: str) -> str | None:
        return Path(profile.files[role][0]).name if role in profile.files else None

    return report.ProfileReport(
        profile_dir=str(profile.source),
        clock=profile.clock,
        chip=profile.chip,
        runs=runs,
        devices=devices,
        op_statistic_file=file("statistics"),
        op_summary_file=file("launches"),
        task_time_file=file("tasks"),
        api_statistic_file=file("apis"),
        msprof_json_file=file("timeline"),
        files=profile.files,
        summary_source="op_statistic" if operators.has_statistics else "launches",
        cross_check="differs" if disagreement else "agrees" if can_check else "not_possible",
        total_time_us=None if target.row.total_time_us is None else microseconds(whole_ns),
        busy_time_us=operators.whole_busy_us(),
        launches=sum(total.launches for total in operators.computing),
        target_operator=target.row.op_type,
        target_inferred=target_op is None,
        selection=f"inferred: the operator with the largest {'estimate' if estimates else 'total'}"
        if target_op is None
        else "explicit: given by --target-op",
        target_row=target.row,
        target_kernels=_kernels(operators, target, top),
        op_summary=_launch_statistics(operators, target, profile),
        top_ops=[operators.row(group, whole_ns) for group in groups[:top]],
        core_type_totals=signals.core_totals(groups, whole_ns, operators),
        communication=_communication(operators, top),
        data_movement_hotspots=[
            operators.row(group, whole_ns) for group in list(filter(signals.moves_data, groups))[:top]
        ],
        operator_type_guess=guess_type(target, bound),
        bound_analysis=bound,
        pipeline_signals=signals.pipeline_signals(target.totals),
        task_timeline_signals=signals.gaps(target.totals, operators.launched),
        host_api_signals=signals.host_apis(profile.apis),
        host_operators=signals.host_operators(profile.host_operators, top),
        step_times=signals.step_times(profile.steps),
        msprof_timeline_signals=report.Streams(stream_like_tracks=profile.streams),
        binary_signals={"tables": profile.details} if profile.details else {},
        counts=add_up_work(work) if work else None,
        advice=advise(of_target),
        estimate=estimates.whole,
        no_estimate=estimates.no_estimate,
        kernel_estimates=estimates.kernels[:top],
        target_estimate=estimates.of(target.row.op_type, kernels),
        estimated_timeline_file=estimates.timeline_file(),
        notes=notes,
    )


def _notes_on_target(profile: Profile, target: Target, target_op: str | None) -> Iterator[str]:
    kernels = [total.kernel for total in target.totals]
    is_by_name = any(each.op_type is None and each.name != target_op for each in kernels)
    if target_op and profile.clock == "npu" and is_by_name:
        yield f"No types were recorded, so {target_op} is matched by kernel names, and some may be missed."
    names = {each.name for each in kernels}
    core_types = {total.kernel.core_type for total in profile.totals if total.kernel.name in names}
    if "AI_CPU" in core_types and len(core_types) > 1 and not all(total.spans for total in target.totals):
        yield (
            "The target has rows on the AI CPU and on an AI core. If they overlap, as PyPTO's do, "
            "their sum overstates it."
        )


def _kernels(operators: Operators, target: Target, top: int) -> list[report.KernelRow]:
    groups = grouped(target.totals, lambda kernel: kernel.name)
    rows = (operators.row(group, 0, group[0].kernel.name) for group in groups[:top])
    return [
        report.KernelRow(
            name=row.op_type,
            readable_name=readable_name(row.op_type),
            count=row.count,
            total_time_us=row.total_time_us,
            busy_time_us=row.busy_time_us,
        )
        for row in rows
    ]


def _launch_statistics(operators: Operators, target: Target, profile: Profile) -> report.LaunchStatistics:
    row = operators.row(target.totals, 0) if target.totals else target.row
    lack = "No launch row is of this operator" if profile.totals else "No launch rows could be read"
    return report.LaunchStatistics(
        matched_rows=row.count if target.totals else 0,
        total_duration_us=row.total_time_us,
        busy_duration_us=row.busy_time_us,
        avg_duration_us=row.avg_time_us,
        min_duration_us=row.min_time_us,
        max_duration_us=row.max_time_us,
        note=None if target.totals else f"{lack}, so its figures are op_statistic's.",
    )


def _communication(operators: Operators, top: int) -> report.Communication | None:
    totals = operators.communication
    if not totals:
        return None
    return report.Communication(
        count=sum(total.launches for total in totals),
        total_time_us=microseconds(time_of(totals)),
        busy_time_us=operators.busy_us(totals),
        top_ops=[operators.row(group, time_of(totals)) for group in by_operator(totals)[:top]],
    )
