"""Repeats a launch with smaller constants, to learn which are tiles: those leave its results as they are."""

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy
import triton.language as tl
from triton.runtime import interpreter

from .counts import uncounted
from .regions import Region, regions, view_of
from .reporting import append_line, held_back
from .values import Array, Handle, numbers_in, plain

_TRIALS_VARIABLE = "ASCEND_TRITON_TILE_TRIALS"
_LOG_VARIABLE = "ASCEND_TRITON_TILE_LOG"
_COUNT_NAME = re.compile(r"(?i)block|tile|chunk|task|loop|iter")
_FILLING = 0xA5
# Other tiles sum in another order. These are relative, to a value or to a tenth of the largest.
_TOLERANCES = {"bf16": 2e-2, "fp16": 4e-3, "fp32": 1e-4, "fp64": 1e-9}

Launch = Callable[[Mapping[str, Any], Mapping[int, int]], int]
"""Takes the arguments and a factor for some axes of the grid, and returns the number of axes."""
_tried: set[str] = set()


def are_wanted() -> bool:
    return _TRIALS_VARIABLE in os.environ


def wanted_config() -> str | None:
    """The autotune config whose tiles are tried."""
    config: str | None = json.loads(os.environ.get(_TRIALS_VARIABLE, "{}")).get("config")
    return config


def launch_and_try(function: Any, arguments: Mapping[str, Any], launch: Launch) -> None:
    """For each trial, logs what had to grow for the results to stay, or null if nothing helped."""
    wanted = json.loads(os.environ[_TRIALS_VARIABLE])
    constants = {**function.__globals__, **arguments}
    is_wanted = function.__name__ == wanted["kernel"]
    if only := wanted["only"]:
        is_wanted &= not _tried and all(plain(constants.get(name)) == size for name, size in only.items())
    if not is_wanted:
        launch(arguments, {})
        return
    _tried.add(function.__name__)
    with uncounted():
        bench = _Bench(function, arguments, launch)
        append_line(_LOG_VARIABLE, [bench.followers(sizes) for sizes in wanted["trials"]])
        bench.finish()


@dataclass
class _Change:
    values: dict[str, int] = field(default_factory=dict)
    grid: dict[int, int] = field(default_factory=dict)


class _Bench:
    def __init__(self, function: Any, arguments: Mapping[str, Any], launch: Launch) -> None:
        self._scope, self._arguments, self._launch = function.__globals__, arguments, launch
        self._before = {region: _bytes_of(region).copy() for region in _regions_of(arguments)}
        self._axes = launch(arguments, {})
        self._written = [each for each in regions if each.is_written]
        self._results = {region: _bytes_of(region).copy() for region in self._written}
        read = [each for each in regions if each.is_read]
        # They may hold an earlier call's results, which would hide what a trial leaves out.
        self._outputs = [each for each in self._written if not any(map(each.overlaps, read))]
        self._expected = self._run(_Change())

    def followers(self, sizes: Mapping[str, int]) -> dict[str, str] | None:
        """For each constant whose tiles the host counts, the argument or axis that holds the count."""
        change, followers = _Change(), dict[str, str]()
        for name, size in sizes.items():
            given = self._given(name)
            if type(given) is not int:
                return None
            if given <= size:
                continue
            for follower, option in self._options(change, name, size, -(-given // size)):
                if self._is_same(self._run(option)):
                    change = option
                    followers |= {name: follower} if follower else {}
                    break
            else:
                return None
        return followers

    def finish(self) -> None:
        for region, content in self._results.items():
            _bytes_of(region)[:] = content

    def _given(self, name: str) -> Any:
        return plain(self._arguments.get(name, self._scope.get(name)))

    def _options(self, change: _Change, name: str, size: int, ratio: int) -> Iterator[tuple[str, _Change]]:
        values = change.values | {name: size}
        yield "", _Change(values, change.grid)
        axes = {length for each in self._arguments.values() for length in getattr(each, "shape", ())}
        if self._given(name) in axes and not _COUNT_NAME.search(name):
            return  # More programs can make up for shorter rows, and yet the constant is a shape.
        for axis in range(self._axes):
            yield (
                f"axis {axis} of the grid",
                _Change(values, change.grid | {axis: change.grid.get(axis, 1) * ratio}),
            )
        for other, count in self._arguments.items():
            if type(count) is int and other != name and _COUNT_NAME.search(other):
                yield other, _Change(values | {other: values.get(other, count) * ratio}, change.grid)

    def _run(self, change: _Change) -> list[Array] | None:
        for region, content in self._before.items():
            _bytes_of(region)[:] = content
        for region in self._outputs:
            _bytes_of(region)[:] = _FILLING
        arguments = {name: change.values.get(name, value) for name, value in self._arguments.items()}
        of_globals = {name: size for name, size in change.values.items() if name not in arguments}
        with held_back() as findings, _setting(self._scope, of_globals):
            try:
                self._launch(arguments, change.grid)
            except Exception:
                return None
        if any(finding.get("severity") == "error" for finding in findings):
            return None
        return [_numbers_of(region) for region in self._written]

    def _is_same(self, results: list[Array] | None) -> bool:
        if not (results and self._expected):
            return False
        for region, result, expected in zip(self._written, results, self._expected, strict=True):
            tolerance = _TOLERANCES.get(region.element.name, 0)
            largest = numpy.abs(expected[numpy.isfinite(expected)]).max(initial=0)
            is_close = tolerance and numpy.allclose(
                result, expected, tolerance, tolerance * largest / 10, True
            )
            if not (is_close or numpy.array_equal(result, expected)):
                return False
        return True


def _regions_of(arguments: Mapping[str, Any]) -> list[Region]:
    return [Region.of(name, value) for name, value in arguments.items() if hasattr(value, "data_ptr")]


def _bytes_of(region: Region) -> Array:
    return view_of(region.start, region.size, numpy.uint8)


def _numbers_of(region: Region) -> Array:
    data = view_of(region.start, region.size, interpreter._get_np_dtype(region.element)).copy()
    return numbers_in(Handle(data, region.element))


@contextlib.contextmanager
def _setting(scope: dict[str, Any], sizes: Mapping[str, int]) -> Iterator[None]:
    given = {name: scope[name] for name in sizes}
    scope.update(
        {
            name: tl.constexpr(size) if isinstance(given[name], tl.constexpr) else size
            for name, size in sizes.items()
        }
    )
    try:
        yield
    finally:
        scope.update(given)
