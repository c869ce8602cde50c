"""Configures and builds a workspace with CMake and Ninja."""

import json
import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from orchestrator.build.outputs import QUERY, ask_for_outputs
from orchestrator.model.chips import Chip
from orchestrator.system import process, tools
from orchestrator.system.cache import digest
from orchestrator.targets.base import Environment
from orchestrator.task.workspace import Workspace

_TIMEOUT_SECONDS = 3600
_CONFIGURED = ".configured"
_COMPILING = ".compiling"
_CUT_SHORT = re.compile(r"No space left on device|Disk quota exceeded|Killed signal|interrupted by user")
# CMake reads these when it configures. The compilers read the search paths, unknown to Ninja.
_FLAGS = ("ASCFLAGS", "CFLAGS", "CXXFLAGS", "LDFLAGS", "CMAKE_BUILD_TYPE", "CMAKE_PREFIX_PATH")
_SEARCH_PATHS = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
BUILD_VARIABLES = (*_FLAGS, *_SEARCH_PATHS)


class CMakeBuild:
    def __init__(self, workspace: Workspace, environment: Environment, log: Path) -> None:
        self._workspace = workspace
        self._environment = environment
        self._log = log
        self.fresh_start: str | None = None
        """Why earlier results were thrown away, if they were."""
        # Diagnostics are parsed, so they must be in English.
        self._variables = {**environment.variables, "LC_ALL": "C", **tools.ccache_variables(workspace.root)}

    def configure(self, chip: Chip, pass_soc_version: bool, inputs: str) -> process.Completed | None:
        """Configure, unless that was done for the same `inputs` and settings. None means that it was."""
        build = self._workspace.build
        if (toolchain := _read_stamp(build / ".toolchain")) != self._toolchain():
            self.fresh_start = "the toolchain, torch or a search path changed" if toolchain else "first build"
            shutil.rmtree(build, ignore_errors=True)
            build.mkdir(parents=True)
            (build / ".toolchain").write_text(self._toolchain(), encoding="utf-8")
        self._discard_unfinished()
        definitions = self._definitions(chip, pass_soc_version)
        flags = [self._variables.get(name, "") for name in _FLAGS]
        stamp, expected = build / _CONFIGURED, digest(inputs, json.dumps(definitions), QUERY, *flags)
        if _read_stamp(stamp) == expected:
            return None
        # Ninja checks the objects, but would keep cached settings and a renamed target's library.
        for stale in (stamp, build / "CMakeCache.txt", *self._workspace.shared_objects()):
            stale.unlink(missing_ok=True)
        ask_for_outputs(build)
        completed = self._run(
            tools.cmake(),
            *("-S", self._workspace.project, "-B", build, "-G", "Ninja", "--no-warn-unused-cli"),
            *(f"-D{name}={value}" for name, value in definitions.items()),
        )
        if completed.ok:
            stamp.write_text(expected, encoding="utf-8")
        return completed

    def forget_configuration(self) -> None:
        """For when the copy lost files, which configuring may have generated."""
        (self._workspace.build / _CONFIGURED).unlink(missing_ok=True)

    def compile(self, jobs: int) -> process.Completed:
        marker = self._workspace.build / _COMPILING
        marker.touch()
        completed = self._run(tools.ninja(), "-C", self._workspace.build, f"-j{jobs}")
        was_stopped = completed.returncode < 0 or completed.timed_out or _CUT_SHORT.search(completed.output)
        if not was_stopped and (completed.ok or not self._workspace.is_disk_full()):
            marker.unlink()
        return completed

    def compiled_archs(self) -> set[str]:
        """The `--npu-arch` values that the configured project really passes to its compiler."""
        rules = (self._workspace.build / "build.ninja").read_bytes().decode(errors="replace")
        return set(re.findall(r"""--npu-arch[= ]\\?["']?([\w-]+)""", rules))

    def _discard_unfinished(self) -> None:
        """After a kill or a full disk, a file may be newer than its inputs and yet only half written."""
        marker = self._workspace.build / _COMPILING
        if not marker.exists():
            return
        self.fresh_start, since = "the last build was cut short", marker.stat().st_mtime_ns
        for path in list(self._workspace.build.rglob("[!.]*")):
            if path.is_file() and path.stat().st_mtime_ns >= since:
                path.unlink()
        self.forget_configuration()
        marker.unlink()

    def _toolchain(self) -> str:
        return digest(self._environment.fingerprint, *(os.environ.get(name, "") for name in _SEARCH_PATHS))

    def _definitions(self, chip: Chip, pass_soc_version: bool) -> Mapping[str, str]:
        definitions: dict[str, str | Path | None] = {
            "NPU_ARCH": chip.npu_arch,
            "ASCENDC_NPU_ARCH": chip.npu_arch,
            "CMAKE_ASC_ARCHITECTURES": chip.npu_arch,
            "SOC_VERSION": chip.soc if pass_soc_version else None,
            "ASCEND_HOME_PATH": self._environment.toolchain_root,
            "ASCEND_CANN_PACKAGE_PATH": self._environment.toolchain_root,
            "Python_EXECUTABLE": sys.executable,
            "Python3_EXECUTABLE": sys.executable,
            # Libraries that need each other still do so after they are copied out together.
            "CMAKE_BUILD_RPATH_USE_ORIGIN": "ON",
            "CMAKE_MAKE_PROGRAM": tools.ninja(),
            "CMAKE_CXX_COMPILER": tools.host_compiler(),
            "CMAKE_CXX_COMPILER_LAUNCHER": tools.ccache(),
            **self._environment.cmake_definitions,
        }
        return {name: str(value) for name, value in definitions.items() if value is not None}

    def _run(self, *command: str | Path) -> process.Completed:
        return process.run(command, env=self._variables, timeout=_TIMEOUT_SECONDS, log=self._log)


def _read_stamp(path: Path) -> str | None:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else None
