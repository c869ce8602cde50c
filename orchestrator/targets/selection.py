"""Choosing a target, and the chips to use on it."""

from collections.abc import Sequence

from orchestrator.chips import DEFAULT_CHIP, Chip, find_chips, split_archs
from orchestrator.errors import UsageError
from orchestrator.targets import cann
from orchestrator.targets.base import Device, Target
from orchestrator.targets.emulator import EmulatorTarget
from orchestrator.targets.npu import NpuTarget


def all_targets() -> list[Target]:
    return [EmulatorTarget(), NpuTarget()]


def select_target(name: str | None, *, needs_device: bool) -> tuple[Target, str]:
    """The target, and the reason for it."""
    if name == "cuda":
        raise UsageError(
            "The cuda target is for Triton tasks only.", "Use --target npu or --target emulator."
        )
    if name and name != "auto":
        return next(target for target in all_targets() if target.name == name), "as asked"
    # Whether it works is not asked here: a broken install must fail, not fall back to the emulator.
    wanted, found = ("Ascend driver", cann.find_driver()) if needs_device else ("CANN", cann.named_root())
    return (NpuTarget(), f"{wanted} found: {found}") if found else (EmulatorTarget(), f"no {wanted} found")


def select_chips(
    asked: str | Sequence[str] | None, device: Device | None, of_task: str | Sequence[str] | None = None
) -> tuple[Chip, ...]:
    if asked is None:
        return (device.chip,) if device else find_chips(of_task or DEFAULT_CHIP)
    # With a card of that arch at hand, `dav-2201` means the card and not the arch's default chip.
    names = split_archs(asked)
    return find_chips(
        [device.chip.soc if device and name == device.chip.npu_arch else name for name in names]
    )
