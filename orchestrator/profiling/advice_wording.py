"""The words of each kind of advice."""

from collections.abc import Callable, Sequence

from orchestrator.model.call_summary import Advice
from orchestrator.model.launch_work import CoreWork, LineWork, load_of
from orchestrator.model.savings import Place
from orchestrator.profiling.model import ProfileError, Work

_MOST_OTHER_LINES = 6
_FEW_CORES = 0.75
_TURNS = "so copying and computing take turns."

_HINTS = {
    "single_buffer": "Give the queue two buffers, with smaller tiles if need be.",
    "barrier_of_all_pipes": "Between vector instructions, PipeBarrier<PIPE_V> is enough. Order copies with "
    "queues of two buffers, or with SetFlag and WaitFlag between the two pipes that share the data.",
    "scalar_gm_loop": "Copy a tile with DataCopyPad, and work on it in the Unified Buffer.",
    "scalar_ub_loop": "Use vector instructions: ReduceSum for a sum, Compare and Select for a branch, "
    "Gather for a look-up, Brcb to spread a value for each row.",
    "l2_thrashing": "Call SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE) on each input that is read once.",
    "bank_conflicts": "Start two sources an odd multiple of 256 bytes apart. Start the result a multiple of "
    "512 bytes from each source, or in another 64 KiB of the Unified Buffer. Avoid even block strides.",
    "tiny_copies": "Move many rows in one call. The vendor reports full bandwidth from about 16 KiB a copy.",
    "excess_traffic": "Keep what is used again in the Unified Buffer, and merge passes over the same data.",
    "idle_cores": "Query the chip's core count, launch that many blocks, and spread the remainder over them.",
    "l1_buffers": "Keep two tiles or more of each operand in L1, each with its own event id, and load the "
    "next one early. With the Matmul API, raise depthA1 and depthB1, or use CFG_MDL.",
    "l0_buffers": "Split L0A and L0B into halves that take turns, each with its own event id. "
    "With the Matmul API, choose a baseK with which dbL0A and dbL0B are 2.",
    "l0c_buffers": "Let Fixpipe follow Mmad by unitFlag, or keep two tiles in L0C. "
    "With the Matmul API, set enUnitFlag, or choose a base with which dbL0C is 2.",
    "small_products": "Multiply larger tiles, such as 128 by 256 by 64 in float16.",
    "reloaded_tiles": "Compute larger tiles of the result, such as 128 by 256, or keep one operand in L1.",
    "idle_cube_cores": "Launch a block for each cube core, and choose tiles whose number they divide evenly. "
    "If the result has too few tiles, split K.",
    "halves_take_turns": "Pass tiles through two buffers or more, each with its own flags, so that the cube "
    "core works on the next tile while the vector cores finish the last.",
}
_CUBE_HINTS = {
    "barrier_of_all_pipes": "Order only the two pipes that share the data, with queues of two buffers or "
    "with SetFlag and WaitFlag. Between instructions of one pipe, a barrier of that pipe is enough.",
    "scalar_gm_loop": "Copy a tile with DataCopyPad, and work on it in a vector core's Unified Buffer.",
}
_TRITON_HINTS = {
    "scalar_gm_loop": "Load blocks whose offsets along the last axis are tl.arange plus a scalar. "
    "To look values up, load the table and use tl.gather.",
    "tiny_copies": "Raise the block size, or give a program many rows in one block. Computed addresses take "
    "a copy for each row or element, so prefer offsets of constant steps.",
    "excess_traffic": "Load a block once and keep it. Load what all rows share before the loop over them.",
    "idle_cores": "Launch a program for each core, and let each loop over an even share of the blocks.",
}


