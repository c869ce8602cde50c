"""A card is held by one run at a time, whoever started it. The lock dies with its holder."""

import contextlib
import fcntl
import os
import pwd
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from orchestrator.errors import InfraError
from orchestrator.targets.base import Device

_HELD_VARIABLE = "ORCHESTRATE_HELD_DEVICE"
_POLL_SECONDS = 0.05
_LONGEST_COMMAND = 120


class Lease:
    """Takes the device, or whichever of its spares is free first, and then keeps to that one."""

    def __init__(self, device: Device, note: Callable[[str], None]) -> None:
        self.device = device
        self._choices = [device, *device.spares]
        self._note = note
        self._descriptor: int | None = None

    def __enter__(self) -> "Lease":
        has_said_so = False
        while not any(map(self._take, self._choices)):
            if not has_said_so:
                held = (f"{each.description}, which {_holder(_path(each))} holds" for each in self._choices)
                self._note(f"waiting for {', or '.join(held)}")
                has_said_so = True
            time.sleep(_POLL_SECONDS)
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

    def _take(self, device: Device) -> bool:
        self._descriptor = _try_lock(_path(device))
        if self._descriptor is not None:
            self.device = device
        return self._descriptor is not None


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
                os.utime(descriptor)  # Old files in /tmp get swept.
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


def _holder(path: Path) -> str:
    with contextlib.suppress(OSError, KeyError):
        held = rf"^\d+: FLOCK +\w+ +WRITE (\d+) \w+:\w+:{path.stat().st_ino} "
        if found := re.search(held, Path("/proc/locks").read_text(), re.MULTILINE):
            process = Path("/proc", found[1])
            user = pwd.getpwuid(process.stat().st_uid).pw_name
            words = (process / "cmdline").read_bytes().replace(b"\0", b" ").decode(errors="replace")
            return f"process {found[1]} of {user} ({' '.join(words.split())[-_LONGEST_COMMAND:]})"
    return "another run"
