"""Chooses among the runs under a path, and reads the choice as one profile."""

from collections.abc import Sequence
from pathlib import Path

from orchestrator.model.estimate import TIMELINE_NAME
from orchestrator.profiling.model import Profile, ProfileError, Selection
from orchestrator.profiling.readers.capture import HOW_TO_CAPTURE, read_capture
from orchestrator.profiling.readers.discovery import Capture, find_captures
from orchestrator.profiling.report_model import RunEntry

_MOST_LISTED = 30


def read_runs(path: Path, run: str | None, selection: Selection) -> tuple[Profile, list[RunEntry]]:
    """`run` is a name, a part of one, a number from 1, or `all`. The default is the first readable one."""
    captures = find_captures(path)
    if not captures:
        raise ProfileError(
            f"{path} holds no kernel data: no op_statistic, op_summary, kernel_details, OpBasicInfo, "
            "database or timeline.",
            HOW_TO_CAPTURE,
        )
    chosen = captures if run in (None, "all") else [_named(captures, run or "")]
    profiles: dict[str, Profile] = {}
    errors: dict[str, ProfileError] = {}
    for capture in sorted(chosen, key=_preference):
        try:
            profiles[capture.name] = read_capture(capture, selection)
        except ProfileError as error:
            errors[capture.name] = error
        if profiles and run is None:
            break
    if not profiles:
        first, *others = errors.values()
        of_others = f" Nor can {len(others)} other runs be read." if others else ""
        raise ProfileError(first.message + of_others, first.hint)

    profile = _added_up(list(profiles.values()), path)
    profile.notes += [f"{name} is left out: {error.message}" for name, error in errors.items()]
    if run is None and len(captures) > 1:
        profile.notes.insert(
            0,
            f"This is one of {len(captures)} runs. --run takes a name or a number, or `all` to add them up.",
        )
    entries = [
        RunEntry(
            name=each.name,
            selected=each.name in profiles,
            has_kernel_data=each.has_kernel_files and each.name not in errors,
        )
        for each in captures
    ]
    return profile, entries


def _preference(capture: Capture) -> tuple[bool, bool, bool]:
    """Runs with kernels first, and a card's before a simulator's. Of a task's cases, the costliest."""
    is_simulated = any("simulator" in path.parts[-3:] for path in capture.files.get("timeline", ()))
    lacks_its_timeline = "launch_log" in capture.files and not (capture.root / TIMELINE_NAME).exists()
    return not capture.has_kernel_files, is_simulated, lacks_its_timeline


def _named(captures: Sequence[Capture], run: str) -> Capture:
    numbered = list(enumerate(captures, 1))
    matches = (
        [capture for capture in captures if capture.name == run]
        or [capture for number, capture in numbered if str(number) == run]
        or [capture for capture in captures if run in capture.name and not (run.isdigit() and len(run) < 4)]
    )
    if len(matches) != 1:
        listed = "; ".join(f"{number}: {capture.name}" for number, capture in numbered[:_MOST_LISTED])
        raise ProfileError(
            f"--run {run} matches {len(matches)} runs.", f"There are {len(captures)}. {listed}."
        )
    return matches[0]


def _added_up(profiles: Sequence[Profile], path: Path) -> Profile:
    if len(profiles) == 1:
        return profiles[0]
    if len(clocks := {profile.clock for profile in profiles}) > 1:
        raise ProfileError(
            f"Runs of the {' and the '.join(sorted(clocks))} cannot be added up.", "Take one with --run."
        )
    whole = Profile(
        source=path,
        clock=profiles[0].clock,
        chip=", ".join(dict.fromkeys(profile.chip for profile in profiles if profile.chip)) or None,
        read_launches=lambda: (launch for profile in profiles for launch in profile.read_launches()),
        streams=sum(profile.streams for profile in profiles),
        notes=[f"{len(profiles)} runs are added together."],
    )
    has_statistics = any(profile.statistics for profile in profiles)
    for profile in profiles:
        whole.totals += profile.totals
        whole.statistics += profile.statistics or (profile.totals if has_statistics else [])
        whole.apis += profile.apis
        whole.host_operators += profile.host_operators
        whole.steps += profile.steps
        whole.missing += profile.missing
        whole.notes += [note for note in profile.notes if note not in whole.notes]
        for role, paths in profile.files.items():
            whole.files.setdefault(role, []).extend(paths)
    return whole
