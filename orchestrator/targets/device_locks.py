"""A card is held by one run at a time, whoever started it. The lock dies with its holder."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from orchestrator.model.errors import InfraError, os_error_as
from orchestrator.system.locks import Lock, try_lock
from orchestrator.system.waiting import wait_for
from orchestrator.targets.base import Device

_HELD_VARIABLE = "ORCHESTRATE_HELD_DEVICE"


class Lease:
    """Takes the device, or whichever of its spares is free first, and then keeps to that one."""

    def __init__(self, device: Device, note: Callable[[str], None]) -> None:
        self.device = device
        self._choices = [device, *device.spares]
        self._note = note
        self._lock: Lock | None = None

    def __enter__(self) -> "Lease":
        locks = {_path(each): each.description for each in self._choices}
        self.device, self._lock = wait_for(self._take_any, locks, self._note)
        self._choices = [self.device]
        return self

    def __exit__(self, *exception: object) -> None:
        if self._lock:
            self._lock.release()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self.__exit__()
        yield
        self.__enter__()

    def lent(self) -> dict[str, str]:
        """Variables with which runs below this one share the card, one at a time, while we hold it."""
        return {_HELD_VARIABLE: f"{self.device.lock_name} {os.getpid()} {_depth(self.device) + 1}"}

    def _take_any(self) -> tuple[Device, Lock] | None:
        for device in self._choices:
            if lock := _try_lock(_path(device)):
                return device, lock
        return None


def _depth(device: Device) -> int:
    """How many living runs above this one hold the card."""
    with contextlib.suppress(ValueError, OSError):
        name, holder, depth = os.environ.get(_HELD_VARIABLE, "").rsplit(" ", 2)
        os.kill(int(holder), 0)
        return int(depth) if name == device.lock_name else 0
    return 0


def _path(device: Device) -> Path:
    # Not TMPDIR, which differs from user to user.
    folder = os.environ.get("ORCHESTRATE_LOCK_DIR") or "/tmp"
    name = re.sub(r"[^\w-]", "_", device.lock_name) + ".lent" * _depth(device)
    return Path(folder, f"npu-orchestrator-{name}.lock")


def _try_lock(path: Path) -> Lock | None:
    hint = "Everyone must be able to read it. ORCHESTRATE_LOCK_DIR names another folder, the same for all."
    with os_error_as(InfraError, "Cannot use the device's lock", path, hint):
        return try_lock(path, for_all_users=True)
