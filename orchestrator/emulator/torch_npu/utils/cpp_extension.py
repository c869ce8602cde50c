"""For a setup.py that builds against torch_npu."""

from pathlib import Path
from typing import Any

from torch.utils.cpp_extension import CppExtension

PYTORCH_NPU_INSTALL_PATH = str(Path(__file__).parent.parent)


def NpuExtension(name: str, sources: list[str], *arguments: Any, **options: Any) -> Any:
    ours = {
        "include_dirs": f"{PYTORCH_NPU_INSTALL_PATH}/include",
        "library_dirs": f"{PYTORCH_NPU_INSTALL_PATH}/lib",
        "libraries": "torch_npu",
    }
    options |= {key: [*options.get(key, ()), value] for key, value in ours.items()}
    return CppExtension(name, sources, *arguments, **options)
