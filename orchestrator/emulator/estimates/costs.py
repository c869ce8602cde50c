"""What things cost on a chip. Each row of the two tables names its source; docs/estimates.md has the keys.

A row holds for the chips or the arch that it names, and a later row overrides an earlier one. The clock and
the size and rate of the memories are those of chips.csv unless a row gives others. A call's name may
end in a star, and then stands for the calls that start so and have no longer match.
"""

import csv
import enum
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import msgspec

from orchestrator.model.chips import Chip

_FIGURES = Path(__file__).with_name("costs.csv")
_INSTRUCTIONS = Path(__file__).with_name("instructions.csv")
OPERATORS_TABLE = Path(__file__).with_name("operators.csv")
_REPLAY_VERSION = 3
"""Raise it when the same kernel or torch operator and the same tables would give another time."""

Unit = enum.IntEnum(
    "Unit", "repeat read written sorted loads stores lanes chain issue port own far queue phase", start=0
)


class InstructionCost(msgspec.Struct, array_like=True, frozen=True):
    """timing/costs.h explains the fields."""

    api: str
    unit: Unit
    wide_cycles: float
    narrow_cycles: float
    extra_latency: float
    steps: float
    banks: int
    row_cycles: float


@dataclass(frozen=True)
class Costs:
    chip: Chip
    figures: Mapping[str, float]
    instructions: Mapping[str, InstructionCost]

    def __getitem__(self, figure: str) -> float:
        return self.figures[figure]

    def of_instruction(self, api: str) -> InstructionCost | None:
        names = (api, *(f"{api[:length]}*" for length in range(len(api), 0, -1)))
        return next((self.instructions[name] for name in names if name in self.instructions), None)

    def microseconds(self, cycles: float) -> float:
        return cycles / self["mhz"]

    def changed(self, **figures: float) -> "Costs":
        return replace(self, figures={**self.figures, **figures})


@cache
def costs_of(chip: Chip) -> Costs:
    figures: dict[str, float] = {
        "mhz": chip.mhz,
        "l2_bytes": chip.l2_bytes,
        "l2_rate": chip.l2_rate * chip.ai_cores,
        "hbm_rate": chip.hbm_rate * chip.ai_cores,
    }
    figures |= {row["figure"]: float(row["value"]) for row in _rows(_FIGURES, chip)}
    instructions = {
        api: msgspec.convert(
            [api, Unit[row["unit"]], *(row[name] for name in InstructionCost.__struct_fields__[2:])],
            InstructionCost,
            strict=False,
        )
        for row in _rows(_INSTRUCTIONS, chip)
        for api in row["apis"].split()
    }
    return Costs(chip, figures, instructions)


@cache
def model_version() -> str:
    tables = hashlib.sha256(_FIGURES.read_bytes() + _INSTRUCTIONS.read_bytes() + OPERATORS_TABLE.read_bytes())
    return f"{_REPLAY_VERSION}.{tables.hexdigest()[:8]}"


def _rows(table: Path, chip: Chip) -> Iterator[dict[str, str]]:
    with table.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines):
            if row["chips"] == chip.npu_arch or fnmatchcase(chip.soc, row["chips"]):
                yield row
