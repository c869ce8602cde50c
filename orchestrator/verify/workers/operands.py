"""Describes a call of one of torch's operators by what it moves and computes."""

import math
import weakref
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import torch

from orchestrator.model.operator_calls import Operand, OperatorCall, Product
from orchestrator.task.operators import plain_name
from orchestrator.verify.workers.tensors import dtype_name

_SHAPE_ONLY = frozenset(
    """copy fill zero zeros_like ones_like full_like new_zeros new_ones new_full rand_like randn_like
    randint_like uniform normal random exponential""".split()  # noqa: SIM905
)
"""These do not read `self`."""
_COPIES = ("copy", "to_copy", "clone")
_SIMPLE_POWERS = {2: "square", 3: "square", 0.5: "sqrt", -0.5: "rsqrt", -1: "reciprocal"}
_GATHERS = {
    **dict.fromkeys(("embedding", "embedding_bag", "embedding_bag_forward_only"), "weight"),
    **dict.fromkeys(("index", "unsafe_index", "index_select", "gather", "take"), "self"),
    **dict.fromkeys(("nll_loss_forward", "nll_loss2d_forward"), "self"),
}
_SCATTERS = frozenset(
    """index_put index_put_impl index_add index_copy index_fill index_reduce put scatter scatter_add
    scatter_reduce""".split()  # noqa: SIM905
)
_FACTORS = {
    **dict.fromkeys(("mm", "bmm", "int_mm", "scaled_mm"), ("self", "mat2")),
    **dict.fromkeys(("addmm", "addmm_activation"), ("mat1", "mat2")),
    **dict.fromkeys(("baddbmm", "addbmm"), ("batch1", "batch2")),
    "mv": ("self", "vec"),
    "addmv": ("mat", "vec"),
}

Tensors = Sequence[torch.Tensor]


class Buffers:
    """Numbers the storages of a call, without keeping any alive."""

    def __init__(self) -> None:
        self._numbers: dict[int, tuple[int, object]] = {}
        self._freed: dict[int, list[int]] = defaultdict(list)
        self._count = 0
        self._orders: dict[int, list[int]] = {}

    def new_number(self) -> int:
        self._count += 1
        return self._count

    def number_of(self, tensor: torch.Tensor, is_new: bool) -> int:
        storage = tensor.untyped_storage()
        key, size = storage._cdata, storage.nbytes()
        if key not in self._numbers:
            number = self._freed[size].pop() if is_new and self._freed[size] else self.new_number()
            watch = weakref.ref(storage, lambda _: self._freed[size].append(self._numbers.pop(key)[0]))
            self._numbers[key] = number, watch
            self._orders[number] = _order_of(tensor) if is_new and not tensor.is_contiguous() else []
        return self._numbers[key][0]

    def is_permuted(self, tensor: torch.Tensor) -> bool:
        """On a card, where a result is contiguous even if it takes after a transposed operand here."""
        if tensor.is_contiguous():
            return False
        order = _order_of(tensor)
        return order not in (sorted(order, reverse=True), self._orders[self.number_of(tensor, False)])


