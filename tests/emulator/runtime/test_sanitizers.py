"""Runs the other tests under this folder again, on a runtime built with ASan and UBSan."""

import os
import subprocess
import sys
from pathlib import Path

from emulated import RUNTIME_VARIABLE

from orchestrator.emulator.toolchain import SOURCE_DIR
from orchestrator.system import tools
from orchestrator.system.cache import cache_dir, digest
from orchestrator.system.machine import default_jobs

FLAGS = "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -g1"


def test_runtime_is_clean_under_the_sanitizers():
    build, compiler = cache_dir("sanitized", digest(SOURCE_DIR)), tools.host_compiler()
    definitions = [
        f"-DCMAKE_CXX_FLAGS={FLAGS}",
        f"-DCMAKE_MAKE_PROGRAM={tools.ninja()}",
        "-DRUNTIME_OPTIMISATION=-O1",
    ]
    subprocess.run([tools.cmake(), "-S", SOURCE_DIR, "-B", build, "-G", "Ninja", *definitions], check=True)
    subprocess.run([tools.ninja(), "-C", build, f"-j{default_jobs()}"], check=True)
    runtime = build / "libascend_emulator.so"
    assert b"__asan_report_load" in runtime.read_bytes()
    assert b"__ubsan_handle" in runtime.read_bytes()

    preloaded = [
        subprocess.check_output([compiler, f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    # Python itself does not free everything at exit, and a faulted kernel's stack is dropped on purpose.
    variables = {
        RUNTIME_VARIABLE: str(runtime),
        "LD_PRELOAD": " ".join(preloaded),
        "ASAN_OPTIONS": "detect_leaks=0",
    }
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--capture=sys", Path(__file__).parent, "--ignore", __file__],
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
