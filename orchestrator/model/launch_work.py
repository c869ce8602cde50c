"""What the emulator's launch log says of a core, and of a line."""

from collections.abc import Sequence

import msgspec

_SCALAR_ACCESSES = ("GetValue", "SetValue", "operator()", "raw pointer", "tl.load by element")
_WIDEST_ELEMENT_BYTES = 8
_MOST_TRAFFIC = 1.25
# Each core must fetch its own copy of tiling data and weights.
_EXCESS_BYTES_PER_CORE = 64 * 1024
_BYTES_OF_A_STEP = 256
_READ_FOR_A_FRACTAL = 96
"""The bytes that a product of two fractals needs in a tile of 128 by 256, which fills a 910B's L0C."""
_MOST_CUBE_TRAFFIC = 1.5


class CoreWork(msgspec.Struct, frozen=True, kw_only=True):
    """What one physical core did during one launch."""

    gm_read_bytes: int
    gm_write_bytes: int
    copies_in: int
    copies_out: int
    vector_instructions: int
    vector_repeats: int
    scalar_gm_accesses: int
    ub_peak_bytes: int
    is_cube: bool = False
    cube_instructions: int = 0
    cube_fractals: int = 0
    """Products of two fractals."""
    l1_peak_bytes: int = 0

    @property
    def gm_bytes(self) -> int:
        return self.gm_read_bytes + self.gm_write_bytes


class LineWork(msgspec.Struct, frozen=True, kw_only=True):
    """What all cores did through one API at one line."""

    api: str
    file: str | None
    line: int
    calls: int
    gm_pieces: int
    gm_bytes: int
    single_buffer_uses: int
    """For InitBuffer: the most tiles that one core passed through a queue of one buffer."""
    cube_instructions: int = 0
    cube_fractals: int = 0

    @property
    def instructions(self) -> int:
        """Triton's compiler makes a loop of a load or a store whose addresses have no constant step."""
        return self.gm_pieces if self.api.endswith((" by element", " by row")) else self.calls

    @property
    def is_scalar_access(self) -> bool:
        is_one_element = self.api == "tl.load" and self.gm_bytes <= _WIDEST_ELEMENT_BYTES * self.calls
        return is_one_element or self.api in _SCALAR_ACCESSES


def load_of(core: CoreWork) -> int:
    steps = core.vector_repeats + core.cube_fractals
    return core.gm_bytes + core.scalar_gm_accesses + steps * _BYTES_OF_A_STEP


def has_excess_cube_traffic(cube_cores: Sequence[CoreWork], distinct_bytes: int) -> bool:
    """A product of large matrices must load its tiles again and again."""
    read = sum(core.gm_read_bytes for core in cube_cores)
    least = max(distinct_bytes, _READ_FOR_A_FRACTAL * sum(core.cube_fractals for core in cube_cores))
    return read > _MOST_CUBE_TRAFFIC * least > 0 and read - least >= _EXCESS_BYTES_PER_CORE * len(cube_cores)


def has_excess_traffic(cores: Sequence[CoreWork], distinct_bytes: int) -> bool:
    moved = sum(core.gm_bytes for core in cores)
    excess = moved - distinct_bytes
    return moved > _MOST_TRAFFIC * distinct_bytes > 0 and excess >= _EXCESS_BYTES_PER_CORE * len(cores)
