"""The user's release of CANN, and the warnings about names that are newer."""

import re

from orchestrator.model.errors import UsageError
from orchestrator.model.findings import Finding

_OLDEST = (8, 5)
_NEEDS = re.compile(r"needs CANN (\S+) or later")


def cann_release(text: str) -> tuple[int, int]:
    """Of `9.0`, `9.0.1` or `9.1.0-beta.1`."""
    numbers = re.fullmatch(r"v?(\d+)(?:\.(\d+)(?:[.-][\w.-]+)?)?", text)
    release = (int(numbers[1]), int(numbers[2] or 0)) if numbers else (0, 0)
    if release < _OLDEST:
        raise UsageError(f"The CANN release cannot be {text!r}.", "Give 8.5 or later, such as 9.0.1.")
    return release


def cann_variables(cann: str | None) -> dict[str, str]:
    """Tells the emulator, whose torch_npu behaves as the one that goes with that release."""
    return {"ASCEND_EMULATOR_CANN": ".".join(map(str, cann_release(cann)))} if cann else {}


def is_met_by(cann: str | None, finding: Finding) -> bool:
    """Whether it only warns of a name that this release has. Objects keep such warnings for every release."""
    needs = _NEEDS.search(finding.message) if finding.kind == "newer_api" else None
    return bool(cann and needs and cann_release(needs[1]) <= cann_release(cann))