def describe(
    name: str,
    arguments: Mapping[str, Any],
    given: Tensors,
    changed: Tensors,
    made: Tensors,
    buffers: Buffers,
) -> OperatorCall | None:
    """`given` are the arguments on the device, `changed` those that it writes, and `made` its new results."""
    plain = plain_name(name)
    if plain == "pow" and isinstance(exponent := arguments["exponent"], int | float):
        plain = _SIMPLE_POWERS.get(exponent, plain)
    outs = [] if name.endswith("_") else changed
    read = _without(given, [arguments.get("self")] if plain in _SHAPE_ONLY else outs)
    written = [*changed, *made]
    reads = [_operand(tensor, plain, buffers) for tensor in read]
    writes = [_operand(each, plain, buffers, index >= len(changed)) for index, each in enumerate(written)]
    everything = [*read, *written]
    main = max(everything, key=lambda tensor: (tensor.numel(), tensor.element_size()))
    call = OperatorCall(name=name, plain_name=plain, elements=main.numel())

    if (source := arguments.get(_GATHERS.get(plain, ""))) is not None:
        main = source
        call.elements = _gathered_elements(plain, arguments, written[0])
        reads = [
            _picked(each, source, call.elements, _row_length(plain, arguments)) if tensor is source else each
            for tensor, each in zip(read, reads, strict=True)
        ]
    elif plain in _SCATTERS and changed:
        main, row = changed[0], _row_length(plain, arguments)
        call.elements = _scattered_elements(plain, arguments)
        writes = [_picked(writes[0], main, call.elements, row)]
        reads = [each for tensor, each in zip(read, reads, strict=True) if tensor is not main]
        accumulates = (
            plain.endswith(("add", "reduce")) or arguments.get("accumulate") or "reduce" in arguments
        )
        reads += writes if accumulates else []
    elif products := _products(plain, arguments, written):
        main = arguments[_FACTORS[plain][0]] if plain in _FACTORS else read[0]
        call.products = products
        scores = products[0].count * products[0].m * products[0].n
        call.elements = scores if "attention" in plain else 0
    elif plain in ("cdist_forward", "euclidean_dist"):
        call.elements = written[0].numel() * arguments["x1"].shape[-1]
    elif plain in _COPIES and read:
        call.transposes = any(map(buffers.is_permuted, everything))
        is_reordered = _order_of(read[0]) != _order_of(written[0]) and reads[0].run_bytes == writes[0].bytes
        if plain == "clone" and is_reordered and not call.transposes:
            return None  # `.contiguous()` of what is so already on a card.

    call.reads, call.writes = list(dict.fromkeys(reads)), writes
    call.dtype, call.element_bytes = dtype_name(main), main.element_size()
    call.casts = len({each.dtype for each in everything if each.numel() == call.elements} - {torch.bool}) > 1
    return call


def describe_bytes(name: str, size: int, buffers: Buffers, reads: bool) -> OperatorCall:
    """A plain copy or fill, of which only the size is known."""
    source, target = (
        Operand(buffer=buffer, buffer_bytes=size, offset=0, span_bytes=size, bytes=size, run_bytes=size)
        for buffer in (buffers.new_number(), buffers.new_number())
    )
    return OperatorCall(name=name, plain_name=name, reads=[source] if reads else [], writes=[target])


def _axes(tensor: torch.Tensor) -> list[tuple[int, int, int]]:
    """The stride, size and number of those along which it has different elements, innermost first."""
    axes = zip(tensor.stride(), tensor.shape, range(tensor.dim()), strict=True)
    return sorted(axis for axis in axes if axis[0] and axis[1] > 1)


def _order_of(tensor: torch.Tensor) -> list[int]:
    return [number for _, _, number in _axes(tensor)]


def _without(given: Tensors, unwanted: Sequence[object]) -> list[torch.Tensor]:
    """One that is given twice stays once, as in `add(x, y, out=x)`."""
    kept = list(given)
    for each in unwanted:
        places = [index for index, tensor in enumerate(kept) if tensor is each]
        if places:
            del kept[places[-1]]
    return kept


def _operand(tensor: torch.Tensor, plain: str, buffers: Buffers, is_new: bool = False) -> Operand:
    axes = [(1, tensor.numel(), 0)] if tensor.is_contiguous() else _axes(tensor)
    width, run = tensor.element_size(), 1
    for stride, size, _ in axes:
        run *= size if stride == run else 1
    buffer, elements = buffers.number_of(tensor, is_new), math.prod(size for _, size, _ in axes)
    # The vendor's operators want contiguous tensors, though the cube takes a transposed one as it is.
    is_unfit = run < elements or (plain not in _FACTORS and buffers.is_permuted(tensor))
    return Operand(
        buffer=buffer,
        buffer_bytes=tensor.untyped_storage().nbytes(),
        offset=int(tensor.storage_offset()) * width,
        span_bytes=(1 + sum(stride * (size - 1) for stride, size, _ in axes)) * width,
        bytes=elements * width,
        run_bytes=run * width,
        is_converted=is_unfit and plain not in _COPIES,
    )


