"""Builds the emulator's toolchain root, once per version of its sources, the compiler and torch."""

import mmap
import os
import platform
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from glob import glob
from pathlib import Path

from orchestrator.emulator.driver.vendor_names import CALLS_OF_ONE_CHIP, calls_in
from orchestrator.model.errors import InfraError
from orchestrator.system import process, tools
from orchestrator.system.cache import cache_dir, digest
from orchestrator.system.locks import keep_in_use, locked
from orchestrator.system.machine import default_jobs
from orchestrator.system.odd_paths import require_usable_cache

SOURCE_DIR = Path(__file__).parent
_MARKER = "emulator.info"
_PARTS = ("cmake", "driver", "include", "layout", "runtime", "timing", "torch_npu")
_OLDEST_GCC = 11
_ARCHS = ("dav-2201", "dav-3510")


def is_emulator_root(root: Path) -> bool:
    return (root / _MARKER).is_file()


def built_with(root: Path) -> str:
    return (root / _MARKER).read_text(encoding="utf-8")


def toolchain_root(host_identity: Sequence[str]) -> Path:
    # Names, not paths: every command does this, and pathlib takes several times as long.
    patterns = (f"{part}/**/*.*" for part in _PARTS)
    found = (name for each in patterns for name in glob(each, root_dir=SOURCE_DIR, recursive=True))  # noqa: PTH207
    names = ["CMakeLists.txt", *sorted(name for name in found if not name.endswith((".pyc", ".md")))]
    contents = ((SOURCE_DIR / name).read_bytes() for name in names)
    return cache_dir("emulator") / digest(
        *host_identity, tools.identity(tools.zig()), _cpu_features(), *names, *contents
    )


def describe_compiler() -> str:
    """Raises InfraError if the emulator cannot use it."""
    compiler = tools.host_compiler()
    macros = process.run([compiler, "-dM", "-E", "-x", "c++", os.devnull], timeout=60).output
    version = dict(re.findall(r"#define __GNUC_(_|MINOR__) (\d+)", macros))
    if "__clang__" in macros or int(version.get("_", 0)) < _OLDEST_GCC:
        raise InfraError(
            f"The emulator needs g++ {_OLDEST_GCC} or later, which {compiler} is not.",
            "Install one, and point CXX at it if it is not the default.",
        )
    return f"g++ {version['_']}.{version['MINOR__']}, {compiler}"


def describe_kernel_compiler() -> str:
    """Raises InfraError if it is missing, or does not start."""
    zig = tools.zig()
    version = re.search(
        r"clang version (\d+\.\d+)", process.run([zig, "clang", "--version"], timeout=60).output
    )
    if version is None:
        raise InfraError(
            f"The clang in {zig} does not start.", "Run `pip install --force-reinstall ziglang`."
        )
    return f"clang {version[1]}, {zig}"


def ensure_built(root: Path, notify: Callable[[str], None]) -> None:
    require_usable_cache()
    keep_in_use(root)
    if is_emulator_root(root):
        return
    # Built aside and then renamed, so that a root is either whole or absent.
    work = root.with_name(f"{root.name}.partial")
    with locked(work, "the build of the emulator's runtime", notify):
        if is_emulator_root(root):
            return
        compiler = describe_compiler()
        describe_kernel_compiler()
        notify("building the emulator's runtime (once)")
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        _build(work)
        _list_calls_of_one_chip(work)
        (work / "root" / _MARKER).write_text(compiler, encoding="utf-8")
        shutil.rmtree(root, ignore_errors=True)
        (work / "root").rename(root)
        shutil.rmtree(work)


def _build(work: Path) -> None:
    if not (tools.torch_dir() / "include" / "ATen").is_dir():
        raise InfraError(
            f"The torch in {tools.torch_dir()} has no C++ headers, as is usual for conda's.",
            "Install torch with pip.",
        )
    definitions = {
        "CMAKE_INSTALL_PREFIX": work / "root",
        "CMAKE_MAKE_PROGRAM": tools.ninja(),
        "CMAKE_CXX_COMPILER": tools.host_compiler(),
        "CMAKE_CXX_COMPILER_LAUNCHER": tools.ccache() or "",
        "CMAKE_CXX_FLAGS": "",
        "CMAKE_BUILD_TYPE": "",
        "TORCH_DIR": tools.torch_dir(),
        "TORCH_CXX11_ABI": int(_uses_cxx11_abi(tools.torch_dir())),
        "ZIG": tools.zig(),
        "DRIVER_PYTHON": sys.executable,
    }
    build, log = work / "build", work / "build.log"
    variables = os.environ | tools.ccache_variables(work)
    configure: list[str | Path] = [tools.cmake(), "-S", SOURCE_DIR, "-B", build, "-G", "Ninja"]
    configure += [f"-D{name}={value}" for name, value in definitions.items()]
    install: list[str | Path] = [tools.ninja(), "-C", build, f"-j{default_jobs()}", "install"]
    for command in (configure, install):
        completed = process.run(command, env=variables, log=log)
        if not completed.ok:
            first_error = re.search(r"^.*\berror\b.*$", completed.output, re.IGNORECASE | re.MULTILINE)
            raise InfraError(
                f"The emulator's runtime did not build. {first_error[0] if first_error else ''}",
                f"The log is {log}.",
            )


def _list_calls_of_one_chip(work: Path) -> None:
    source = work / "headers.asc"
    source.write_text('#include "c_api/asc_simd.h"\n#include "simt_api/asc_simt.h"\n', encoding="utf-8")
    compiler = work / "root/bin/bisheng"
    first, second = (
        calls_in(process.run([compiler, f"--npu-arch={arch}", "-E", source], timeout=120).output)
        for arch in _ARCHS
    )
    (work / "root" / CALLS_OF_ONE_CHIP).write_text("\n".join(sorted(first ^ second)), encoding="utf-8")


def _uses_cxx11_abi(torch_dir: Path) -> bool:
    """Read from libc10's symbols, since importing torch to ask takes seconds."""
    with (
        (torch_dir / "lib" / "libc10.so").open("rb") as library,
        mmap.mmap(library.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return content.find(b"_ZN3c105ErrorC2ENS_14SourceLocationENSt7__cxx11") >= 0


def _cpu_features() -> str:
    """The runtime is compiled for this CPU, and a cache in a shared home folder meets others."""
    with Path("/proc/cpuinfo").open(encoding="utf-8", errors="replace") as lines:
        return next((line for line in lines if line.startswith(("flags", "Features"))), platform.machine())
