"""Runs a command of the user's: in a target's environment, or under ncu."""

import os
import shutil
import signal
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from orchestrator.build.diagnostics import findings_in_compile
from orchestrator.emulator.device_log import DEVICE_LOG_VARIABLE, DeviceLog, read_device_log
from orchestrator.model.cann import cann_variables, is_met_by
from orchestrator.model.command_profile import CommandProfile
from orchestrator.model.errors import ExitCode, UsageError, as_exit_status
from orchestrator.model.events import Event, Listener, noting
from orchestrator.model.findings import ADVISORY_KINDS, Finding, errors_in
from orchestrator.model.options import Options, start_of
from orchestrator.model.unchecked_code import UNCHECKED, without_a_verdict
from orchestrator.pipeline.reply import Reply
from orchestrator.profiling.ncu.capture import capture_with_ncu
from orchestrator.system import process
from orchestrator.system.cache import cache_dir, scratch_folder
from orchestrator.system.jobs import Channel, Job
from orchestrator.targets.selection import select_place


@dataclass(frozen=True)
class Execution:
    returncode: int
    """The command's own; negative if a signal killed it."""
    findings: list[Finding]
    """What the device reported while it ran."""
    notes: list[str] = field(default_factory=list)
    """What ran and could not be checked."""
    profile: CommandProfile | None = None
    """If one was asked for and could be made."""

    @property
    def exit_code(self) -> int:
        """A command that ignores a device's error does not succeed because of that."""
        sources = {finding.source for finding in errors_in(self.findings)}
        if sources:
            return (ExitCode.KERNEL_FAIL if "kernel" in sources else ExitCode.INFRA_FAIL).value
        return as_exit_status(self.returncode)


class ExecJob(Job, kw_only=True):
    folder: str
    command: list[str]
    options: Options
    profiles: bool = False
    out: str = ""

    def perform(self, channel: Channel) -> Reply:
        os.chdir(self.folder)
        if profile := Path(self.out, "profile") if self.profiles else None:
            profile.mkdir(parents=True)
        return Reply(answer=execute_here(self.command, self.options, channel.tell, profile))


class NcuJob(Job, kw_only=True):
    folder: str
    command: list[str]
    ncu: str | None
    timeout: float | None

    def perform(self, channel: Channel) -> Reply:
        def warn(text: str) -> None:
            channel.tell(Event("", "ncu", "note", text))

        os.chdir(self.folder)
        return Reply(answer=capture_with_ncu(self.command, warn, self.ncu, self.timeout))


def execute_here(
    command: Sequence[str], options: Options, listener: Listener, profile_dir: Path | None = None
) -> Execution:
    """Of the options, `arch`, `target`, `device`, `cann`, `strict` and `start` apply."""
    note = noting(listener)
    place = select_place(options, note)
    environment, variables = place.environment, place.variables
    variables.update(environment.command_variables, **cann_variables(options.cann))
    if shutil.which(command[0], path=variables.get("PATH")) is None:
        hint = "Check its name, and that it is executable."
        raise UsageError(f"The command {command[0]!r} was not found.", hint)

    with scratch_folder() as scratch, place.holding_the_device(note):
        log_path = scratch / "device-log"
        variables = variables | {DEVICE_LOG_VARIABLE: str(log_path)}
        if profile_dir:
            from orchestrator.pipeline.profiled_command import run_profiled

            returncode, profile = run_profiled(command, variables, place, profile_dir, start_of(options))
        else:
            returncode, profile = process.run_in_foreground(command, variables), None
        log = read_device_log(log_path)
    if isinstance(profile, Finding):
        log.findings.append(profile)
        profile = None
    for failed in log.failed_compiles:
        users_path = partial(_users_path, Path(failed.folder))
        log.findings += findings_in_compile(failed.diagnostics, users_path, environment.missing_api)
    log.findings += _left_out(log)
    firsts: dict[object, Finding] = {}
    for each in log.findings:
        firsts.setdefault((each.kind, each.file, each.line, each.line or each.message, each.callers), each)
    findings = [each for each in firsts.values() if not is_met_by(options.cann, each)]
    if log.stack and log.stack.signal != signal.SIGTERM:
        file, line = log.stack.place(_is_users_file)
        message = f"{log.stack.kernel} was killed by {process.describe_signal(log.stack.signal)}."
        hint = "Look for a bad pointer or a division by zero."
        crash = Finding(kind="crash", message=message, hint=hint, file=file, line=line, core=log.stack.core)
        findings.append(msgspec.structs.replace(crash, callers=log.stack.callers))
    settled = (msgspec.structs.replace(each, line=each.line or None) for each in findings)
    strict = (
        msgspec.structs.replace(each, severity="error")
        if options.strict and each.kind not in ADVISORY_KINDS
        else each
        for each in settled
    )
    has_failed = returncode != 0 or bool(errors_in(findings))
    notes = list(dict.fromkeys(log.notes + (log.failure_notes if has_failed else [])))
    for text in notes:
        note(text)
    return Execution(returncode, list(strict), notes, profile)


def _left_out(log: DeviceLog) -> list[Finding]:
    """It costs the verdict of a command that compiled no other kernel, and did not load the result either."""
    warnings = [finding for source in log.compiled for finding in source.left_out]
    is_loaded = any(finding.kind == UNCHECKED for finding in log.findings)
    has_kernels = any(source.has_kernels for source in log.compiled)
    return warnings if is_loaded or has_kernels else without_a_verdict(warnings)


def _is_users_file(file: str) -> bool:
    return not file.startswith(("/usr/", str(cache_dir("emulator"))))


def _users_path(folder: Path, reported: str) -> str | None:
    path = (folder / reported).resolve()
    return str(path) if path.is_file() and _is_users_file(str(path)) else None
