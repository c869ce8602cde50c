"""What triton-ascend adds to Triton, under its names of 3.2.0 and of 3.2.1."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy
import triton.language as tl

from . import undefined
from .libdevice import LIBDEVICE
from .reporting import NotEmulatedError
from .values import Array, Handle, handle_of, note, numbers_in, plain, tensor_of

_LACKING = ("sync_block_all", "sync_block_set", "sync_block_wait", "index_select")


def install() -> None:
    extension = {
        "extract_slice": _extract_slice,
        "insert_slice": _insert_slice,
        "get_element": _get_element,
        "compile_hint": _hint,
        "multibuffer": _hint,
        "parallel": lambda *bounds, **_: range(*bounds),
        "flip": _flip,
    }
    vars(tl).update(
        extension, tanh=LIBDEVICE["tanh"], max=_propagating_nan(tl.max), min=_propagating_nan(tl.min)
    )
    for name in ("extract_slice", "insert_slice", "get_element"):
        setattr(tl.tensor, name, extension[name])
    added = {name: each for name, each in LIBDEVICE.items() if name not in vars(tl) or name == "tanh"}
    vars(tl.math).update(added, flip=_flip, div_rz=_lacking("tl.math.div_rz"))
    for name in ("tanh", "atan2", "rint", "finitef", "isfinited"):
        setattr(tl.tensor, name, added[name])
    for name in _LACKING:
        setattr(tl, name, _lacking(f"tl.{name}"))
    # They may be imported, so that only a kernel which calls one loses its verdict.
    lacking = {
        name: _lacking(f"triton.language.extra.cann.extension.{name}") for name in (*_LACKING, "sub_vec_id")
    }
    for vendor in ("ascend", "cann"):
        _add_module(f"triton.language.extra.{vendor}", {})
        _add_module(f"triton.language.extra.{vendor}.libdevice", {**LIBDEVICE, "flip": _flip})
    _add_module("triton.language.extra.cann.extension", {**extension, **lacking, "sort": tl.sort})
    with contextlib.suppress(ImportError):
        from triton.language.extra import libdevice

        vars(libdevice).update(LIBDEVICE)
    _add_module("triton.runtime.libentry", {"libentry": lambda: lambda kernel: kernel})


def _add_module(name: str, members: Mapping[str, object]) -> None:
    def missing(member: str) -> object:
        raise AttributeError(member) if member.startswith("_") else NotEmulatedError(f"{name}.{member}")

    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members, __getattr__=missing, __path__=[])
    parent, _, child = name.rpartition(".")
    setattr(sys.modules[parent], child, module)


def _lacking(name: str) -> Callable[..., None]:
    def refuse(*arguments: object, **keywords: object) -> None:
        raise NotEmulatedError(name)

    return refuse


def _hint(*arguments: object, **keywords: object) -> None:
    """It steers the compiler, and changes no value."""


def _slices(
    whole: Any, offsets: Sequence[Any], sizes: Sequence[Any], strides: Sequence[Any]
) -> Iterator[slice]:
    for length, *given in zip(whole.handle.data.shape, offsets, sizes, strides, strict=True):
        offset, size, stride = map(plain, given)
        if offset < 0 or offset + (size - 1) * stride >= length:
            raise IndexError(
                f"A slice of {size} from {offset}, in steps of {stride}, leaves an axis of {length}"
            )
        yield slice(offset, offset + (size - 1) * stride + 1, stride)


def _extract_slice(ful: Any, offsets: Sequence[Any], sizes: Sequence[Any], strides: Sequence[Any]) -> Any:
    part = tuple(_slices(ful, offsets, sizes, strides))
    return _rearranged("slice", lambda whole: whole[part].copy(), ful)


def _insert_slice(
    ful: Any, sub: Any, offsets: Sequence[Any], sizes: Sequence[Any], strides: Sequence[Any]
) -> Any:
    if sub.dtype != ful.dtype:
        raise TypeError(f"insert_slice cannot put {sub.dtype} into {ful.dtype}")

    def inserted(whole: Array, part: Array) -> Array:
        whole = whole.copy()
        whole[tuple(_slices(ful, offsets, sizes, strides))] = part
        return whole

    return _rearranged("slice", inserted, ful, sub)


def _get_element(src: Any, indice: Sequence[Any]) -> Any:
    ones = [1] * len(indice)
    part = tuple(_slices(src, indice, ones, ones))
    return tensor_of(_rearranged("element", lambda whole: whole[part].flatten(), src).handle, ())


def _flip(ptr: Any, dim: Any = -1) -> Any:
    return _rearranged("flip", lambda lanes: numpy.flip(lanes, plain(dim)).copy(), ptr)


def _rearranged(operation: str, rearrange: Callable[..., Array], *blocks: Any) -> Any:
    handles = [block.handle for block in blocks]
    result = Handle(rearrange(*(each.data for each in handles)), blocks[0].dtype)
    result.index = handles[0].index
    undefined.move(result, rearrange, *handles)
    note(operation, result, *handles)
    return tensor_of(result, result.data.shape)


def _propagating_nan(reduce: Callable[..., Any]) -> Callable[..., Any]:
    def reducing(
        input: Any, axis: Any = None, *more: Any, propagate_nan: Any = False, **keywords: Any
    ) -> Any:
        result = reduce(input, axis, *more, **keywords)
        if plain(propagate_nan) not in (True, tl.PropagateNan.ALL) or not isinstance(result, tl.tensor):
            return result
        has_nan = numpy.isnan(numbers_in(input.handle)).any(plain(axis)).reshape(result.handle.data.shape)
        handle = handle_of(numpy.where(has_nan, numpy.nan, numbers_in(result.handle)), result.dtype)
        undefined.mix(handle, result.handle)
        note("same", handle, result.handle)
        return tensor_of(handle, result.shape)

    return reducing
