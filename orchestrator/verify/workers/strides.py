"""A case's own values, laid out as views of other tensors are."""

from collections.abc import Iterator
from typing import Any

import torch

from orchestrator.verify.workers import tensors

_MOST_SLICED = 3


def strided_forms(inputs: list[Any]) -> Iterator[tuple[list[Any], str]]:
    """Slices come one at a time, since an operator may refuse one input's strides and overlook another's."""
    chosen = _activations(inputs)
    for tensor in chosen[:_MOST_SLICED]:
        yield tensors.map_chosen(inputs, [tensor], _sliced), "a slice of a wider tensor"
    if turnable := [tensor for tensor in chosen if tensor.dim() > 1 and min(tensor.shape[-2:]) > 1]:
        yield (
            tensors.map_chosen(inputs, turnable, lambda tensor: tensor.mT.contiguous().mT),
            "transposed in memory",
        )


def _activations(inputs: list[Any]) -> list[torch.Tensor]:
    """The largest first. Indices, and vectors of weights beside a matrix, are seldom views."""
    dense = [
        tensor
        for tensor in tensors.tensors_in(inputs)
        if tensor.layout == torch.strided and tensor.is_contiguous() and tensor.numel() > 1
    ]
    values = [tensor for tensor in dense if tensor.dtype not in (torch.int32, torch.int64)] or dense
    matrices = [tensor for tensor in values if tensor.dim() > 1]
    return sorted(matrices or values, key=lambda tensor: -tensor.numel())


def _sliced(tensor: torch.Tensor) -> torch.Tensor:
    """The gaps hold the tensor's own values in another order, so that reading them is wrong but harmless."""
    gaps = tensor.flatten().roll(1).view(tensor.shape)
    if tensor.numel() == tensor.shape[-1]:
        return torch.stack([gaps, tensor], -1)[..., 1]
    return torch.cat([gaps, tensor], -1)[..., tensor.shape[-1] :]
