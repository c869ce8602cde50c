"""torchair, which torch_npu brings with it. The emulator has its modes that capture a graph."""

from collections.abc import Callable
from typing import Any

from torch_npu import dynamo
from torch_npu._gaps import missing_attribute

from .configs.compiler_config import CompilerConfig
from .core.utils import logger

__all__ = ["CompilerConfig", "get_npu_backend", "logger"]


def get_npu_backend(
    *, compiler_config: CompilerConfig | None = None, **options: object
) -> Callable[..., Any]:
    captures = (compiler_config or CompilerConfig()).mode in ("reduce-overhead", "npugraph_ex")
    backend: Callable[..., Any] = dynamo.npugraph_ex if captures else dynamo.graph_engine
    return backend


def __getattr__(name: str) -> object:
    raise missing_attribute("torchair", name, is_real=not name.startswith("_"))
