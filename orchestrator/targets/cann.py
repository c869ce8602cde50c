"""Finding the vendor's toolkit and driver."""

import os
import platform
import re
import shutil
from pathlib import Path

from orchestrator.emulator.toolchain import is_emulator_root
from orchestrator.model.errors import InfraError
from orchestrator.system import process

_USUAL_ROOTS = (
    "/usr/local/Ascend/cann",
    "/usr/local/Ascend/ascend-toolkit/latest",
    "~/Ascend/cann",
    "~/Ascend/ascend-toolkit/latest",
)
_SIGNS_OF_A_DRIVER = ("/dev/davinci_manager", "/usr/local/Ascend/driver/version.info")
_INSTALL_HINT = "Install the CANN toolkit, 8.5 or later, and source its set_env.sh."


def find_driver() -> str | None:
    """What shows that an Ascend driver is installed, whether or not it works."""
    programs = filter(None, (shutil.which("npu-smi", path=folder) for folder in os.get_exec_path()))
    # Under `orchestrate exec`, the emulator's own comes first.
    vendors = (program for program in programs if not is_emulator_root(Path(program).resolve().parent.parent))
    return next((sign for sign in _SIGNS_OF_A_DRIVER if Path(sign).exists()), None) or next(vendors, None)


def named_root() -> Path | None:
    """The toolkit that the environment names or that lies in a usual place, whether or not it is whole."""
    named = os.environ.get("ASCEND_HOME_PATH") or os.environ.get("ASCEND_TOOLKIT_HOME")
    if named:
        return None if is_emulator_root(Path(named)) else Path(named)
    return next((root for usual in _USUAL_ROOTS if (root := Path(usual).expanduser()).is_dir()), None)


def find_root() -> Path:
    root = named_root()
    if root is None:
        raise InfraError(
            "CANN was not found: ASCEND_HOME_PATH does not name it, nor is it in a usual place.",
            _INSTALL_HINT,
        )
    if not compiler(root).is_file():
        raise InfraError(f"The CANN at {root} has no compiler: {compiler(root)} is missing.", _INSTALL_HINT)
    return root


def compiler(root: Path) -> Path:
    return _cpu_folder(root) / "ccec_compiler" / "bin" / "bisheng"


def version(root: Path) -> str:
    for info in (_cpu_folder(root) / "ascend_toolkit_install.info", root / "compiler" / "version.info"):
        text = info.read_text(encoding="utf-8", errors="replace") if info.is_file() else ""
        if match := re.search(r"^version=(.+)$", text, re.IGNORECASE | re.MULTILINE):
            return match[1].strip()
    return "unknown"


def activated_variables(root: Path) -> dict[str, str]:
    """Our environment, after the toolkit's set_env.sh if the user has not sourced it."""
    script = next(
        (path for path in (root / "set_env.sh", root.parent / "set_env.sh") if path.is_file()), None
    )
    if script is None or os.environ.get("ASCEND_OPP_PATH"):
        return dict(os.environ)
    completed = process.run(["bash", "-c", '. "$0" >/dev/null 2>&1; exec env -0', script], timeout=60)
    if not completed.ok or "\0" not in completed.output:
        raise InfraError(f"Sourcing {script} failed.", "Source it in a shell to see why.")
    return dict(entry.split("=", 1) for entry in completed.output.split("\0") if "=" in entry)


def _cpu_folder(root: Path) -> Path:
    return root / f"{platform.machine()}-linux"
