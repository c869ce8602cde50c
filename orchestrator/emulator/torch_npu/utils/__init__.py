"""Of torch_npu's utilities, the emulator has `cpp_extension`, the error codes and CANN's version."""

from pathlib import Path

from .._gaps import missing_attribute

_VERSION_FILE = Path(__file__).parents[3] / "toolkit" / "version.info"


def get_cann_version(module: str = "CANN") -> str:
    """Every module has the release that the toolchain's files name."""
    return _VERSION_FILE.read_text(encoding="utf-8").split()[0].removeprefix("Version=")


def __getattr__(name: str) -> object:
    raise missing_attribute(__name__, name, is_real=name != "cpp_extension" and not name.startswith("_"))
