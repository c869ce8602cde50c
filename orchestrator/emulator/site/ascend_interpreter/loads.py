"""Loads and stores as Ascend has them: with block pointers, which newer Tritons lack, and unpadded lanes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy
import triton.language as tl

from . import undefined
from .reporting import describe, here, report
from .values import Array, Handle, as_tensor, note, plain, tensor_of

_UNPADDED_INTEGER = 0x5B


@dataclass(frozen=True)
class BlockPointer:
    base: Any
    shape: Sequence[int]
    strides: Sequence[int]
    offsets: Sequence[int]
    block_shape: Sequence[int]

    @property
    def dtype(self) -> Any:
        return self.base.dtype

    type = dtype

    def advance(self, offsets: Any) -> "BlockPointer":
        return replace(self, offsets=[a + b for a, b in zip(self.offsets, _numbers(offsets), strict=True)])

    def lowered(self, boundary_check: Any) -> tuple[Any, Any]:
        """As plain pointers and a mask, so that an axis without a check is caught like any access."""
        indexes = [
            index + offset
            for index, offset in zip(numpy.indices(self.block_shape, numpy.int64), self.offsets, strict=True)
        ]
        distances = sum(index * stride for index, stride in zip(indexes, self.strides, strict=True))
        inside = numpy.ones(self.block_shape, bool)
        for axis in _numbers(boundary_check):
            inside &= (indexes[axis] >= 0) & (indexes[axis] < self.shape[axis])
        return (
            self.base + tensor_of(Handle(distances, tl.int64), self.block_shape),
            tensor_of(Handle(inside, tl.int1), self.block_shape),
        )

    def load(self, **keywords: Any) -> Any:
        return tl.load(self, **keywords)

    def store(self, value: Any, **keywords: Any) -> Any:
        return tl.store(self, value, **keywords)


def install() -> None:
    plain_load, plain_store = tl.load, tl.store

    def load(
        pointer: Any,
        mask: Any = None,
        other: Any = None,
        boundary_check: Any = (),
        padding_option: Any = "",
        cache_modifier: Any = "",
        eviction_policy: Any = "",
        volatile: Any = False,
        care_padding: Any = True,
        **more_hints: object,
    ) -> Any:
        mask, other = (None if _is_none(each) else each for each in (mask, other))
        remedy = "other=" if mask is not None and other is None else None
        if isinstance(pointer, BlockPointer):
            pointer, mask = pointer.lowered(boundary_check)
            other = numpy.nan if plain(padding_option) == "nan" else 0
            remedy = None if plain(padding_option) else 'padding_option="zero"'
        elif remedy and not plain(care_padding):
            # The chip leaves whatever its buffer held.
            other = numpy.nan if pointer.dtype.element_ty.is_floating() else _UNPADDED_INTEGER
            note("unpadded")
        result = plain_load(pointer, mask, other, volatile=plain(volatile) or plain(cache_modifier) == ".cv")
        if remedy:
            _mark_unpadded(result.handle, as_tensor(mask).handle.data, remedy)
        return result

    def store(
        pointer: Any, value: Any, mask: Any = None, boundary_check: Any = (), *hints: object, **more: object
    ) -> Any:
        if isinstance(pointer, BlockPointer):
            pointer, mask = pointer.lowered(boundary_check)
        return plain_store(pointer, as_tensor(value) if isinstance(value, tl.constexpr) else value, mask)

    vars(tl).update(
        load=load,
        store=store,
        make_block_ptr=_make_block_ptr,
        advance=lambda base, offsets: base.advance(offsets),
    )


def _is_none(value: Any) -> bool:
    return (value.value if isinstance(value, tl.constexpr) else value) is None


def _mark_unpadded(loaded: Any, mask: Array, remedy: str) -> None:
    if mask.all():
        return
    place = here()

    def complain(purpose: str) -> None:
        report(
            kind="undefined_lanes",
            severity="warning",
            message="the lanes that this tl.load masks off are undefined, "
            f"and they reach {purpose} at {describe(here())}.",
            hint=f"Give the load {remedy}, or replace those lanes with tl.where. "
            "Older releases of triton-ascend fill them with zeros, and later ones do not.",
            place=place,
        )

    undefined.mark(loaded, mask == 0, place, complain)


def _make_block_ptr(
    base: Any, shape: Any, strides: Any, offsets: Any, block_shape: Any, order: Any
) -> BlockPointer:
    return BlockPointer(base, *map(_numbers, (shape, strides, offsets, block_shape)))


def _numbers(values: Any) -> list[int]:
    values = plain(values)
    values = [values] if isinstance(values, int) else list(values)
    for value in values:
        if isinstance(value, tl.tensor):
            undefined.use(value.handle, "a block pointer")
    return [int(plain(value)) for value in values]
