"""What the emulator's counts suggest. docs/profiling.md gives the thresholds."""

from collections.abc import Iterator, Sequence

from orchestrator.model.call_summary import Advice
from orchestrator.profiling.counts import load_of
from orchestrator.profiling.model import LineWork, Work

_LOOP_CALLS_PER_CORE = 32
_TINY_COPY_BYTES = 512
_TILES_WORTH_OVERLAPPING = 4
_WORK_WORTH_SHARING = 128 * 1024
_LEAST_CORE_USE = 0.75
_MOST_TRAFFIC = 1.25
# Each core must fetch its own copy of tiling data and weights.
_EXCESS_BYTES_PER_CORE = 64 * 1024


def advise(launches: Sequence[Work]) -> list[Advice]:
    """One piece of each kind for each line, however often the kernel is launched."""
    advice: dict[tuple[object, ...], Advice] = {}
    for launch in (launch for launch in launches if launch.cores):
        on_lines = [piece for line in launch.lines for piece in _on_line(line, len(launch.cores))]
        for piece in (*_on_cores(launch), *_on_traffic(launch), *on_lines):
            advice.setdefault((piece.kind, piece.file, piece.line), piece)
    return list(advice.values())


def _on_line(line: LineWork, cores: int) -> Iterator[Advice]:
    def advice(kind: str, message: str, hint: str) -> Advice:
        return Advice(kind=kind, message=message, hint=hint, file=line.file, line=line.line)

    if line.single_buffer_uses >= _TILES_WORTH_OVERLAPPING:
        yield advice(
            "single_buffer",
            f"{line.single_buffer_uses:,} tiles pass through this queue's only buffer, "
            "so copying and computing take turns.",
            "Give the queue two buffers, with smaller tiles if need be.",
        )
    if not line.gm_pieces or line.calls < _LOOP_CALLS_PER_CORE * cores:
        return
    if line.api in ("GetValue", "SetValue", "operator()", "raw pointer"):
        yield advice(
            "scalar_gm_loop",
            f"{line.api} accesses global memory {line.gm_pieces:,} times, one element at a time.",
            "Copy a tile with DataCopyPad, and work on it in the Unified Buffer.",
        )
    elif (mean_bytes := line.gm_bytes / line.calls) < _TINY_COPY_BYTES:
        yield advice(
            "tiny_copies",
            f"{line.api} is called {line.calls:,} times, for {mean_bytes:.0f} bytes on average.",
            "Move many rows in one call. The vendor reports full bandwidth from about 16 KiB a copy.",
        )


def _on_cores(launch: Work) -> Iterator[Advice]:
    loads = [load_of(core) for core in launch.cores]
    if max(loads) < _WORK_WORTH_SHARING:
        return
    if len(loads) < _LEAST_CORE_USE * launch.cores_available:
        message = f"The launch uses {len(loads)} of {launch.cores_available} vector cores."
        hint = "Query the chip's core count, and divide the work among that many blocks."
    elif sum(loads) < _LEAST_CORE_USE * max(loads) * launch.cores_available:
        times = max(loads) * launch.cores_available / sum(loads)
        message = f"The busiest core does {times:.1f} times an even share, and the others wait for it."
        hint = "Spread the remainder over the cores, and launch a multiple of the core count."
    else:
        return
    yield Advice(kind="idle_cores", message=message, hint=hint, file=launch.file, line=launch.line)


def _on_traffic(launch: Work) -> Iterator[Advice]:
    moved = sum(core.gm_read_bytes + core.gm_write_bytes for core in launch.cores)
    least = launch.gm_distinct_bytes
    if moved > _MOST_TRAFFIC * least > 0 and moved - least >= _EXCESS_BYTES_PER_CORE * len(launch.cores):
        yield Advice(
            kind="excess_traffic",
            message=f"The launch moves {moved:,} bytes, {moved / least:.1f} times the {least:,} it touches.",
            hint="Keep what is used again in the Unified Buffer, and merge passes over the same data.",
            file=launch.file,
            line=launch.line,
        )
