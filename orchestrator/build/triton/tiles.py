"""The hint for an overflow: smaller tiles that were compiled, and that were run with the same results."""

import bisect
from collections.abc import Callable, Iterator, Sequence

from orchestrator.build.triton.compiler import Compiler
from orchestrator.build.triton.launches import Specialisation

Sizes = dict[str, int]
Followers = dict[str, str]
"""For a tile that the host counts, the argument or the axis of the grid that holds the count."""
TryTiles = Callable[[Specialisation, list[Sizes], Sizes], list[list[Followers | None]]]
"""Runs a kernel's launches with each of some sizes, or only the first launch that has the last argument's.

For each launch and each trial it returns the followers, or None if the results changed.
"""


def suggest_tiles(
    overflowing: Specialisation, others: Sequence[Specialisation], compiler: Compiler, try_tiles: TryTiles
) -> str | None:
    given = overflowing.sizes()
    halved = (
        try_tiles(overflowing, [{name: _halved(size)} for name, size in given.items()], given)
        if given
        else []
    )
    tiles = {
        name: given[name]
        for launch in halved
        for name, same in zip(given, launch, strict=True)
        if same is not None
    }
    if not (sizes := _fitting(overflowing, tiles, compiler)):
        return None
    trials = [followers for (followers,) in try_tiles(overflowing, [sizes], {})]
    if not trials or None in trials:
        return None
    followers = {name: count for each in trials for name, count in (each or {}).items()}
    hint = f"It compiles and fits with {', '.join(f'{name}={size}' for name, size in sizes.items())}"
    hint += ", and gives the same results on the task's cases"
    hint += "".join(f"; {count} must grow as {name} shrinks" for name, count in followers.items())
    is_a_cap = any(each.sizes().get(name, size) < size for each in others for name, size in sizes.items())
    return f"{hint}. Launches with smaller tiles keep theirs." if is_a_cap else f"{hint}."


def _fitting(specialisation: Specialisation, given: Sizes, compiler: Compiler) -> Sizes:
    steps = list(_halvings(given))

    def status(tiles: Sizes) -> str:
        return compiler.compile([specialisation.with_tiles(tiles)])[0].status

    first = bisect.bisect_left(steps, True, key=lambda tiles: status(tiles) != "overflow")
    if first == len(steps) or status(steps[first]) != "fits":
        return {}
    return {name: size for name, size in steps[first].items() if size != given[name]}


def _halvings(tiles: Sizes) -> Iterator[Sizes]:
    while tiles and tiles[largest := max(tiles, key=tiles.__getitem__)] > 1:
        tiles = tiles | {largest: _halved(tiles[largest])}
        yield tiles


def _halved(size: int) -> int:
    return 1 << ((size - 1).bit_length() - 1)
