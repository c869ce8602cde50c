"""Compiles specialisations as far as the vendor's wheels go, which is through memory planning."""

import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import msgspec

from orchestrator.build.triton.launches import Specialisation
from orchestrator.model.chips import Chip
from orchestrator.model.errors import InfraError
from orchestrator.system import process
from orchestrator.system.cache import cache_dir, digest, recall, remember, scratch_folder
from orchestrator.targets.triton_ascend import VERSION, TritonAscend

_FRONTEND = Path(__file__).with_name("frontend.py")
_SECONDS = 180
_ATTEMPTS = 4
_BUFFERS = {"ub": "UB", "cbuf": "L1", "cc": "L0C", "ca": "L0A", "cb": "L0B"}
_OVERFLOW = re.compile(r"(\w+) overflow, requires (\d+) bits while (\d+) bits available")
_ALWAYS = ("hfusion-compile", "hivm-compile", "triton-kernel-compile", "memory-display")
_FLAGS = {
    "multibuffer": "enable-auto-multi-buffer",
    "unit_flag": "enable-hivm-unit-flag-sync",
    "sync_solver": "enable-hivm-graph-sync-solver",
    **{
        name: name.replace("_", "-")
        for name in (
            *("enable_auto_bind_sub_block", "enable_hivm_auto_cv_balance", "enable_ubuf_saving"),
            *("limit_auto_multi_buffer_only_for_local_buffer", "limit_auto_multi_buffer_of_local_buffer"),
            *("set_workspace_multibuffer", "tile_mix_vector_loop", "tile_mix_cube_loop"),
        )
    },
}


class Outcome(msgspec.Struct, frozen=True, kw_only=True):
    status: Literal["fits", "overflow", "error", "crash"]
    used_bytes: dict[str, int] = {}
    """By buffer. After an overflow, what that one would need."""
    available_bytes: int = 0
    lost_multibuffering: bool = False
    message: str = ""
    function: int = 0
    line: int = 1
    """Counted from that function's `def`."""


