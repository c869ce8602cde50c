"""What a run found wrong, and whose fault it is."""

from typing import Literal

import msgspec

Severity = Literal["error", "warning"]
ErrorSource = Literal["kernel", "ref", "infra"]


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    kind: str
    """Stable; docs/findings.md lists them all."""
    severity: Severity = "error"
    source: ErrorSource = "kernel"
    message: str
    hint: str = ""
    file: str | None = None
    """Relative to the user's task."""
    line: int | None = None
    core: int | None = None
    """The block index of the core that showed it, for findings of the emulator."""
    case: int | None = None
    """The index of the first case that showed it."""

    @property
    def location(self) -> str:
        """`file:line`, `file`, or the empty string."""
        return ":".join(str(part) for part in (self.file, self.line) if self.file and part)
