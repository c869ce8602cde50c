"""The backends that torch_npu adds to `torch.compile`."""

from collections.abc import Callable
from typing import Any

import torch

from ._gaps import lacking
from .graphs import NPUGraph, graph


def npugraph_ex(
    module: torch.fx.GraphModule, example_inputs: object, **options: object
) -> Callable[..., Any]:
    """Captures the traced code, and again whenever its arguments have other shapes or addresses."""
    last: tuple[object, NPUGraph, Any] | None = None

    @torch.no_grad()
    def run(*arguments: Any) -> Any:
        nonlocal last
        key = [
            (each.data_ptr(), each.shape, each.stride()) if _is_on_npu(each) else repr(each)
            for each in arguments
        ]
        if last is None or last[0] != key:
            # The warm-up lets operators fill their caches. On copies, since it may change its arguments.
            module(*(each.clone() if isinstance(each, torch.Tensor) else each for each in arguments))
            captured = NPUGraph()
            with graph(captured):
                last = key, captured, module(*arguments)
        last[1].replay()
        return last[2]

    return run


def graph_engine(
    module: torch.fx.GraphModule, example_inputs: object, **options: object
) -> Callable[..., Any]:
    raise lacking("the graph engine, which torchair uses in its mode max-autotune")


def _is_on_npu(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.device.type == "npu"
