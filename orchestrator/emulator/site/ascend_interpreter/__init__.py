"""Triton's interpreter, with an Ascend chip's surface, correct bfloat16, and checks on every access.

It works on upstream Triton and on triton-ascend, so it relies only on what their interpreters share.
"""

import importlib

# Each wraps what those before it have left.
_PARTS = (
    *("language", "memos", "bfloat16", "undefined", "memory", "loads", "narrow_types", "offsets", "programs"),
    *("kernel", "autotuner", "device", "ascend_surface"),
)


def install() -> None:
    for part in _PARTS:
        importlib.import_module(f"{__name__}.{part}").install()
