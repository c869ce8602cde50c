"""From the names and values that were asked for to the contents of files, one combination at a time."""

import contextlib
import difflib
import fnmatch
import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.model.errors import UsageError
from orchestrator.model.limits import LARGEST_CODE
from orchestrator.system.files import read_source
from orchestrator.task.model import Task
from orchestrator.task.pinning import is_fixed
from orchestrator.tuning.constants import definitions_in, reader_of
from orchestrator.tuning.constants.definition import Definition, are_equal, with_values

Values = dict[str, str]
"""For each sweep, by its name as it was given."""

_SELECTOR = re.compile(r"(?:(?P<file>.+?):(?:(?P<line>\d{1,9}):)?)?(?P<name>[^\W\d]\w*)")
_MOST_LISTED = 20


@dataclass(frozen=True)
class Sweep:
    name: str
    places: list[Definition]
    values: list[str]

    @property
    def present(self) -> str:
        """As the sweep spells it, if it is among its values."""
        now = [place.value for place in self.places]
        same = (value for value in (*self.values, now[0]) if all(are_equal(value, each) for each in now))
        return next(same, " | ".join(now))


class Plan:
    """The sources are read once, so an edit during the sweep changes none of its combinations."""

    def __init__(
        self, task: Task, files: Mapping[str, Path], asked: Mapping[str, Iterable[object]], limit: int
    ) -> None:
        if not asked:
            raise UsageError("There is nothing to sweep.", "Give --sweep NAME=V1,V2.")
        if limit < 1:
            raise UsageError(f"--max-combinations cannot be {limit}.", "It must be 1 or more.")
        values = {name: _distinct(name, each, limit) for name, each in asked.items()}
        if (count := math.prod(map(len, values.values()))) > limit:
            raise _too_many(f"{count:,}", limit)
        self._task = task
        self._sources = {
            name: read_source(path)
            for name, path in files.items()
            if reader_of(name) and path.stat().st_size <= LARGEST_CODE
        }
        self.sweeps = [Sweep(name, self._places(name), each) for name, each in values.items()]
        _require_apart(self.sweeps)
        for sweep in self.sweeps:
            _require_fitting(sweep)
        self.present: Values = {sweep.name: sweep.present for sweep in self.sweeps}
        self.originals = {place.file: self._sources[place.file] for s in self.sweeps for place in s.places}

    def combinations(self) -> list[Values]:
        """The present values come first, whether they were asked for or not."""
        product = itertools.product(*(sweep.values for sweep in self.sweeps))
        asked = (dict(zip(self.present, each, strict=True)) for each in product)
        return [self.present, *(values for values in asked if values != self.present)]

    def contents(self, values: Values) -> dict[str, bytes]:
        changes = [
            (place, values[sweep.name])
            for sweep in self.sweeps
            for place in sweep.places
            if values[sweep.name] != sweep.present
        ]
        return {
            file: with_values(content, (change for change in changes if change[0].file == file))
            for file, content in self.originals.items()
        }

    def _places(self, asked: str) -> list[Definition]:
        if not (selector := _SELECTOR.fullmatch(asked)):
            raise UsageError(f"{asked!r} is not a name.", "Write NAME, FILE:NAME or FILE:LINE:NAME.")
        name, file, line = selector["name"], selector["file"], selector["line"]
        named = self._named(name)
        editable = [each for each in named if not is_fixed(self._task, each.file)]
        chosen = [
            each
            for each in editable
            if (not file or self._is_meant(file, each.file)) and (not line or int(line) == each.line)
        ]
        chosen = [each for each in chosen if each.is_constant] or chosen
        if len(chosen) == 1 or (chosen and file and "*" in file):
            return chosen
        if chosen:
            raise UsageError(
                f"{asked} is defined in {len(chosen)} places:\n{_listed(chosen)}", self._how(chosen)
            )
        if editable:
            where = asked.removesuffix(f":{name}")
            raise UsageError(f"{name} is not defined at {where}, but here:\n{_listed(editable)}", "Name one.")
        if named:
            raise UsageError(
                f"{name} is defined only in files that may not be edited:\n{_listed(named)}",
                "A sweep changes the `editable_files` of task.yaml, and never the reference.",
            )
        raise self._missing(name)

    def _named(self, name: str) -> list[Definition]:
        found = []
        for file in (file for file, content in self._sources.items() if name.encode() in content):
            # A broken file that is no part of the kernel is nobody's concern.
            with contextlib.suppress(UsageError) if is_fixed(self._task, file) else contextlib.nullcontext():
                found += [each for each in definitions_in(file, self._sources[file]) if each.name == name]
        return found

    def _is_meant(self, pattern: str, file: str) -> bool:
        """By its path from the task or from here, or by the end of that path."""
        if "*" in pattern:
            return fnmatch.fnmatchcase(file, pattern) or fnmatch.fnmatchcase(file, f"*/{pattern}")
        wanted = Path(pattern).as_posix()
        if wanted in self._sources:
            return file == wanted
        return file.endswith(f"/{wanted}") or Path(pattern).absolute() == self._task.directory / file

    def _how(self, places: Sequence[Definition]) -> str:
        first = places[0]
        is_alone = all(other.file != first.file for other in places[1:])
        one = f"{first.file}:{first.name}" if is_alone else f"{first.file}:{first.line}:{first.name}"
        hint = f"Choose one, as in --sweep {one}=..., or set them all with --sweep '*:{first.name}=...'."
        if any(b"autotune" in self._sources[each.file] for each in places):
            hint += "\nSetting it in every autotune config tries each value by itself."
        return hint

    def _missing(self, name: str) -> UsageError:
        files = [file for file in self._sources if not is_fixed(self._task, file)]
        known = [
            each
            for file in files
            for each in definitions_in(file, self._sources[file])
            if each.is_constant and re.match(r"\d", each.value)
        ]

        def unlikeness(each: Definition) -> tuple[bool, float]:
            one, other = name.casefold(), each.name.casefold()
            return one not in other, -difflib.SequenceMatcher(None, one, other).ratio()

        listed = (
            f" These are, the most alike first:\n{_listed(sorted(known, key=unlikeness))}" if known else ""
        )
        hint = f"Sweep one of them, or define {name}" if known else f"Define {name}"
        return UsageError(
            f"{name} is not a constant in the editable files of {self._task.name}.{listed}",
            f"{hint}, as in `constexpr int {name} = 1;` or `{name} = 1`, and use it in the kernel.",
        )


