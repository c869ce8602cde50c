"""A script that runs the module named by its first argument, from this copy of the package."""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    # The folder that holds this package may hold an installed torch_npu, which must not hide the target's.
    sys.path[0] = str(Path(__file__).absolute().parents[2])
    import orchestrator  # noqa: F401

    sys.path.append(sys.path.pop(0))
    runpy.run_module(sys.argv.pop(1), run_name="__main__")