def put_in_words(kind: str, work: Work, places: Sequence[Place], units: int | None = None) -> Advice:
    """Without places, it is on the kernel's own line."""
    if kind not in _HINTS:
        raise ProfileError(
            f"The recording has advice of the unknown kind {kind!r}.", "Record again with this version."
        )
    file, line = places[0] if places else (work.file, work.line)
    here = [each for each in work.lines if (each.file, each.line) == (file, line)]
    message = _message(kind, work, here, units)
    if others := sorted(other for name, other in places[1 : 1 + _MOST_OTHER_LINES] if name == file and other):
        message += f" The same goes for line{'s' * (len(others) > 1)} {', '.join(map(str, others))}."
    own_hints = _TRITON_HINTS if work.programs is not None else _CUBE_HINTS if work.cube_cores else {}
    hint = (_HINTS | own_hints)[kind]
    return Advice(kind=kind, message=message, hint=hint, file=file, line=line)


def _message(kind: str, work: Work, here: list[LineWork], units: int | None) -> str:
    def busiest(weight: Callable[[LineWork], float]) -> LineWork:
        if not here:
            raise ProfileError(
                "The recording's estimates are of other launches than its log.", "Record again."
            )
        return max(here, key=weight)

    match kind:
        case "single_buffer":
            tiles = busiest(lambda line: line.single_buffer_uses).single_buffer_uses
            return f"{tiles:,} tiles pass through this queue's only buffer, {_TURNS}"
        case "barrier_of_all_pipes":
            return f"This barrier stops every pipe, {_TURNS}"
        case "scalar_gm_loop":
            line = busiest(lambda line: line.is_scalar_access * line.gm_pieces)
            return f"{line.api} accesses global memory {line.gm_pieces:,} times, one element at a time."
        case "scalar_ub_loop":
            line = busiest(lambda line: line.is_scalar_access * line.calls)
            return f"{line.api} accesses the Unified Buffer {line.calls:,} times, one element at a time."
        case "l2_thrashing":
            return (
                f"The launch's {work.gm_distinct_bytes:,} bytes do not fit in L2, "
                "and what this line loads pushes the results out of it."
            )
        case "bank_conflicts":
            return "The operands of this instruction meet in the same banks of the Unified Buffer."
        case "tiny_copies":
            line = busiest(lambda line: bool(line.gm_bytes) * (not line.is_scalar_access) * line.instructions)
            mean_bytes = line.gm_bytes / max(line.instructions, 1)
            return (
                f"{line.api} is called {line.instructions:,} times, for {mean_bytes:,.0f} bytes on average."
            )
        case "excess_traffic":
            moved, least = sum(core.gm_bytes for core in work.cores), max(work.gm_distinct_bytes, 1)
            return f"The launch moves {moved:,} bytes, {moved / least:.1f} times the {least:,} it touches."
        case "l1_buffers":
            return "This copy waits for room in L1, so loading and multiplying take turns."
        case "l0_buffers":
            return "This load waits until the cube has read L0A or L0B, so the two take turns."
        case "l0c_buffers":
            return "The cube waits while this line empties L0C."
        case "small_products":
            line = busiest(lambda line: line.cube_instructions)
            mean = line.cube_fractals / max(line.cube_instructions, 1)
            return (
                f"{line.api} makes {line.cube_instructions:,} products of {mean:,.0f} pairs of fractals on "
                "average, too few to hide what each costs to set up."
            )
        case "reloaded_tiles":
            read = sum(core.gm_read_bytes for core in work.cube_cores)
            return f"The cube cores load {read:,} bytes, far more than with large tiles of the result."
        case "halves_take_turns":
            return "The cube core and its vector cores wait for each other, so they take turns."
        case "idle_cube_cores":
            return _on_cores(work.cube_cores, work.cube_cores_available, "cube", units)
        case _:
            return _on_cores(work.cores, work.cores_available, "vector", units)


def _on_cores(cores: list[CoreWork], available: int, kind: str, units: int | None) -> str:
    loads = [load_of(core) for core in cores]
    enough = f" It has {units:,} rows or tiles to share out." if units else ""
    if len(loads) < _FEW_CORES * available:
        return f"The launch uses {len(loads)} of {available} {kind} cores.{enough}"
    times = max(loads) * available / max(sum(loads), 1)
    return f"The busiest core does {times:.1f} times an even share, and the others wait for it.{enough}"
