"""From the compiler's outcomes to findings, and to tile sizes that fit."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from orchestrator.build.triton.compiler import Compiler, Outcome
from orchestrator.build.triton.launches import Specialisation
from orchestrator.build.triton.tiles import TryTiles, suggest_tiles
from orchestrator.model.chips import Chip
from orchestrator.model.findings import Finding
from orchestrator.model.results import BufferUse, CompiledKernel
from orchestrator.task.workspace import Workspace

_MOST_SUGGESTIONS = 3


@dataclass
class Checked:
    kernels: list[CompiledKernel] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    fits_only: dict[str, list[str]] = field(default_factory=dict)
    """For each autotune config that fails somewhere, the calls in which a card could still choose it."""
    single_buffered: list[str] = field(default_factory=list)
    """The identities of the launches that fit only without multi-buffering."""


def check_launches(
    launches: Sequence[list[Specialisation]],
    compiler: Compiler,
    chip: Chip,
    workspace: Workspace,
    try_tiles: TryTiles,
) -> Checked:
    every = {each.key: each for launch in launches for each in launch}
    outcomes = dict(zip(every, compiler.compile(list(every.values())), strict=True))
    rows = (_row(each, outcomes[key], chip, workspace) for key, each in every.items())
    checked = Checked(kernels=list({repr(row): row for row in rows}.values()))
    checked.fits_only = _fits_only(launches, outcomes)
    checked.single_buffered = [
        each.identity for key, each in every.items() if outcomes[key].lost_multibuffering
    ]
    # For each kernel, and each config that is not alone, the failure that is furthest from fitting.
    worst: dict[tuple[object, ...], tuple[Specialisation, Outcome, bool]] = {}
    for launch in launches:
        failed = [(each, outcomes[each.key]) for each in launch if outcomes[each.key].status != "fits"]
        has_another = len(failed) < len(launch)
        for each, outcome in failed if has_another else sorted(failed, key=lambda pair: _excess(pair[1]))[:1]:
            place = each.name, has_another and each.config, outcome.status, outcome.function, outcome.line
            if place not in worst or _excess(outcome) > _excess(worst[place][1]):
                worst[place] = each, outcome, has_another
    for rank, (each, outcome, has_another) in enumerate(
        sorted(worst.values(), key=lambda failure: failure[2])
    ):
        suggestion = None
        if outcome.status == "overflow" and not has_another and rank < _MOST_SUGGESTIONS:
            others = [other for other in every.values() if other.name == each.name and not other.config]
            suggestion = suggest_tiles(each, others, compiler, try_tiles)
        checked.findings.append(_finding(each, outcome, has_another, suggestion, chip))
    checked.findings = [workspace.in_task_terms(finding) for finding in checked.findings]
    return checked


def _fits_only(
    launches: Sequence[list[Specialisation]], outcomes: dict[str, Outcome]
) -> dict[str, list[str]]:
    uses: dict[str, list[tuple[str, bool]]] = {}
    for each in (each for launch in launches for each in launch if each.config):
        uses.setdefault(f"{each.name} {each.config}", []).append(
            (each.call, outcomes[each.key].status == "fits")
        )
    return {
        config: [call for call, fits in calls if fits]
        for config, calls in uses.items()
        if not all(fits for _, fits in calls)
    }


def _excess(outcome: Outcome) -> float:
    return max(outcome.used_bytes.values()) / outcome.available_bytes if outcome.status == "overflow" else 0


def _finding(
    specialisation: Specialisation,
    outcome: Outcome,
    has_another: bool,
    suggestion: str | None,
    chip: Chip,
) -> Finding:
    file, first_line = specialisation.places[outcome.function]
    subject = f"{specialisation.name} ({specialisation.describe()})"
    if outcome.status == "overflow":
        ((buffer, needed),) = outcome.used_bytes.items()
        message = (
            f"{subject} needs {needed:,} bytes of {buffer}, and {chip.name} has {outcome.available_bytes:,}."
        )
        hint = (
            suggestion or f"Make its blocks {_excess(outcome):.1f} times smaller or more, and loop over them."
        )
    else:
        message = f"{subject} does not compile for {chip.name}: {outcome.message}"
        hint = "The check uses triton-ascend 3.2.0. If a later release takes this, pass --no-compile-check."
        hint = f"Check the name's spelling. {hint}" if "has no attribute" in outcome.message else hint
    place: dict[str, Any] = {"file": file, "line": first_line + outcome.line - 1}
    if has_another:
        message = f"The autotune config {specialisation.config} drops out: {message}"
        return Finding(kind="config_unfit", severity="warning", message=message, hint=hint, **place)
    if outcome.status == "overflow":
        kind = "ub_overflow" if "UB" in outcome.used_bytes else "buffer_overflow"
        return Finding(kind=kind, message=message, hint=hint, **place)
    if outcome.status == "crash":
        return Finding(kind="environment", source="infra", message=message, hint=hint, **place)
    if "triton.language.extra.cann" in outcome.message:
        return Finding(kind="unsupported_api", source="infra", message=message, hint=hint, **place)
    return Finding(kind="compile_error", message=message, hint=hint, **place)


def _row(
    specialisation: Specialisation, outcome: Outcome, chip: Chip, workspace: Workspace
) -> CompiledKernel:
    sizes = {
        "UB": chip.ub_bytes,
        "L1": chip.l1_bytes,
        "L0A": chip.l0a_bytes,
        "L0B": chip.l0b_bytes,
        "L0C": chip.l0c_bytes,
    }
    file, line = specialisation.places[0]
    return CompiledKernel(
        name=specialisation.name,
        file=workspace.task_path(file),
        line=line,
        specialisation=specialisation.describe(),
        status=outcome.status,
        buffers=[
            BufferUse(name=name, used_bytes=used, capacity_bytes=outcome.available_bytes or sizes[name])
            for name, used in outcome.used_bytes.items()
            if name in sizes
        ],
        lost_multibuffering=outcome.lost_multibuffering,
    )
