"""The Ascend chips we know, by any usual spelling.

chips.csv holds the figures of the platform configurations in hicann/runtime at 681ef76.
"""

import csv
import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from orchestrator.model.errors import UsageError

DEFAULT_CHIP = "Ascend910B3"
_DEFAULT_CHIP_OF_NPU_ARCH = {
    "dav-1001": "Ascend910A",
    "dav-2002": "Ascend310P3",
    "dav-2201": DEFAULT_CHIP,
    "dav-3002": "Ascend310B1",
    "dav-3510": "Ascend950PR_9599",
}


@dataclass(frozen=True)
class Chip:
    soc: str
    npu_arch: str
    ai_cores: int
    cube_cores: int
    vector_cores: int
    ub_bytes: int
    l1_bytes: int
    l0a_bytes: int
    l0b_bytes: int
    l0c_bytes: int
    bf16: bool
    l2_bytes: int = 0
    hbm_bytes: int = 0
    """0 where the vendor gives no figure."""
    l2_rate: int = 0
    hbm_rate: int = 0
    """Bytes that one core moves in a cycle."""
    mhz: int = 0

    @property
    def name(self) -> str:
        """The spelling of task.yaml and of results, such as `ascend910b3`."""
        return self.soc.lower()


@cache
def all_chips() -> tuple[Chip, ...]:
    with Path(__file__).with_name("chips.csv").open(encoding="utf-8", newline="") as table:
        return tuple(_chip_from_row(row) for row in csv.DictReader(table))


def find_chip(spelling: str) -> Chip:
    """Resolve `Ascend910B3`, `910b3` or `dav-2201`; an unknown name raises with the nearest matches."""
    chips = _chips_by_key()
    key = _key(spelling)
    if key in chips:
        return chips[key]
    completions = [known for known in chips if key and known.startswith(key)]
    completions.sort(key=lambda known: chips[known].soc not in _DEFAULT_CHIP_OF_NPU_ARCH.values())
    nearest = (completions or difflib.get_close_matches(key, chips, n=5, cutoff=0.4))[:5]
    names = dict.fromkeys(chips[k].npu_arch if k.startswith("dav") else chips[k].name for k in nearest)
    raise UsageError(
        f"Unknown arch {spelling!r}.",
        f"Did you mean {', '.join(names)}?"
        if names
        else "Name a chip, such as ascend910b3 or ascend950pr_9599, or a value such as dav-2201.",
    )


def split_archs(spellings: str | Sequence[str]) -> list[str]:
    joined = spellings if isinstance(spellings, str) else ",".join(spellings)
    return [name.strip() for name in joined.split(",") if name.strip()] or [joined]


def find_chips(spellings: str | Sequence[str]) -> tuple[Chip, ...]:
    """Resolve a list, or a comma-separated string, keeping the order and dropping repeats."""
    return tuple(dict.fromkeys(find_chip(name) for name in split_archs(spellings)))


def _chip_from_row(row: dict[str, str]) -> Chip:
    soc, npu_arch, bf16 = row.pop("soc"), row.pop("npu_arch"), row.pop("bf16")
    return Chip(soc, npu_arch, bf16=bf16 == "1", **{key: int(value or 0) for key, value in row.items()})


def _key(spelling: str) -> str:
    return re.sub(r"[\s_-]", "", spelling.lower()).removeprefix("ascend")


@cache
def _chips_by_key() -> dict[str, Chip]:
    chips = {_key(chip.soc): chip for chip in all_chips()}
    return chips | {_key(arch): chips[_key(soc)] for arch, soc in _DEFAULT_CHIP_OF_NPU_ARCH.items()}
