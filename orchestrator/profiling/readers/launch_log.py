"""The emulator's launch log: one line of JSON per launch, or per group of launches that are alike."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from orchestrator.model.estimate import ESTIMATES_NAME, LaunchEstimate
from orchestrator.model.launch_work import CoreWork, LineWork
from orchestrator.profiling.model import (
    Kernel,
    KernelTotal,
    Launch,
    Profile,
    ProfileError,
    Selection,
    Work,
)
from orchestrator.profiling.readers.losses import Losses


class _Named(msgspec.Struct):
    kernel: str


class _Line(msgspec.Struct):
    kernel: str
    vector_cores: int
    ub_bytes: int
    instructions: dict[str, int]
    cores: list[CoreWork]
    core_type: str | None = None
    cube_cores: int = 0
    l1_bytes: int = 0
    programs: int | None = None
    distinct_read_bytes: int = 0
    distinct_write_bytes: int = 0
    lines: list[LineWork] = []
    file: str | None = None
    line: int | None = None
    repeats: Annotated[int, msgspec.Meta(ge=1, le=2**53)] = 1
    approximate: bool = False
    """Whether some of the repeats only take about as long."""


def read_launch_log(paths: Sequence[Path], selection: Selection) -> Profile:
    path, launches, losses = paths[0], list[Launch](), Losses()
    texts = path.read_bytes().splitlines()
    estimates, notes = _estimates_beside(path, [text for text in texts if text.strip()])
    approximated = 0
    for number, text in enumerate(texts, start=1):
        try:
            if text.strip():
                launches += _next_operators(estimates)
                estimate = estimates.popleft() if estimates else None
                line = msgspec.json.decode(text, type=_Line)
                launches.append(_to_launch(line, estimate))
                approximated += line.repeats if line.approximate else 0
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            losses.add(path, "line", f"{path.name}:{number} is not a launch record ({error})")
    launches += _next_operators(estimates)
    tally = Counter[Kernel]()
    for launch in launches:
        if launch.work:
            tally[launch.kernel] += launch.work.repeats
    totals = [KernelTotal(kernel=kernel, launches=count) for kernel, count in tally.items()]
    profile = Profile(source=path, clock="emulator", totals=totals, read_launches=lambda: launches)
    profile.notes += notes
    if approximated:
        profile.notes.append(
            f"The counts of {approximated:,} launches are approximate: there were too many different ones to "
            "keep, so those of a kernel whose estimates are within 2% count as the same."
        )
    return losses.noted_in(profile)


def _estimates_beside(log: Path, logged: Sequence[bytes]) -> tuple[deque[LaunchEstimate], list[str]]:
    """Or none, with a note. Only their order ties them to the log, so a part of them is of no use."""
    if not (path := log.with_name(ESTIMATES_NAME)).is_file():
        return deque(), []
    try:
        estimates = msgspec.json.Decoder(LaunchEstimate).decode_lines(path.read_bytes())
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        fault = f"holds something other than estimates ({error})"
    else:
        kernels = [each.kernel for each in estimates if not each.is_operator]
        if len(kernels) == len(logged) and all(map(_may_be_of, kernels, logged)):
            return deque(estimates), []
        fault = f"does not list the same launches as {log.name}, as when one of them is cut or edited"
    if not logged:
        raise ProfileError(f"{path} {fault}.", "Record again.")
    return deque(), [f"{path} {fault}, so no estimate is shown. Record again."]


def _may_be_of(kernel: str, text: bytes) -> bool:
    try:
        return msgspec.json.decode(text, type=_Named).kernel == kernel
    except (msgspec.DecodeError, UnicodeDecodeError):
        return True  # That line is reported by itself.


def _next_operators(estimates: deque[LaunchEstimate]) -> Iterator[Launch]:
    """Those of torch are among the launches, but have no work and are in no total."""
    while estimates and estimates[0].is_operator:
        yield Launch(kernel=Kernel(estimates[0].kernel), estimate=estimates.popleft())


def _to_launch(line: _Line, estimate: LaunchEstimate | None) -> Launch:
    work = Work(
        cores=line.cores,
        programs=line.programs,
        cores_available=line.vector_cores,
        ub_capacity_bytes=line.ub_bytes,
        cube_cores_available=line.cube_cores,
        l1_capacity_bytes=line.l1_bytes,
        instructions=line.instructions,
        gm_distinct_bytes=line.distinct_read_bytes + line.distinct_write_bytes,
        lines=line.lines,
        file=line.file,
        line=line.line,
        repeats=line.repeats,
    )
    if estimate and line.repeats > 1:
        estimate = _times(line.repeats, estimate)
    return Launch(kernel=Kernel(line.kernel, core_type=line.core_type), work=work, estimate=estimate)


def _times(count: int, one: LaunchEstimate) -> LaunchEstimate:
    if not (estimate := one.estimate):
        return one
    replace = msgspec.structs.replace
    spans = {
        name: count * getattr(estimate, name)
        for name in ("latency_us", "low_us", "high_us", "limit_us", "cube_us")
    }
    pipe_us = {pipe: count * us for pipe, us in estimate.pipe_us.items()}
    lines = [replace(line, us=count * line.us) for line in estimate.lines]
    savings = [replace(saving, us=count * saving.us) for saving in one.savings]
    return replace(one, estimate=replace(estimate, pipe_us=pipe_us, lines=lines, **spans), savings=savings)
