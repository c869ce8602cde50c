"""A script that runs the module named by its first argument, from this copy of the package."""

import os
import runpy
import sys

if __name__ == "__main__":
    # The folder that holds this package may hold an installed torch_npu, which must not hide the target's.
    sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))  # noqa: PTH100, PTH120
    import orchestrator  # noqa: F401

    sys.path.append(sys.path.pop(0))
    runpy.run_module(sys.argv.pop(1), run_name="__main__")
