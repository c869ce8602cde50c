"""Follows the interpreter's operations, and charges each as the compiler would translate it."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import triton.language as tl

from ..device import chip
from ..values import Handle, plain
from . import lowering
from .allocations import Allocations
from .blocks import Block, Work, Worker, axes_of, block_of, set_irregular
from .events import Recorder
from .lowering import Steps
from .transfers import Transfers

Observer = Callable[..., None]
"""Takes the result of an operation, and its operands."""
_Lowering = Callable[[tuple[int, ...], str, int], Steps]
"""Takes the input's shape and type, and the interpreter's operations for each element."""

_KEEP_STEPS = ("add", "sub", "addptr", "int_cast")
_MOVES = {
    **dict.fromkeys(("cat", "slice"), "Copy"),
    **dict.fromkeys(("join", "split"), "GatherMask"),
    **dict.fromkeys(("gather", "flip"), "Gather"),
}
_COMBINATIONS = {"sum": "Add", "argm": "Argmax", "max": "Max", "min": "Min"}


class Operations:
    def __init__(self, recorder: Recorder, allocations: Allocations) -> None:
        self._recorder, self._worker = recorder, Worker(recorder)
        self.transfers = transfers = Transfers(recorder, self._worker, allocations)
        self._is_950 = chip().npu_arch != "dav-2201"
        self._inner_operations: int | None = None
        """Counts in place of charging, while the interpreter takes apart one operation of the chip."""
        self._observers: dict[str, Observer] = {
            **{name: partial(self._elementwise, name) for name in lowering.ELEMENTWISE},
            **{name: partial(self._move, api) for name, api in _MOVES.items()},
            **dict.fromkeys(("bitcast", "int_to_ptr", "ptr_to_int", "same"), self._same),
            "splat": self._splat,
            "unsplat": self._element,
            "element": self._element,
            "expand_dims": self._reshape,
            "reshape": self._reshape,
            "broadcast": self._broadcast,
            "trans": self._transpose,
            "histogram": self._histogram,
            "dot": self._dot,
            "reduction, scan or sort": self._charge_as_one,
            "masked_load": transfers.load,
            "masked_store": transfers.store,
            "unpadded": lambda _: setattr(transfers, "pads", False),
            "atomic_rmw": lambda result, how, pointers, value, mask, *_: transfers.atomic(
                result, pointers, value, mask, any(each in str(how).upper() for each in ("ADD", "MAX", "MIN"))
            ),
            "atomic_cas": lambda result, pointers, _, value, *more: transfers.atomic(
                result, pointers, value, None, False
            ),
            "barrier": lambda *_: recorder.barrier(),
            "waiting": lambda _: recorder.refuse("its programs wait for each other in a loop"),
            "end": lambda _: recorder.end_program(),
        }

    def observer(self, name: str) -> Observer:
        see = self._observers.get(name) or (
            lambda *_: self._recorder.refuse(f"the model has no cost for tl.{name}")
        )

        def observe(*values: Any) -> None:
            if self._inner_operations is not None:
                self._inner_operations += 1
                return
            try:
                see(*values)
            except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
                # The kernel is not at fault, and keeps its verdict.
                self._recorder.refuse(f"the model cannot follow its {name}: {error!r}")

        return observe

    def reduce(self, apply: Callable[..., Any], reduction: Any, inputs: Any) -> Any:
        def steps(shape: tuple[int, ...], dtype: str, operations: int) -> Steps:
            name = reduction.combine_fn.fn.__name__
            if operations > 1:
                return (lowering.scalar_loop("a reduction", math.prod(shape), len(inputs) + operations // 8),)
            api = next((api for part, api in _COMBINATIONS.items() if part in name), "Mul")
            return lowering.reduction(shape, reduction.axis, dtype, api, self._is_950)

        return self._as_one(partial(apply, reduction, inputs), inputs, steps)

    def scan(self, apply: Callable[..., Any], scan: Any, inputs: Any) -> Any:
        def steps(shape: tuple[int, ...], dtype: str, operations: int) -> Steps:
            if operations > 1:
                return (lowering.scalar_loop("a scan", math.prod(shape), len(inputs) + operations // 8),)
            return lowering.scan(shape, scan.axis, dtype, self._is_950)

        return self._as_one(partial(apply, scan, inputs), inputs, steps)

    def call(self, call: Callable[..., Any], function: Any, *arguments: Any, **keywords: Any) -> Any:
        """Ascend has a sort of its own, in place of Triton's network of comparisons."""
        perform = partial(call, function, *arguments, **keywords)
        if function.fn.__name__ not in ("sort", "topk") or not function.fn.__module__.startswith("triton."):
            return perform()
        block = arguments[0] if arguments else keywords["x"]
        return self._as_one(
            perform, [block], lambda shape, dtype, _: lowering.sort(math.prod(shape), shape[-1], dtype)
        )

    def _as_one(self, perform: Callable[[], Any], inputs: Sequence[Any], steps: _Lowering) -> Any:
        if self._inner_operations is not None:
            return perform()
        self._inner_operations = 0
        try:
            results, operations = perform(), self._inner_operations
        finally:
            self._inner_operations = None
        self.observer("reduction, scan or sort")(results, inputs, steps, operations)
        return results

    def _charge_as_one(self, results: Any, inputs: Sequence[Any], steps: _Lowering, operations: int) -> None:
        tensors, data = [results] if isinstance(results, tl.tensor) else results, inputs[0].handle.data
        operands = _works(*(each.handle for each in inputs))
        chosen = steps(data.shape, inputs[0].dtype.name, math.ceil(operations / data.size))
        if not (operands and chosen):
            return
        spot, is_scalar = self._recorder.here(), not tensors[0].shape
        work = Work(spot, chosen, operands, tensors[0].handle.data.nbytes)
        self._worker.do(work, spot, holds_scalar=is_scalar)
        for each in () if is_scalar else tensors:
            set_irregular(each.handle, work)

    def _elementwise(self, name: str, result: Any, *given: Any) -> None:
        handles = [each for each in given if type(each) is Handle]
        recorder, size = self._recorder, result.data.size
        blocks = [block for each in handles if (block := each.block or (size > 1 and block_of(each)))]
        if not blocks and name not in lowering.NEED_THE_VECTOR_UNIT:
            recorder.program.scalar_work += lowering.scalar_instructions(name)
            return
        varying = [each for each in blocks if each.varies or size == 1]
        if blocks and not varying:
            recorder.program.scalar_work += lowering.scalar_instructions(name)
            self._splat(result)
            return
        types = tuple([each.dtype.scalar.name for each in (result, *handles)])
        if "fp64" in types:
            recorder.refuse("the chip has no arithmetic on float64")
        if name == "addptr" and len(varying) == 1:
            result.block = varying[0]
        elif recorder.uses_cubes and (product := _left_on_the_cube(name, varying)):
            set_irregular(result, Work.done(product, result.data.nbytes))
        else:
            spot = recorder.here()
            steps = lowering.elementwise(name, size, types, len(varying), self._is_950)
            work = Work(spot, steps, [each.work for each in varying], result.data.nbytes)
            if not blocks:
                self._worker.do(work, spot, holds_scalar=True)
                return
            result.block = Block(work, *_structure(name, types[0], varying))
            if "int" in types[0]:  # Pointers too.
                self._worker.put_off(result.block, spot)
            else:
                self._worker.do(work, spot)

    def _same(self, result: Any, source: Any, *_: object) -> None:
        result.block = block_of(source)

    def _splat(self, result: Any, *_: object) -> None:
        steps = (lowering.vector("Duplicate", result.data.size, result.data.itemsize, 0),)
        result.block = (
            Block(Work(None, steps, (), result.data.nbytes), 0, 0) if result.data.size > 1 else None
        )

    def _element(self, result: Any, source: Any) -> None:
        spot, result.block = self._recorder.here(), None
        self._worker.do(Work(spot, (lowering.scalar_loop("tl.get_element", 1),), _works(source)), spot)

    def _reshape(self, result: Any, source: Any, *_: object) -> None:
        if not (block := block_of(source)):
            return
        axes = _reshaped(source.data.shape, result.data.shape, block.varies, block.irregular)
        result.block = Block(block.work, *axes)

    def _broadcast(self, result: Any, source: Any, *_: object) -> None:
        if not (block := block_of(source)):
            self._splat(result)
            return
        work, data = block.work, source.data
        if data.shape[-1] < result.data.shape[-1]:
            # An instruction can read the same 32 bytes again and again, but not the same element.
            steps = (lowering.vector("Brcb", data.size * 8, 4),)
            work = Work(self._recorder.here(), steps, [work], result.data.nbytes)
        # A block of one element varies too, in that only the vector unit has it.
        result.block = Block(work, block.varies or int(data.size == 1), block.irregular)

    def _transpose(self, result: Any, source: Any, order: Sequence[Any] = ()) -> None:
        if not (block := block_of(source)):
            return
        last, data, work = source.data.ndim - 1, result.data, block.work
        order = [plain(axis) for axis in order] or range(last, -1, -1)
        steps = (lowering.vector("Transpose", data.size, data.itemsize),)
        work = _Transposed(self._recorder.here(), steps, [work], data.nbytes)
        pairs = [(1 << last - old, 1 << last - new) for new, old in enumerate(order)]
        result.block = Block(work, _moved(block.varies, pairs), _moved(block.irregular, pairs))

    def _move(self, api: str, results: Any, *operands: Any) -> None:
        for result in results if type(results) is tuple else [results]:
            # Of a slice that is put into a block, only the slice is copied.
            moved = operands[-1].data if api == "Copy" and len(operands) > 1 else result.data
            self._make(result, (lowering.vector(api, moved.size, moved.itemsize),), operands)

    def _histogram(self, result: Any, values: Any, *more: Any) -> None:
        self._make(result, (lowering.scalar_loop("tl.histogram", values.data.size, 2),), (values, *more))

    def _make(self, result: Any, steps: Steps, operands: Sequence[Any]) -> None:
        spot = self._recorder.here()
        work = Work(spot, steps, _works(*operands), result.data.nbytes)
        self._worker.do(work, spot)
        set_irregular(result, work)

    def _dot(self, result: Any, a: Any, b: Any, total: Any, *_: object) -> None:
        recorder, spot = self._recorder, self._recorder.here()
        recorder.uses_cubes = True
        # The way into the cube can transpose a block.
        works = [
            each.operands[0] if type(each) is _Transposed and each.operands else each for each in _works(a, b)
        ]
        needs = [self._worker.for_the_cube(each, spot) for each in works]
        *batches, rows, depth = a.data.shape
        for step in lowering.product(math.prod(batches), rows, depth, b.data.shape[-1], a.data.itemsize):
            issued = recorder.issue(spot, step.api, step.pipe, step.footprints, needs, step.amount)
        work, start = Work.done(issued, result.data.nbytes), block_of(total)
        if start and start.varies and not start.work.is_on_the_cube:
            steps = (lowering.vector("Add", result.data.size, result.data.itemsize, 2),)
            work = Work(spot, steps, [work, start.work], work.size)
            self._worker.do(work, spot)
        set_irregular(result, work)


