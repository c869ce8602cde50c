"""What a task says about how it is judged and accepted. docs/tasks.md describes each key."""

import difflib
import sys
from typing import Annotated, Literal

import msgspec

from orchestrator.model.findings import WARNING_KINDS

_Amount = Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)]
_Position = Annotated[int, msgspec.Meta(ge=0)]
_Text = Annotated[str, msgspec.Meta(pattern=r"\S")]


class _Keys(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Tolerance(_Keys, frozen=True, kw_only=True):
    rtol: _Amount | None = None
    atol: _Amount | None = None

    @property
    def is_set(self) -> bool:
        return self.rtol is not None or self.atol is not None


class Indexes(_Keys, frozen=True, kw_only=True):
    input: _Position = 0
    dim: int = -1


class OutputRule(Tolerance, frozen=True, kw_only=True):
    view: bool = False
    indexes: Indexes | None = None


class Baselines(_Keys, frozen=True, kw_only=True):
    replaces: _Text | None = None
    native: _Text | None = None


class Checks(_Keys, frozen=True, kw_only=True):
    tolerance: Tolerance = Tolerance()
    outputs: dict[str, OutputRule] = {}
    in_place: list[_Position] = []
    allow_ops: list[_Text] = []
    probe_seconds: _Amount = 5.0
    warnings: dict[str, Literal["error", "warning", "ignore"]] = {}
    baselines: Baselines | Literal["none"] | None = None
    accepted_regressions: dict[str, _Text] = {}

    def __post_init__(self) -> None:
        for kind in self.warnings:
            if kind not in WARNING_KINDS:
                nearest = difflib.get_close_matches(kind, WARNING_KINDS, n=1)
                advice = f"did you mean {nearest[0]}" if nearest else "docs/findings.md marks them"
                raise ValueError(f"{kind!r} is not a kind of warning; {advice}")

    def rule_for(self, output: str) -> OutputRule:
        """`output[1]` may be called `1`, and a lone output `0`."""
        return next((self.outputs[key] for key in spellings_of(output) if key in self.outputs), OutputRule())


def spellings_of(output: str) -> tuple[str, str]:
    return output, "0" if output == "output" else output.removeprefix("output[").removesuffix("]")
