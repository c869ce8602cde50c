"""Reads one run from the best of its files. A file that cannot be read is named, never skipped in silence."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import msgspec

from orchestrator.profiling.collectors.msprof import WINDOW_NAME
from orchestrator.profiling.model import Kernel, Profile, ProfileError, Selection
from orchestrator.profiling.readers import database, tables, timeline
from orchestrator.profiling.readers.discovery import Capture
from orchestrator.profiling.readers.formats import FORMATS

HOW_TO_CAPTURE = (
    "Record with `msprof --output=DIR --task-time=on --ai-core=on PROGRAM`, "
    "or with torch_npu.profiler at Level1 "
    "with the NPU activity. A PROF_* folder of raw data needs `msprof --export=on --output=FOLDER` first."
)
_CHIPS = {"0": "310", "1": "910A", "4": "310P", "5": "910B", "7": "310B", "15": "950"}
_Item = TypeVar("_Item")


def read_capture(capture: Capture, selection: Selection) -> Profile:
    files, errors, used = capture.files, list[ProfileError](), dict[str, list[str]]()
    window = _window(capture.root)
    selection = replace(selection, window_ns=window)

    def attempt(role: str, read: Callable[[list[Path]], _Item]) -> _Item | None:
        try:
            found = read(files[role]) if role in files else None
        except ProfileError as error:
            errors.append(error)
            return None
        if found:
            used[role] = [str(path) for path in files[role]]
        return found

    def launches_in(role: str) -> Profile | None:
        read, companions = FORMATS[role].read, files.get(FORMATS[role].companion, [])
        return attempt(role, lambda paths: read([*paths, *companions], selection)) if read else None

    found = map(launches_in, sorted(files, key=lambda role: FORMATS[role].rank))
    profile = next((each for each in found if each and each.totals), None) or Profile(source=capture.root)
    if not window:
        statistics = attempt("statistics", tables.read_statistics) or []
        profile.statistics = [row for row in statistics if selection.device in (None, row.device)]
    if not profile.totals and not profile.statistics:
        raise errors[0] if errors else _no_kernels(capture, selection)

    profile.apis = attempt("apis", tables.read_apis) or profile.apis
    profile.steps = attempt("steps", tables.read_steps) or attempt("analysis", database.read_steps) or []
    profile.host_operators = attempt("host_operators", tables.read_host_operators) or []
    if "timeline" not in used and profile.clock == "npu":
        profile.streams = attempt("timeline", timeline.count_streams) or 0
    computing = (total.kernel for total in profile.totals if not total.kernel.is_communication)
    if profile.totals and not any(kernel.core_type for kernel in computing):
        attempt("tasks", lambda paths: _restore_core_types(profile, paths, selection))
    profile.source = capture.root
    profile.chip = profile.chip or _chip(capture.root)
    profile.files = used | {
        role: [str(path) for path in files[role]] for role in ("tasks", "binary") if role in files
    }
    profile.notes += [*capture.notes, *(f"{error.message} That file is left out." for error in errors)]
    if window:
        profile.notes.append("Only the launches of the measured calls are counted, without the warm-up.")
    return profile


def _restore_core_types(profile: Profile, paths: list[Path], selection: Selection) -> bool:
    """At level 0 only task_time still has them."""
    kinds = {
        total.kernel.name: total.kernel.core_type for total in tables.read_tasks(paths, selection).totals
    }
    for place, total in enumerate(profile.totals):
        name, op_type, core_type = msgspec.structs.astuple(total.kernel)
        kernel = Kernel(name, op_type, core_type or kinds.get(name))
        profile.totals[place] = msgspec.structs.replace(total, kernel=kernel)
    return True


def _window(root: Path) -> tuple[int, int] | None:
    """`profile-bench` leaves it beside what msprof recorded of the whole program."""
    for folder in (root, root.parent, root.parent.parent):
        if (folder / WINDOW_NAME).is_file():
            with contextlib.suppress(msgspec.DecodeError):
                return msgspec.json.decode((folder / WINDOW_NAME).read_bytes(), type=tuple[int, int])
    return None


def _chip(root: Path) -> str | None:
    folders = ("", "device_*/", "PROF_*/device_*/")
    for path in (path for folder in folders for path in root.glob(f"{folder}info.json*")):
        if version := re.search(rb'"platform_version"\s*:\s*"?(\d+)', path.read_bytes()):
            chip = _CHIPS.get(version[1].decode())
            return f"Ascend{chip}" if chip else None
    return None


def _no_kernels(capture: Capture, selection: Selection) -> ProfileError:
    names = ", ".join(path.name for paths in capture.files.values() for path in paths[:1])
    if selection.device is not None:
        return ProfileError(
            f"{capture.name} has no kernel on device {selection.device}.",
            "Without --device, the report lists the devices.",
        )
    return ProfileError(
        f"{capture.name} has no kernel data. It holds {names}, but no op_statistic, op_summary, "
        "kernel_details, database or timeline with a launch in it.",
        HOW_TO_CAPTURE,
    )
