"""A coarse picture of where an output is wrong."""

import math
from collections.abc import Sequence

import numpy
from numpy.typing import NDArray

_MOST_ROWS, _MOST_COLUMNS = 16, 96


def wrong_map(wrong: NDArray[numpy.intp], shape: Sequence[int]) -> list[str]:
    """`wrong` holds flat indices. A block with a single wrong element never reads as 0."""
    if not len(wrong):
        return []
    width = next((size for size in reversed(shape) if size > 1), 1)
    height = math.prod(shape) // width
    rows, columns = min(height, _MOST_ROWS), min(width, _MOST_COLUMNS)
    blocks = wrong // width * rows // height * columns + wrong % width * columns // width
    counts = numpy.bincount(blocks, minlength=rows * columns).reshape(rows, columns)
    sizes = numpy.outer(_block_sizes(height, rows), _block_sizes(width, columns))
    digits = numpy.where(counts == sizes, 9, numpy.ceil(8 * counts / sizes)).astype(int)
    return ["".join(map(str, row)) for row in digits]


def _block_sizes(length: int, blocks: int) -> NDArray[numpy.intp]:
    return numpy.diff(-(-numpy.arange(blocks + 1) * length // blocks))
