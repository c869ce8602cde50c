"""The `emulator` target: the host compiler and our implementation of the AscendC API."""

import os
import shutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from orchestrator.emulator import toolchain
from orchestrator.emulator.driver.missing_api import missing_api
from orchestrator.model.chips import Chip
from orchestrator.model.errors import InfraError
from orchestrator.system import process, tools
from orchestrator.system.cache import cache_dir
from orchestrator.targets.base import Abilities, Check, Device, Environment, check
from orchestrator.targets.host import (
    autoloading,
    cache_check,
    host_checks,
    host_identity,
    host_versions,
    toolchain_variables,
    triton_checks,
)

_EMULATED_ARCHS = ("dav-2201", "dav-3510")


class EmulatorTarget:
    name = "emulator"
    title = "emulator (CPU, no NPU)"
    abilities = Abilities(
        backends=("ascendc", "ttx"),
        has_chips=True,
        measures_time=False,
        needs_own_environment=True,
        traces_launches=True,
        bench_collectors={"torch-npu-profiler": "emulator", "msprof": "emulator"},
        ray_resource=None,
    )

    def checks(self) -> list[Check]:
        checks = [
            *host_checks(),
            check("C++ compiler", toolchain.describe_compiler),
            check("kernel compiler", toolchain.describe_kernel_compiler),
            cache_check(),
            *triton_checks(),
        ]
        if all(item.status != "missing" for item in checks):
            root = toolchain.toolchain_root(host_identity())
            checks.append(
                Check("runtime", "found", str(root))
                if root.is_dir()
                else Check("runtime", "optional", "Not built yet.", "The first run builds it, once.")
            )
        return checks

    def environment(self, notify: Callable[[str], None]) -> Environment:
        root = toolchain.toolchain_root(host_identity())
        toolchain.ensure_built(root, notify)
        interpreter = [toolchain.SOURCE_DIR / "site"] if tools.package_dir("triton") else []
        variables = process.prepend_paths(
            toolchain_variables(dict(os.environ), root, root / "python" / "torch_npu"),
            PYTHONPATH=[root / "python", *interpreter],
            PATH=[root / "bin"],
        )
        # A build's own `import torch` needs no device, and our workers import torch_npu themselves.
        variables["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "0"
        variables |= dict.fromkeys(
            ("ASCEND_INSTALL_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_HOME_DIR"), str(root)
        )
        # Ours, since that of a CUDA build of torch needs a CUDA toolkit.
        variables["Caffe2_ROOT"] = str(root / "lib64" / "cmake")
        variables["ASCEND_EMULATOR_OBJECTS"] = str(cache_dir("kernels"))
        variables["CXX"] = str(tools.host_compiler())
        return Environment(
            target=self.name,
            toolchain_root=root,
            variables=variables,
            fingerprint=root.name,
            versions=host_versions() | {"compiler": toolchain.built_with(root)},
            collector="emulator",
            kernel_watch="launches",
            replay_program=root / "libexec" / "replay",
            command_variables=autoloading() | _watching_for_gaps(root, variables["PATH"]),
            missing_api=partial(missing_api, root=root),
            # GNU ld takes as long over libtorch's symbols as g++ does over a kernel.
            cmake_definitions={"CMAKE_SHARED_LINKER_FLAGS_INIT": "-fuse-ld=gold"}
            if shutil.which("ld.gold")
            else {},
        )

    def device(self, index: int | None) -> Device | None:
        return None

    def chip_variables(self, chip: Chip) -> Mapping[str, str]:
        if chip.npu_arch not in _EMULATED_ARCHS:
            raise InfraError(
                f"The emulator lacks {chip.npu_arch}, the arch of {chip.name}.",
                f"It has {' and '.join(_EMULATED_ARCHS)}, such as ascend910b3 and ascend950pr_9599.",
                kind="unsupported_arch",
            )
        cores = (chip.ai_cores, chip.cube_cores, chip.vector_cores)
        buffers = (chip.ub_bytes, chip.l1_bytes, chip.l0a_bytes, chip.l0b_bytes, chip.l0c_bytes)
        return {
            "ASCEND_EMULATOR_CHIP": " ".join(map(str, (chip.soc, chip.npu_arch, *cores, *buffers))),
            "ASCEND_EMULATOR_MEMORIES": f"{chip.l2_bytes} {chip.hbm_bytes} {chip.l2_rate} {chip.hbm_rate}",
        }


def _watching_for_gaps(root: Path, search_path: str) -> dict[str, str]:
    """A user's command may hide the error that a gap causes, so g++ and torch_npu log it themselves."""
    compilers = root / "libexec" / "host_compiler"
    return {
        "PATH": f"{compilers}{os.pathsep}{search_path}",
        "CXX": str(compilers / "g++"),
        tools.UNWATCHED_COMPILER_VARIABLE: str(tools.host_compiler()),
        "ASCEND_EMULATOR_LOGS_GAPS": "1",
    }