class Compiler:
    def __init__(self, installed: TritonAscend, chip: Chip, jobs: int, log: Path) -> None:
        if chip.npu_arch not in ("dav-2201", "dav-3510", "dav-3002"):
            message = f"Ascend's Triton compiler does not support {chip.name}."
            raise InfraError(message, "Choose a 910B, 910_93, 950 or 310B chip.", kind="unsupported_arch")
        self._installed, self._chip, self._jobs, self._log = installed, chip, jobs, log
        self._identity = digest(VERSION, chip.soc, _FRONTEND.read_bytes(), Path(__file__).read_bytes())

    def compile(self, specialisations: Sequence[Specialisation]) -> list[Outcome]:
        entries = [
            cache_dir("triton") / f"{digest(self._identity, each.key)}.json" for each in specialisations
        ]
        outcomes = {entry: outcome for entry in entries if (outcome := recall(entry, Outcome))}
        missing = {
            entry: each for entry, each in zip(entries, specialisations, strict=True) if entry not in outcomes
        }
        with scratch_folder() as scratch, ThreadPoolExecutor(self._jobs) as pool:
            folders = [self._prepare(scratch / entry.stem, each) for entry, each in missing.items()]
            shares = (folders[start :: self._jobs] for start in range(self._jobs))
            list(pool.map(self._lower, filter(None, shares)))
            for entry, outcome in zip(missing, pool.map(self._plan, folders, missing.values()), strict=True):
                if outcome.status != "crash":
                    remember(entry, outcome)
                outcomes[entry] = outcome
        return [outcomes[entry] for entry in entries]

    def _prepare(self, folder: Path, specialisation: Specialisation) -> Path:
        is_950 = self._chip.npu_arch == "dav-3510"
        for_chip = {"compile_on_910_95": is_950, "enable_select_analysis": is_950}
        options = for_chip | specialisation.request["options"]
        request = specialisation.request | {"soc": self._chip.soc, "options": options}
        folder.mkdir()
        (folder / "request.json").write_text(json.dumps(request), encoding="utf-8")
        return folder

    def _lower(self, folders: list[Path]) -> None:
        script = (self._installed.python, "-I", "-S", _FRONTEND, self._installed.folder)
        completed = self._run([*script, *folders], folders[0], _SECONDS * len(folders))
        answers = ("kernel.mlir", "error.json")
        left = [folder for folder in folders if not any((folder / name).exists() for name in answers)]
        if left and completed.returncode >= 0:
            raise InfraError(
                f"Ascend's Triton frontend does not start: {completed.output.strip()[-300:]}",
                f"Delete {self._installed.folder}, and run `orchestrate setup triton-ascend`.",
            )
        if left:
            ending = process.describe_exit(completed.returncode)
            crash = {"status": "crash", "message": f"Ascend's Triton frontend {ending}."}
            (left[0] / "error.json").write_text(json.dumps(crash), encoding="utf-8")
        if left[1:]:
            self._lower(left[1:])

    def _plan(self, folder: Path, specialisation: Specialisation) -> Outcome:
        if (folder / "error.json").exists():
            return Outcome(**{"status": "error"} | json.loads((folder / "error.json").read_bytes()))
        is_later = self._chip.npu_arch != "dav-2201"
        program = "bishengir-compile-a5" if is_later else "bishengir-compile"
        options = {"multibuffer": True} | specialisation.request["options"]
        command: list[str | Path] = [
            self._installed.folder / "ascendnpuir" / "bin" / program,
            *("kernel.mlir", f"--target={self._chip.soc}", "--save-temps=.", "--mlir-disable-threading"),
            *("-o", "kernel"),
            *(f"--enable-{name}=true" for name in _ALWAYS),
            *(f"--{_FLAGS[name]}={str(value).lower()}" for name, value in options.items() if name in _FLAGS),
        ]
        if is_later:
            command.append("--enable-print-memory-allocated-size")
        # Now and then it crashes on a kernel that it compiles the next time.
        for _ in range(_ATTEMPTS):
            if (completed := self._run(command, folder, _SECONDS)).returncode >= 0:
                break
        # Its last step, hivmc, is in no wheel, so the exit status is 1 for a good kernel too.
        if (folder / "module.hivm.opt.mlir").exists() and "Cannot find hivmc" in completed.output:
            is_lost = bool(re.search(r"multi-buffer to false.*then succeeded", completed.output))
            return Outcome(
                status="fits", used_bytes=_used_bytes(folder, completed.output), lost_multibuffering=is_lost
            )
        if overflows := _OVERFLOW.findall(completed.output):
            buffer, needed, available = overflows[-1]
            return Outcome(
                status="overflow",
                used_bytes={_BUFFERS.get(buffer, buffer): int(needed) // 8},
                available_bytes=int(available) // 8,
            )
        said = re.findall(r"(?:error|ERROR): (.+)", completed.output)
        if errors := [text for text in said if "Failed to run" not in text]:
            return Outcome(status="error", message=errors[0][:400])
        return Outcome(
            status="crash", message=f"bishengir-compile {process.describe_exit(completed.returncode)}."
        )

    def _run(self, command: Sequence[str | Path], folder: Path, seconds: float) -> process.Completed:
        """With nothing of a CANN or a Triton that the machine may have."""
        variables = {"PATH": str(folder), "HOME": str(folder), "TMPDIR": str(folder)}
        completed = process.run(command, env=variables, cwd=folder, timeout=seconds, log=self._log)
        if completed.timed_out or process.was_stopped(completed.returncode):
            raise InfraError(
                "Ascend's Triton compiler was stopped before it ended.",
                "Try smaller tiles, and check the free memory.",
            )
        return completed


def _used_bytes(folder: Path, output: str) -> dict[str, int]:
    printed = re.search(r"Allocated UB size = (\d+) bits", output)
    used = {"UB": int(printed[1]) // 8} if printed else {}
    for path in sorted(folder.glob("memory_info_*.json")):
        for record in json.loads(path.read_bytes()).get("Record") or ():
            ends = (
                offset + each["extent"] // 8
                for each in record["memory_info_array"]
                for offset in each["offset"]
            )
            name = _BUFFERS.get(record["scope"], record["scope"])
            used[name] = max(used.get(name, 0), *ends, 0)
    return used
