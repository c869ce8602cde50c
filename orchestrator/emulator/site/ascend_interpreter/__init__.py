"""Triton's interpreter, with an Ascend chip's surface, correct bfloat16, and checks on every access.

It works on upstream Triton and on triton-ascend, so it relies only on what their interpreters share.
"""


def install() -> None:
    from . import ascend_surface, autotuner, bfloat16, device, kernel, language, loads, memory, narrow_types

    for part in (language, bfloat16, memory, loads, narrow_types, kernel, autotuner, device, ascend_surface):
        part.install()
