"""Finding ncu, and what its own failures mean."""

import os
import shutil
from pathlib import Path

from orchestrator.model.errors import InfraError

# Locked clocks would change the card's settings, and make every time longer than without ncu.
OPTIONS = ("--csv", "--target-processes", "all", "--clock-control", "none", "--print-units", "base")
C_LOCALE = {"LC_ALL": "C", "LANG": "C"}


def find_ncu(named: str | os.PathLike[str] | None = None) -> str:
    usual = ["ncu", Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin", "ncu")]
    for candidate in [named] if named else usual:
        if found := shutil.which(str(candidate)):
            return str(found)
    raise InfraError(
        f"ncu was not found at {named}." if named else "ncu was not found on PATH or in CUDA's folder.",
        "Install Nsight Compute, and put ncu on PATH or name it with --ncu-path.",
    )


def require_counters(output: str) -> None:
    if "ERR_NVGPUCTRPERM" in output:
        raise InfraError(
            "The driver denies access to the GPU's performance counters (ERR_NVGPUCTRPERM).",
            "Run as root, give a container --cap-add=SYS_ADMIN, "
            "or load the driver with NVreg_RestrictProfilingToAdminUsers=0.",
        )
