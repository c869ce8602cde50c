"""Marks what the real torch_npu has and this one lacks, so that its absence is not blamed on a kernel."""


class NotEmulatedError(AttributeError):
    def __init__(self, name: str) -> None:
        super().__init__(f"The emulator lacks {name}")
        self.missing_api = name


def missing_attribute(module: str, name: str, is_real: bool) -> AttributeError:
    if is_real:
        return NotEmulatedError(f"{module}.{name}")
    return AttributeError(f"module {module!r} has no attribute {name!r}")
