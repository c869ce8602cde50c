"""Runs a command of the user's, and records its launches into an empty folder."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.estimates.live_log import following
from orchestrator.emulator.estimates.program import ProgramEstimator
from orchestrator.emulator.estimates.recording import Estimator
from orchestrator.emulator.estimates.replay import Replayer
from orchestrator.model.command_profile import CommandProfile
from orchestrator.model.errors import InfraError, UsageError
from orchestrator.model.estimate import Start
from orchestrator.model.findings import Finding
from orchestrator.model.options import unused_start_note
from orchestrator.profiling.collectors import emulator, msprof
from orchestrator.profiling.estimated_timeline import write_timeline
from orchestrator.profiling.whole_program import kernels_of
from orchestrator.system import process
from orchestrator.system.cache import scratch_folder
from orchestrator.system.files import printable
from orchestrator.targets.selection import Place

_STATUS_KEEPER = Path(msprof.__file__).with_name("status_main.py")
_ONLY_KERNELS = (
    "It has kernels only: torch's own operators, copies to and from the host, and host time are left out."
)


def run_profiled(
    command: Sequence[str],
    variables: Mapping[str, str],
    place: Place,
    folder: Path,
    start: Start,
) -> tuple[int, CommandProfile | Finding]:
    """The command's return code, and its profile or why there is none."""
    if (program := place.environment.replay_program) and place.chip:
        with Replayer(program) as replayer:
            estimator = Estimator(replayer, costs_of(place.chip), start)
            return _estimated(command, variables, estimator, folder)
    if place.target.abilities.bench_collectors.get("msprof") == "msprof":
        return _measured(command, variables, place.environment.toolchain_root, folder, start)
    raise UsageError(
        f"--profile does not work on the {place.target.name} target.",
        "Use `profile-bench` or `ncu-capture` there, or --target emulator for estimates.",
    )


def _estimated(
    command: Sequence[str],
    variables: Mapping[str, str],
    estimator: Estimator,
    folder: Path,
) -> tuple[int, CommandProfile | Finding]:
    profile = CommandProfile(folder=printable(folder))
    with scratch_folder() as recording:
        program = ProgramEstimator(estimator, recording)
        variables = {**variables, **emulator.logging_to(recording)}
        try:
            with following(recording, program.take):
                returncode = process.run_in_foreground(command, variables)
        finally:  # An interrupted command keeps the profile of what it has launched.
            if program.failure is None:
                program.write(folder)
                if timelines := program.timelines():
                    profile.timeline = printable(write_timeline(folder, timelines))
                    profile.drawn_launches = len(timelines)
    if program.failure:
        return returncode, _no_profile(program.failure, "")
    profile.kernels, notes = kernels_of(folder)
    profile.notes = [*notes, _ONLY_KERNELS]
    return returncode, profile


def _measured(
    command: Sequence[str], variables: Mapping[str, str], toolkit: Path, folder: Path, start: Start
) -> tuple[int, CommandProfile | Finding]:
    with scratch_folder() as scratch:
        (exchange := scratch / "command.json").write_text(
            json.dumps(list(map(str, command))), encoding="utf-8"
        )
        kept = [sys.executable, "-I", str(_STATUS_KEEPER), str(exchange)]
        ended = process.run_in_foreground(msprof.under_msprof(kept, folder, toolkit, variables), variables)
        returncode = json.loads(exchange.read_text(encoding="utf-8"))
    if not isinstance(returncode, int):
        raise InfraError(
            f"msprof {process.describe_exit(ended)} before the command's end.", "See its output."
        )
    if ended or not any(folder.iterdir()):
        return returncode, _no_profile(f"msprof {process.describe_exit(ended)}.", "See its output.")
    notes = [] if start == "warm" else [unused_start_note(start)]
    return returncode, CommandProfile(folder=printable(folder), is_measured=True, notes=notes)


def _no_profile(reason: str, hint: str) -> Finding:
    message = f"The command has no profile. {reason}"
    return Finding(kind="environment", severity="warning", source="infra", message=message, hint=hint)
