"""The folder that `exec --profile` fills. Its marker lists what we put there, and we remove nothing else."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from orchestrator.model.errors import OrchestratorError, UsageError, os_error_as
from orchestrator.system.cache import scratch_folder
from orchestrator.system.files import is_plain_file
from orchestrator.system.locks import Lock, try_lock
from orchestrator.task.sources import RUN_MARKER

_HINT = "Give --profile a folder that is new or empty, or that holds only an earlier profile."
_BETWEEN_NAMES = b"\0"


@contextlib.contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Gives an empty scratch folder, whose contents replace an earlier profile, even after an error.

    The earlier one comes back if the error left nothing, as when the command's name is misspelt.
    """
    with scratch_folder() as scratch:
        (staging := scratch / "profile").mkdir()
        (earlier := scratch / "earlier").mkdir()
        with _emptied(folder, earlier) or contextlib.nullcontext():
            kept = staging
            try:
                yield staging
            except OrchestratorError:
                if not any(entry.stat().st_size for entry in staging.iterdir()):
                    kept = earlier
                raise
            finally:
                _move(kept, folder)


def _emptied(folder: Path, aside: Path) -> Lock | None:
    marker = folder / RUN_MARKER
    with os_error_as(UsageError, "Cannot write to", folder, _HINT):
        folder.mkdir(parents=True, exist_ok=True)
        listed = marker.read_bytes().split(_BETWEEN_NAMES) if is_plain_file(marker) else []
        ours = {*map(os.fsdecode, listed), RUN_MARKER} if listed else set()
        entries = sorted(entry for entry in folder.iterdir() if entry.name != "lost+found")
        if others := [entry.name for entry in entries if entry.name not in ours or entry.is_symlink()]:
            raise UsageError(f"{folder} holds {others[0]}, which is no part of a profile of ours.", _HINT)
        try:
            if (lock := try_lock(marker)) is None:
                raise UsageError(f"Another command is writing its profile to {folder}.", _HINT)
        except OSError:  # Some network file systems have no locks.
            lock = None
        for entry in entries:
            if entry != marker:
                shutil.move(entry, aside / entry.name)
        marker.write_bytes(b"")
    return lock


def _move(staging: Path, folder: Path) -> None:
    """The command may have removed the folder meanwhile, or put files of its own there."""
    entries = sorted(staging.iterdir())
    with os_error_as(UsageError, "Cannot write to", folder, _HINT):
        folder.mkdir(parents=True, exist_ok=True)
        if taken := [entry.name for entry in entries if os.path.lexists(folder / entry.name)]:
            raise UsageError(
                f"The command wrote {folder / taken[0]}, which the profile would replace.", _HINT
            )
        (folder / RUN_MARKER).write_bytes(_BETWEEN_NAMES.join(os.fsencode(entry.name) for entry in entries))
        for entry in entries:
            shutil.move(entry, folder / entry.name)
