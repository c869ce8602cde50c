"""Of torch_npu's utilities, the emulator has only `cpp_extension`."""

from .._gaps import missing_attribute


def __getattr__(name: str) -> object:
    raise missing_attribute(__name__, name, is_real=name != "cpp_extension" and not name.startswith("_"))
