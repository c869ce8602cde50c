"""What sets a case apart from others, in words that complete "the cases ..."."""

from collections.abc import Iterator
from typing import Any

import torch

from orchestrator.verify.protocol import STRIDES_ADVICE, Trait
from orchestrator.verify.workers import tensors

_BLOCK_BYTES = 32


def traits_of(inputs: list[Any]) -> list[Trait]:
    """The likeliest causes come first."""
    given = [tensor for tensor in tensors.tensors_in(inputs) if tensor.layout == torch.strided]
    if not given:
        return list(_of_settings(inputs))
    return [*_of_layouts(given), *_of_values(given), *_of_settings(inputs), *_of_shapes(given)]


def sizes_of(inputs: list[Any]) -> dict[str, int]:
    largest = max(tensors.tensors_in(inputs), key=torch.numel, default=None)
    if largest is None or largest.dim() == 0:
        return {}
    row = largest.shape[-1]
    return {"elements": largest.numel(), "elements in a row": row, "rows": largest.numel() // (row or 1)}


def _of_layouts(given: list[torch.Tensor]) -> Iterator[Trait]:
    if not all(tensor.is_contiguous() for tensor in given):
        yield Trait("with a strided input", STRIDES_ADVICE)
    if any(tensor.storage_offset() for tensor in given):
        yield Trait("with an input that starts inside its storage", "Use data_ptr(), which adds the offset.")
    if not all(tensor.numel() for tensor in given):
        yield Trait("with an empty input", "Give the result for no elements without launching.")


def _of_values(given: list[torch.Tensor]) -> Iterator[Trait]:
    for name in dict.fromkeys(map(tensors.dtype_name, given)):
        yield Trait(
            f"in {name}", "Check that type's branch: its casts, its element size and where it rounds."
        )
    wide = (tensor for tensor in given if tensor.is_floating_point() and tensor.element_size() > 1)
    if not all(bound.isfinite() for tensor in wide if tensor.numel() for bound in tensor.aminmax()):
        yield Trait("with infinities or NaNs", "Check what `inf - inf` and `0 * inf` do to the result.")


def _of_settings(inputs: list[Any]) -> Iterator[Trait]:
    for position, value in enumerate(inputs):
        if not tensors.tensors_in(value):
            words = f"whose argument {position} is {tensors.describe(value)}"
            yield Trait(words, "Check that this argument reaches the kernel in every call, and its branch.")


def _of_shapes(given: list[torch.Tensor]) -> Iterator[Trait]:
    largest = max(given, key=torch.numel)
    shapes = {tensor.shape for tensor in given if tensor.dim() == largest.dim()}
    if any(
        1 in pair and max(pair) > 1 for shape in shapes for pair in zip(shape, largest.shape, strict=True)
    ):
        yield Trait("with an input that is broadcast", "An axis of length 1 needs a stride of 0.")
    if largest.dim() and largest.shape[-1] * largest.element_size() % _BLOCK_BYTES:
        advice = "Check the tail of each row: its copy, its mask, and what its padding adds to a reduction."
        yield Trait(f"whose last axis is no multiple of {_BLOCK_BYTES} bytes", advice)
    if largest.dim() and largest.shape[-1].bit_count() > 1:
        yield Trait(
            "whose last axis is no power of two", "Check the last tile of each row, which is partial."
        )
    yield Trait(f"of rank {largest.dim()}", "Check how the axes are flattened for the kernel.")
