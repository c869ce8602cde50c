"""Learns what a Triton task launches, and has Ascend's compiler check that."""

import contextlib
import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from orchestrator.build.triton.check import check_launches
from orchestrator.build.triton.compiler import Compiler
from orchestrator.build.triton.launches import Specialisation, read_launches
from orchestrator.build.triton.tiles import Followers, Sizes
from orchestrator.emulator.device_log import (
    TRITON_FITS_ONLY_VARIABLE,
    TRITON_LAUNCH_LOG_VARIABLE,
    TRITON_SINGLE_BUFFERED_VARIABLE,
    TRITON_TILE_LOG_VARIABLE,
    TRITON_TILE_TRIALS_VARIABLE,
)
from orchestrator.model.chips import Chip
from orchestrator.model.errors import InfraError
from orchestrator.model.findings import Finding, errors_in
from orchestrator.pipeline.context import Built, RunContext
from orchestrator.system.cache import scratch_folder
from orchestrator.system.machine import default_jobs
from orchestrator.targets.selection import tracing_target
from orchestrator.targets.triton_ascend import VERSION, find_triton_ascend
from orchestrator.verify.runner import Runner, Subject, job_template


def check_triton(context: RunContext, chip: Chip, built: Built) -> None:
    record, settings = context.record, context.shared.building
    if not settings.compile_check:
        record.skip("The kernels were not compiled for the chip, as --no-compile-check asks.")
        return
    try:
        compiler = Compiler(find_triton_ascend(), chip, settings.jobs or default_jobs(), record.log())
    except InfraError as error:
        if error.kind != "compile_check_missing":
            raise
        # On a card Triton compiles each kernel itself, at its first launch.
        record.skip("The kernels were not compiled beforehand.", None if context.has_card else error)
        return
    record.run.environment["compile_check"] = VERSION
    lines, obstacles = _trace(context, chip, built, TRITON_LAUNCH_LOG_VARIABLE, {})
    launches = read_launches(lines)
    if context.has_card:
        # The card will show whether they are the task's, or only the emulator's.
        record.run.notes += [f"Not every launch was checked: {each.message}" for each in obstacles]
        obstacles = []
    record.progress("compiling")
    checked = check_launches(
        launches, compiler, chip, built.workspace, partial(_try_tiles, context, chip, built)
    )
    built.findings = [*checked.findings, *obstacles]
    built.variables[TRITON_FITS_ONLY_VARIABLE] = json.dumps(checked.fits_only)
    built.variables[TRITON_SINGLE_BUFFERED_VARIABLE] = " ".join(checked.single_buffered)
    if not context.has_card:
        built.overflows = partial(_overflows, context, chip, compiler)
    record.run.kernels = record.run.kernels or checked.kernels
    if not (launches or obstacles or "verify" in record.run.stages):
        hint = "Launch the task's kernel from forward()."
        built.findings.append(
            Finding(kind="no_kernel", message="No case launches a Triton kernel.", hint=hint)
        )


def _overflows(context: RunContext, chip: Chip, compiler: Compiler, case: int) -> list[Finding]:
    """The interpreter has no buffers, so a block that grows with the input passes there at any size."""
    verifier, subject = context.verifier, context.subject()
    with scratch_folder() as scratch:
        (log := scratch / "interpreter-log").touch()
        subject = replace(subject, variables={**subject.variables, TRITON_LAUNCH_LOG_VARIABLE: str(log)})
        verifier.runner.run(verifier.job("trace", subject, cases=[case]), subject)
        launches = read_launches(log.read_text(encoding="utf-8").splitlines())
    checked = check_launches(launches, compiler, chip, subject.workspace, try_tiles=lambda *_: [])
    return [each for each in checked.findings if each.kind in ("ub_overflow", "buffer_overflow")]


def _try_tiles(
    context: RunContext, chip: Chip, built: Built, kernel: Specialisation, trials: list[Sizes], only: Sizes
) -> list[list[Followers | None]]:
    context.record.progress("trying smaller tiles")
    wanted = json.dumps({"kernel": kernel.name, "config": kernel.config, "trials": trials, "only": only})
    lines, obstacles = _trace(
        context, chip, built, TRITON_TILE_LOG_VARIABLE, {TRITON_TILE_TRIALS_VARIABLE: wanted}
    )
    return [] if obstacles and not only else list(map(json.loads, lines))


def _trace(
    context: RunContext, chip: Chip, built: Built, log_variable: str, more: Mapping[str, str]
) -> tuple[list[str], list[Finding]]:
    """Calls ModelNew for a log of the interpreter. A build has no device, so another target may do that."""
    shared, record, task = context.shared, context.record, built.task
    is_at_hand = shared.target.abilities.traces_launches
    target = shared.target if is_at_hand else tracing_target()
    environment = shared.environment if is_at_hand else target.environment(record.note)
    with scratch_folder() as scratch, contextlib.ExitStack() as cleanup:
        log = scratch / "interpreter-log"
        variables = {**target.chip_variables(chip), log_variable: str(log), **more}
        subject = Subject(
            built.workspace, task.relative(task.kernel), variables, record.log(), record.progress
        )
        if is_at_hand and shared.verifier:
            runner = shared.verifier.idle_runner(subject)
        else:
            runner = cleanup.enter_context(contextlib.closing(Runner(environment, task, scratch)))
        job = subject.job(job_template(task, environment, shared.verifying, scratch), "trace")
        obstacles = errors_in(runner.run(job, subject).findings)
        return log.read_text(encoding="utf-8").splitlines() if log.exists() else [], obstacles
