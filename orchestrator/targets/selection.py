"""Choosing a target, and the chips to use on it."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from orchestrator.model.chips import DEFAULT_CHIP, Chip, find_chips, split_archs
from orchestrator.model.errors import UsageError
from orchestrator.model.options import Options, layered
from orchestrator.targets import cann
from orchestrator.targets.base import Device, Environment, Target
from orchestrator.targets.cuda import CudaTarget
from orchestrator.targets.device_locks import Lease
from orchestrator.targets.emulator import EmulatorTarget
from orchestrator.targets.npu import NpuTarget
from orchestrator.task.model import Task


def all_targets() -> list[Target]:
    return [EmulatorTarget(), NpuTarget(), CudaTarget()]


def target_named(name: str | None) -> Target | None:
    """None if the choice is left to us."""
    return next((target for target in all_targets() if target.name == name), None)


def preferred_target() -> Target:
    """The one that we choose wherever its devices are."""
    return NpuTarget()


def tracing_target() -> Target:
    return next(target for target in all_targets() if target.abilities.traces_launches)


def estimating_target() -> Target:
    return next(target for target in all_targets() if not target.abilities.measures_time)


def select_target(name: str | None, *, needs_device: bool) -> tuple[Target, str]:
    """The target, and the reason for it."""
    if target := target_named(name):
        return target, "as asked"
    # Whether it works is not asked here: a broken install must fail, not fall back to the emulator.
    wanted, found = ("Ascend driver", cann.find_driver()) if needs_device else ("CANN", cann.named_root())
    return (NpuTarget(), f"{wanted} found: {found}") if found else (EmulatorTarget(), f"no {wanted} found")


def require_support(target: Target, task: Task) -> None:
    if task.backend not in target.abilities.backends:
        raise UsageError(
            f"The {target.name} target is for Triton tasks only.", "Use --target npu or --target emulator."
        )


def select_chips(
    asked: str | Sequence[str] | None, device: Device | None, of_task: str | Sequence[str] | None = None
) -> tuple[Chip, ...]:
    card = device.chip if device else None
    if asked is None:
        return (card,) if card else find_chips(of_task or DEFAULT_CHIP)
    # With a card of that arch at hand, `dav-2201` means the card and not the arch's default chip.
    return find_chips([card.soc if card and name == card.npu_arch else name for name in split_archs(asked)])


@dataclass(frozen=True)
class Place:
    """Where one command runs."""

    target: Target
    environment: Environment
    chip: Chip | None
    """None for a GPU."""
    device: Device | None
    variables: dict[str, str]
    """The whole environment of a process that runs there."""

    @contextlib.contextmanager
    def holding_the_device(self, note: Callable[[str], None]) -> Iterator[Device | None]:
        """`variables` then name the card that was free."""
        if self.device is None:
            yield None
            return
        with Lease(self.device, note) as lease:
            self.variables.update({**lease.device.variables, **lease.lent()})
            yield lease.device


def select_place(options: Options, note: Callable[[str], None], task: Task | None = None) -> Place:
    asked = options.arch
    options = layered(options, task.options) if task else options
    target, reason = select_target(options.target, needs_device=True)
    if task:
        require_support(target, task)
    device = target.device(options.device)
    chip, *others = select_chips(asked, device, options.arch)
    if (asked and others) or (device and device.chip not in (chip, None)):
        raise UsageError("A command runs on one chip.", "Give one --arch, or on an NPU none.")
    variables = {**target.chip_variables(chip), **(device.variables if device else {})}
    environment = target.environment(note)
    note(f"target {target.name} ({reason}), {device.description if device else chip.name}")
    return Place(
        target,
        environment,
        chip if target.abilities.has_chips else None,
        device,
        {**environment.variables, **variables},
    )
