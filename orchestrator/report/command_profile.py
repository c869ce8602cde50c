"""The summary that ends `exec --profile`."""

import shlex
from collections.abc import Iterator
from typing import TextIO

from orchestrator.model.command_profile import CommandProfile, KernelProfile
from orchestrator.profiling.analysis.kernel_names import readable_name
from orchestrator.report import estimate_tables
from orchestrator.report import estimate_wording as words
from orchestrator.report.cells import NO_VALUE, Cell, Column, Table
from orchestrator.report.console import Line, LineWriter, field
from orchestrator.report.folding import folded_lines
from orchestrator.report.terminal import critical_path_lines
from orchestrator.report.text import one_line, plural

_KERNELS_SHOWN = 8
_PIECES_SHOWN = 3
_LONGEST_NAME = 48


def print_command_profile(profile: CommandProfile, stream: TextIO) -> None:
    LineWriter(stream).write(_summary(profile))


def _summary(profile: CommandProfile) -> Iterator[Line]:
    kernels = profile.kernels
    launches = sum(kernel.launches for kernel in kernels)
    yield []
    if profile.is_measured:
        yield [("Profile, measured by msprof", "bold")]
    elif kernels:
        count = f"{launches:,} launch{'' if launches == 1 else 'es'}"
        yield [(f"Profile of {count} of {plural(len(kernels), 'kernel')}", "bold")]
        yield from _estimates(kernels)
        yield from _advice(kernels)
    else:
        yield [("Profile: no kernel was launched", "bold")]
    yield from (field("note", note) for note in profile.notes)
    if profile.timeline:
        is_whole = profile.drawn_launches == launches
        yield field("timeline", profile.timeline + ("" if is_whole else f" ({_drawn(profile)})"))
    if kernels or profile.is_measured:
        yield field("more", f"orchestrate profile-report {shlex.quote(profile.folder)}")


def _drawn(profile: CommandProfile) -> str:
    return "the costliest launch" if profile.drawn_launches == 1 else "the launches with an estimate"


def _estimates(kernels: list[KernelProfile]) -> Iterator[Line]:
    estimates, shown = [kernel.estimate for kernel in kernels if kernel.estimate], kernels[:_KERNELS_SHOWN]
    if estimates:
        selection = f"; the {len(shown)} costliest kernels" if len(shown) < len(kernels) else ""
        yield field("times", words.describe_conditions(estimates) + selection)
    yield from folded_lines(_kernel_table(shown))
    if len(estimates) == len(kernels) > 1:
        yield field("in all", words.format_estimate(sum(each.latency_us for each in estimates)))
    reasons = [kernel.no_estimate for kernel in kernels if kernel.no_estimate]
    yield from (field("estimate", reason) for reason in reasons[:_PIECES_SHOWN])
    if costliest := kernels[0].estimate:
        yield field("critical", f"the longest steps on the critical path of {_name(kernels[0])}")
        yield from critical_path_lines(costliest)


def _kernel_table(kernels: list[KernelProfile]) -> Table:
    table = [
        Column("Kernel", "literal", [Cell(_name(kernel)) for kernel in kernels]),
        Column("Launches", "number", [Cell(f"{kernel.launches:,}") for kernel in kernels]),
    ]
    if any(kernel.estimate for kernel in kernels):
        table += estimate_tables.estimate_columns([kernel.estimate for kernel in kernels])
        if any(kernel.launches > 1 for kernel in kernels):
            table.insert(3, Column("Each", "number", list(map(_mean, kernels))))
    return table


def _mean(kernel: KernelProfile) -> Cell:
    estimate = kernel.estimate
    return Cell(words.format_estimate(estimate.latency_us / kernel.launches) if estimate else NO_VALUE)


def _advice(kernels: list[KernelProfile]) -> Iterator[Line]:
    pieces = [(advice, kernel) for kernel in kernels for advice in kernel.advice]
    for advice, kernel in sorted(pieces, key=lambda piece: -(piece[0].saves_us or 0))[:_PIECES_SHOWN]:
        location = f"{advice.file}:{advice.line}: " if advice.file else ""
        message = f"{advice.message} {words.describe_saving(advice, kernel.estimate)}".rstrip()
        yield field("advice", f"{location}{message} [{advice.kind}, {_name(kernel)}]")
        yield field("", f"hint: {advice.hint}")


def _name(kernel: KernelProfile) -> str:
    name = one_line(readable_name(kernel.name))
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 3]}..."
