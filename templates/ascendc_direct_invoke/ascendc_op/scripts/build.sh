#!/usr/bin/env bash
# Builds the library into ascendc_op/build/, where kernel.py looks for it.
# Arguments go to CMake, for example -DNPU_ARCH=dav-3510. PYTHON names the interpreter that has torch_npu.
set -euo pipefail

: "${ASCEND_HOME_PATH:?is not set. Source set_env.sh of your CANN installation first.}"
project="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
python="$("${PYTHON:-python3}" -c 'import sys; print(sys.executable)')"

cmake -S "$project" -B "$project/build" -DPython3_EXECUTABLE="$python" "$@"
cmake --build "$project/build" --parallel "$(nproc)"