def _picked(whole: Operand, tensor: torch.Tensor, elements: int, row_length: int) -> Operand:
    width = tensor.element_size()
    run_bytes = min(whole.run_bytes, row_length * width)
    return msgspec.structs.replace(whole, bytes=elements * width, run_bytes=run_bytes, is_indexed=True)


def _gathered_elements(plain: str, arguments: Mapping[str, Any], result: torch.Tensor) -> int:
    if plain.startswith("embedding"):
        return int(arguments["indices"].numel() * arguments["weight"].shape[-1])
    return int(arguments.get("target", result).numel())


def _row_length(plain: str, arguments: Mapping[str, Any]) -> int:
    """How many neighbouring elements one index stands for."""
    if plain.startswith("embedding"):
        return int(arguments["weight"].shape[-1])
    shape = arguments["self"].shape
    if "indices" in arguments:
        return max(math.prod(shape[sum(map(_axes_taken, arguments["indices"])) :]), 1)
    if not shape or "dim" not in arguments:
        return 1
    after = arguments["dim"] % len(shape) + 1
    if plain.startswith("index"):
        return max(math.prod(shape[after:]), 1)
    # An index that is expanded along the last axis picks whole rows.
    index = arguments["index"]
    return int(index.shape[-1]) if after < len(shape) and index.stride(-1) == 0 else 1


def _axes_taken(index: torch.Tensor | None) -> int:
    return index.dim() if index is not None and index.dtype in (torch.bool, torch.uint8) else 1


def _scattered_elements(plain: str, arguments: Mapping[str, Any]) -> int:
    target: torch.Tensor = arguments["self"]
    if "indices" not in arguments:
        is_by_rows = plain.startswith("index") and target.dim() > 0
        each = target.numel() // target.shape[arguments["dim"]] if is_by_rows else 1
        return int(arguments["index"].numel() * each)
    indices = arguments["indices"]
    if any(index is not None and index.dtype in (torch.bool, torch.uint8) for index in indices):
        return target.numel()
    whole = [size for axis, size in enumerate(target.shape) if axis >= len(indices) or indices[axis] is None]
    picked = torch.broadcast_tensors(*(index for index in indices if index is not None))[0]
    return int(math.prod(whole) * picked.numel())


def _products(plain: str, arguments: Mapping[str, Any], written: Tensors) -> list[Product]:
    if plain in _FACTORS:
        left, right = (arguments[name] for name in _FACTORS[plain])
        *batch, m, k = left.shape
        return [Product(math.prod(batch), m, right.shape[-1] if right.dim() > 1 else 1, k)]
    if plain.startswith("convolution"):
        weight, groups = arguments["weight"], arguments["groups"]
        # A transposed one does for each position of its input what a plain one does for each of its output.
        positions = (
            arguments["input"] if arguments["transposed"] else arguments.get("grad_output", written[0])
        )
        filters = weight.shape[0]
        each = Product(groups, positions.numel() // filters, filters // groups, weight.numel() // filters)
        return [each] * sum(arguments.get("output_mask", [True])[:2])
    if plain.startswith("scaled_dot_product"):
        query, key, value = (arguments[name] for name in ("query", "key", "value"))
        heads, queries, keys = math.prod(written[0].shape[:-2]), query.shape[-2], key.shape[-2]
        if arguments.get("is_causal"):
            keys = min(keys, queries)
            keys -= keys * (keys - 1) // (2 * queries)  # What a query sees on average.
        scores, mix = (
            Product(heads, queries, keys, key.shape[-1]),
            Product(heads, queries, value.shape[-1], keys),
        )
        # The gradients take the scores again, and two products for each of the two.
        return [scores] * 3 + [mix] * 2 if plain.endswith("backward") else [scores, mix]
    return []