def _distinct(name: str, given: Iterable[object], limit: int) -> list[str]:
    values: list[str] = []
    for value in (str(each).strip() for each in (given.split(",") if isinstance(given, str) else given)):
        if not value:
            raise UsageError(f"A value of {name} is empty.", f"Write {name}=V1,V2.")
        if not any(are_equal(value, other) for other in values):
            values.append(value)
        if len(values) > limit:
            raise _too_many(f"over {limit:,}", limit)
    if not values:
        raise UsageError(f"{name} has no values.", f"Write {name}=V1,V2.")
    return values


def _too_many(count: str, limit: int) -> UsageError:
    return UsageError(
        f"The sweep has {count} combinations, and the limit is {limit:,}.",
        "Each is built and verified. Sweep fewer values at a time, or raise --max-combinations.",
    )


def _require_apart(sweeps: Sequence[Sweep]) -> None:
    places = [(sweep.name, place) for sweep in sweeps for place in sweep.places]
    for (one, here), (other, there) in itertools.combinations(places, 2):
        if here.file == there.file and here.start < there.end and there.start < here.end:
            raise UsageError(
                f"{one} and {other} set the same value, at {here.file}:{here.line}.", "Sweep one of them."
            )


def _require_fitting(sweep: Sweep) -> None:
    for value, place in itertools.product(sweep.values, sweep.places):
        if not place.takes(value):
            raise UsageError(
                f"{value!r} cannot be the value of {place.name} at {place.file}:{place.line}.",
                "Give numbers or words, with commas between them and a --sweep for each name. "
                "C++ and Python also take arithmetic, such as 4*1024.",
            )


def _listed(places: Sequence[Definition]) -> str:
    lines = [f"  {each.file}:{each.line}:{each.name} = {each.value[:60]}" for each in places[:_MOST_LISTED]]
    more = [f"  and {len(places) - _MOST_LISTED} more"] if len(places) > _MOST_LISTED else []
    return "\n".join([*lines, *more])
