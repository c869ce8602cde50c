"""Configures and builds a workspace with CMake and Ninja."""

import json
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from orchestrator import process, tools
from orchestrator.build.workspace import Workspace
from orchestrator.cache import digest
from orchestrator.chips import Chip
from orchestrator.targets.base import Environment

_TIMEOUT_SECONDS = 3600
_CONFIGURED = ".configured"


class CMakeBuild:
    def __init__(self, workspace: Workspace, environment: Environment, log: Path) -> None:
        self._workspace = workspace
        self._environment = environment
        self._log = log
        # Diagnostics are parsed, so they must be in English.
        self._variables = {**environment.variables, "LC_ALL": "C", **tools.ccache_variables(workspace.root)}

    def configure(self, chip: Chip, pass_soc_version: bool, inputs: str) -> process.Completed | None:
        """Configure, unless that was done for the same `inputs` and settings. None means that it was."""
        build = self._workspace.build
        if _read_stamp(build / ".toolchain") != self._environment.fingerprint:
            shutil.rmtree(build, ignore_errors=True)
            build.mkdir(parents=True)
            (build / ".toolchain").write_text(self._environment.fingerprint, encoding="utf-8")
        definitions = self._definitions(chip, pass_soc_version)
        stamp, expected = build / _CONFIGURED, digest(inputs, json.dumps(definitions))
        if _read_stamp(stamp) == expected:
            return None
        # Ninja checks the objects, but would keep cached settings and a renamed target's library.
        for stale in (stamp, build / "CMakeCache.txt", *self._workspace.libraries()):
            stale.unlink(missing_ok=True)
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
        return self._run(tools.ninja(), "-C", self._workspace.build, f"-j{jobs}")

    def compiled_archs(self) -> set[str]:
        """The `--npu-arch` values that the configured project really passes to its compiler."""
        rules = (self._workspace.build / "build.ninja").read_bytes().decode(errors="replace")
        return set(re.findall(r"""--npu-arch[= ]\\?["']?([\w-]+)""", rules))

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
            "CMAKE_MAKE_PROGRAM": tools.ninja(),
            "CMAKE_CXX_COMPILER": tools.host_compiler(),
            "CMAKE_CXX_COMPILER_LAUNCHER": tools.ccache(),
        }
        return {name: str(value) for name, value in definitions.items() if value is not None}

    def _run(self, *command: str | Path) -> process.Completed:
        return process.run(command, env=self._variables, timeout=_TIMEOUT_SECONDS, log=self._log)


def _read_stamp(path: Path) -> str | None:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else None
