"""A card is held by one run at a time, whoever started it. The lock dies with its holder."""

import contextlib
import fcntl
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from orchestrator.model.errors import InfraError
from orchestrator.system.waiting import wait_for
from orchestrator.targets.base import Device

_HELD_VARIABLE = "ORCHESTRATE_HELD_DEVICE"


class Lease:
    """Takes the device, or whichever of its spares is free first, and then keeps to that one."""

    def __init__(self, device: Device, note: Callable[[str], None]) -> None:
        self.device = device
        self._choices = [device, *device.spares]
        self._note = note
        self._descriptor: int | None = None

    def __enter__(self) -> "Lease":
        locks = {_path(each): each.description for each in self._choices}
        self.device, self._descriptor = wait_for(self._take_any, locks, self._note)
        self._choices = [self.device]
        return self

    def __exit__(self, *exception: object) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self.__exit__()
        yield
        self.__enter__()

    def lent(self) -> dict[str, str]:
        """Variables with which runs below this one share the card, one at a time, while we hold it."""
        return {_HELD_VARIABLE: f"{self.device.lock_name} {os.getpid()} {_depth(self.device) + 1}"}

    def _take_any(self) -> tuple[Device, int] | None:
        for device in self._choices:
            if (descriptor := _try_lock(_path(device))) is not None:
                return device, descriptor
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


def _try_lock(path: Path) -> int | None:
    try:
        with contextlib.ExitStack() as undo:
            descriptor = _open(path)
            undo.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with contextlib.suppress(OSError):
                os.utime(descriptor)  # Waiters see the queue move, and /tmp is swept of old files.
            if not (path.exists() and os.path.samestat(os.fstat(descriptor), path.stat())):
                return None
            undo.pop_all()
            return descriptor
    except (BlockingIOError, FileExistsError):
        return None
    except OSError as error:
        raise InfraError(
            f"Cannot use the device's lock {path}: {error.strerror}.",
            "Everyone must be able to read it. ORCHESTRATE_LOCK_DIR names another folder, the same for all.",
        ) from error


def _open(path: Path) -> int:
    """In /tmp, Linux refuses O_CREAT for a file that another user made."""
    with contextlib.suppress(FileNotFoundError):
        return os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_EXCL, 0o666)
    os.fchmod(descriptor, 0o666)
    return descriptor
