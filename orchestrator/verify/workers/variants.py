"""Other values for a case's inputs, in the same shapes, so that no earlier result fits them."""

from typing import Any

import torch

from orchestrator.verify.protocol import VerifyJob
from orchestrator.verify.workers import tensors

_GOLDEN_RATIO = 0.6180339887


def load_inputs(job: VerifyJob, case: int, variant: int) -> list[Any]:
    """Variants 0 and 1 come from the task. Later ones are those two in turn, each time scaled differently."""
    inputs = tensors.load_arguments(job.data_file(f"inputs-{variant % 2}", case))
    return inputs if variant < 2 else _scaled(inputs, variant)


def second_values(first: list[Any], drawn_again: list[Any] | None) -> list[Any]:
    """Only the task knows which values are valid, so its own second draw is preferred."""
    if drawn_again is not None and _layouts(first) == _layouts(drawn_again):
        pairs = zip(tensors.tensors_in(first), tensors.tensors_in(drawn_again), strict=True)
        if not all(tensors.have_same_bits(*pair) for pair in pairs):
            return drawn_again
    return _scaled(first, 1)


def _layouts(inputs: list[Any]) -> list[object]:
    def layout(tensor: torch.Tensor) -> object:
        strides = (tensor.stride(), tensor.storage_offset()) if tensor.layout == torch.strided else None
        return tensor.shape, tensor.dtype, tensors.memory_of(tensor).shape, strides

    return [len(inputs), *map(layout, tensors.tensors_in(inputs))]


def _scaled(inputs: list[Any], variant: int) -> list[Any]:
    """Shrinking keeps signs, order and ranges that hold 0. Whole numbers may be masks or counts, and stay."""
    factor = 1 - (variant * _GOLDEN_RATIO % 1) / 4

    def scale(memory: torch.Tensor) -> torch.Tensor:
        if not memory.is_floating_point() or memory.layout != torch.strided:
            return memory
        wide = memory if memory.element_size() >= 4 else memory.float()
        return memory if torch.equal(wide, wide.round()) else (wide * factor).to(memory.dtype)

    scaled: list[Any] = tensors.map_tensors(inputs, lambda tensor: tensors.keeping_layout(tensor, scale))
    return scaled