class _Transposed(Work):
    __slots__ = ()


def _works(*operands: Any) -> list[Work]:
    return [block.work for each in operands if type(each) is Handle and (block := block_of(each))]


def _left_on_the_cube(name: str, blocks: Sequence[Block]) -> Any:
    """The last of some products, if the cube adds them up itself, or casts one on its way out."""
    if name in ("fadd", "add", "fp_trunc") and blocks and all(each.work.is_on_the_cube for each in blocks):
        return max((each.work.issued for each in blocks if each.work.issued), key=lambda each: each.number)
    return None


def _structure(name: str, dtype: str, blocks: Sequence[Block]) -> tuple[int, int]:
    """The axes along which the result varies, and those along which it is irregular."""
    varies = irregular = 0
    for block in blocks:
        varies, irregular = varies | block.varies, irregular | block.irregular
    is_alone = len(blocks) == 1
    is_regular = (
        name in _KEEP_STEPS
        or (name in ("mul", "shl") and is_alone)
        or (name == "and" and dtype == "int1")
        or (name in lowering.ORDERINGS and is_alone and varies.bit_count() == 1)
    )
    return varies, irregular if is_regular else varies


def _bits(axes: int) -> list[int]:
    return [1 << bit for bit in range(axes.bit_length()) if axes >> bit & 1]


@cache
def _reshaped(old: tuple[int, ...], new: tuple[int, ...], varies: int, irregular: int) -> tuple[int, int]:
    axes = axes_of(new)
    if [size for size in old if size > 1] == [size for size in new if size > 1]:
        pairs = list(zip(_bits(axes_of(old)), _bits(axes), strict=True))
        return _moved(varies, pairs), _moved(irregular, pairs)
    is_regular = not varies or (axes_of(old).bit_count() == 1 and not irregular)
    return axes if varies else 0, 0 if is_regular else axes


def _moved(axes: int, pairs: Sequence[tuple[int, int]]) -> int:
    return sum(new for old, new in pairs if axes & old)
