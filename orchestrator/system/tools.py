"""Finding the programs and packages that a build needs, without importing or starting them."""

import importlib.util
import os
import re
import shutil
import sysconfig
from pathlib import Path

from orchestrator.model.errors import InfraError
from orchestrator.system.cache import cache_dir, cache_limit

UNWATCHED_COMPILER_VARIABLE = "ORCHESTRATE_UNWATCHED_CXX"
"""Under `orchestrate exec`, CXX names a wrapper of this compiler."""


def package_dir(name: str) -> Path | None:
    spec = importlib.util.find_spec(name)
    return Path(spec.origin).parent if spec and spec.origin else None


def package_version(folder: Path, file: str = "version.py") -> str:
    """Read from the package's source, without importing it."""
    try:
        text = (folder / file).read_text(encoding="utf-8")
    except OSError:
        return "unknown"
    match = re.search(r"""__version__\s*=\s*["']([^"']+)""", text)
    return match[1] if match else "unknown"


def torch_dir() -> Path:
    if folder := package_dir("torch"):
        return folder
    raise InfraError("torch is not installed.", "Install it; the README says how to get a CPU-only build.")


def triton_dir() -> Path:
    if folder := package_dir("triton"):
        return folder
    raise InfraError(
        "Triton is not installed.",
        "Run `pip install triton`, which is the extra `ttx`. On an NPU server, "
        "install triton-ascend instead.",
    )


def cmake() -> Path:
    # The binary itself: the `cmake` on PATH is a Python script, and the environment may not be activated.
    folder = package_dir("cmake")
    return _first_program("cmake", folder / "data" / "bin" if folder else None)


def ninja() -> Path:
    return _first_program("ninja", Path(sysconfig.get_path("scripts")))


def host_compiler() -> Path:
    wanted = os.environ.get(UNWATCHED_COMPILER_VARIABLE) or os.environ.get("CXX")
    for name in [wanted] if wanted else ["g++", "c++"]:
        if found := shutil.which(name):
            return Path(found)
    raise InfraError(
        f"The C++ compiler {wanted!r} that CXX names was not found."
        if wanted
        else "No C++ compiler was found.",
        "Install g++ (`apt install g++` or `dnf install gcc-c++`), or point CXX at it.",
    )


def zig() -> Path:
    """`zig clang` is the clang that compiles kernels for the emulator."""
    folder = package_dir("ziglang")
    if folder and (folder / "zig").is_file():
        return folder / "zig"
    raise InfraError("ziglang, whose clang compiles kernels, is not installed.", "Run `pip install ziglang`.")


def ccache() -> Path | None:
    found = shutil.which("ccache")
    return Path(found) if found else None


def ccache_variables(base: Path) -> dict[str, str]:
    """Lets copies of a project in different folders share their objects."""
    return {
        "CCACHE_DIR": str(cache_dir("ccache")),
        "CCACHE_BASEDIR": str(base),
        "CCACHE_NOHASHDIR": "1",
        "CCACHE_MAXSIZE": f"{max(cache_limit() // 4 >> 10, 1)}Ki",
    }


def identity(path: Path) -> str:
    """Changes when the file is replaced, as by an upgrade."""
    real = path.resolve()
    status = real.stat()
    return f"{real}:{status.st_size}:{status.st_mtime_ns}"


def _first_program(name: str, preferred: Path | None) -> Path:
    if found := (preferred and shutil.which(name, path=preferred)) or shutil.which(name):
        return Path(found)
    raise InfraError(f"{name} was not found.", f"Run `pip install {name}`.")
