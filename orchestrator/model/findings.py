"""What a run found wrong, and whose fault it is."""

from collections.abc import Iterable
from typing import Literal

import msgspec

Severity = Literal["error", "warning"]
ErrorSource = Literal["kernel", "ref", "infra"]

WARNING_KINDS = (
    "accumulation_unordered",
    "address_space_dropped",
    "approximate_instruction",
    "atomic_race",
    "background_thread",
    "barrier_after_return",
    "biased_error",
    "cast_layout",
    "chosen_split",
    "code_unchecked",
    "config_unfit",
    "constraint_not_run",
    "double_in_kernel",
    "fence_missing",
    "fractal_mismatch",
    "gm_overrun_in_padding",
    "graph_capture",
    "grid_grows_with_input",
    "host_function_in_kernel",
    "int32_limit",
    "int32_overflow",
    "flag_unbalanced",
    "kernel_type_unfit",
    "length_rounded_down",
    "link_outside_task",
    "local_barrier_missing",
    "matmul_doubtful_use",
    "matmul_flag_clash",
    "mode_left_on",
    "newer_api",
    "operands_overlap",
    "parameter_unreliable",
    "operator_unregistered",
    "probe_failed",
    "reference_untimed",
    "scalar_bf16_cast",
    "scalar_half_arithmetic",
    "setting_misspelt",
    "stale_padding",
    "stream_race",
    "strides_ignored",
    "scratch_undersized",
    "tensor_undersized",
    "thread_misaligned",
    "torch_compute",
    "tuning_changes_tensor",
    "ub_reserved_scratch",
    "undefined_lanes",
    "uninitialised_read",
    "unsigned_float_cast",
    "waits_for_later_program",
    "weak_case",
    "weight_ignored",
    "weights_unmatched",
)
ADVISORY_KINDS = (
    "chosen_split",
    "code_unchecked",
    "int32_limit",
    "newer_api",
    "operator_unregistered",
    "setting_misspelt",
    "stale_padding",
    "strides_ignored",
    "waits_for_later_program",
    "weight_ignored",
)
"""Warnings that a task which keeps its contract may draw, so `strict` leaves them as they are."""


class Caller(msgspec.Struct, frozen=True, kw_only=True):
    function: str
    """The one that is called."""
    file: str
    line: int
    """Where it is called."""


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
    callers: tuple[Caller, ...] = ()
    """The calls that led to the line, innermost first, for findings of the emulator."""

    @property
    def location(self) -> str:
        """`file:line`, `file`, or the empty string."""
        return ":".join(str(part) for part in (self.file, self.line) if self.file and part)


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]
