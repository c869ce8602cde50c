"""Advice on the emulator's launches: by what it would save, or else by the counts. See docs/profiling.md."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from orchestrator.model.call_summary import Advice
from orchestrator.model.launch_work import LineWork, has_excess_traffic, load_of
from orchestrator.model.savings import NOISE, Place
from orchestrator.profiling.advice_wording import put_in_words
from orchestrator.profiling.model import Launch, Work

_LOOP_CALLS_PER_CORE = 32
_TINY_COPY_BYTES = 512
_TILES_WORTH_OVERLAPPING = 4
_WORK_WORTH_SHARING = 128 * 1024
_LEAST_CORE_USE = 0.75


class _Sign(NamedTuple):
    kind: str
    places: list[Place]


def advise(launches: Sequence[Launch]) -> list[Advice]:
    """One piece of each kind for each line, however often the kernel is launched. The best comes first."""
    saving: dict[tuple[object, ...], Advice] = {}
    counted: dict[tuple[object, ...], Advice] = {}
    whole_us = 0.0
    for launch in launches:
        work, estimated = launch.work, launch.estimate
        if estimated and estimated.estimate:
            whole_us += estimated.estimate.latency_us
        if not work or not work.cores:
            continue
        if not estimated or not estimated.estimate:
            for sign in _signs_in_counts(work):
                piece = put_in_words(sign.kind, work, sign.places)
                counted.setdefault((piece.kind, piece.file, piece.line), piece)
            continue
        for each in estimated.savings:
            piece = put_in_words(each.kind, work, each.places, each.units)
            piece = saving.setdefault((piece.kind, piece.file, piece.line), piece)
            piece.saves_us = round((piece.saves_us or 0) + each.us, 4)
            piece.saves_at_most |= each.at_most
    worthwhile = {key: piece for key, piece in saving.items() if (piece.saves_us or 0) >= NOISE * whole_us}
    return [
        *sorted(worthwhile.values(), key=lambda piece: -(piece.saves_us or 0)),
        *(piece for key, piece in counted.items() if key not in worthwhile),
    ]


def _signs_in_counts(work: Work) -> Iterator[_Sign]:
    cubes = work.cube_cores
    loads = [load_of(core) for core in cubes or work.cores]
    available = work.cube_cores_available if cubes else work.cores_available
    if max(loads) >= _WORK_WORTH_SHARING and sum(loads) < _LEAST_CORE_USE * max(loads) * available:
        yield _Sign("idle_cube_cores" if cubes else "idle_cores", [])
    if not cubes and has_excess_traffic(work.cores, work.gm_distinct_bytes):
        yield _Sign("excess_traffic", [])
    for line in work.lines:
        if kind := _kind_shown_by(line, len(work.cores)):
            yield _Sign(kind, [(line.file, line.line)])


def _kind_shown_by(line: LineWork, cores: int) -> str | None:
    if line.single_buffer_uses >= _TILES_WORTH_OVERLAPPING:
        return "single_buffer"
    if not line.gm_pieces or line.instructions < _LOOP_CALLS_PER_CORE * cores:
        return None
    if line.is_scalar_access:
        return "scalar_gm_loop"
    return "tiny_copies" if line.gm_bytes < _TINY_COPY_BYTES * line.instructions else None
