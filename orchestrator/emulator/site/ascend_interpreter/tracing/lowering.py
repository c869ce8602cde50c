"""The instructions that an operation on a block becomes. Their names are those of instructions.csv."""

import math
from functools import cache
from typing import NamedTuple

from orchestrator.emulator.trace import Footprint, Pipe, Space

REPEAT_BYTES = 256
_FRACTAL_BYTES = 512
_DTYPE_OF_WIDTH = {1: 1, 2: 9, 4: 11, 8: 7}  # The replay wants only their sizes, and which is float32.
_BUFFER_DISTANCE = 512  # Operands then meet in the banks, as they usually do.


def _table(rows: dict[str, str]) -> dict[str, tuple[str, ...]]:
    return {name: tuple(apis.split()) for names, apis in rows.items() for name in names.split()}


ORDERINGS = tuple(f"icmp{sign}{relation}" for sign in "SU" for relation in ("LT", "LE", "GT", "GE"))
CASTS = ("si_to_fp", "ui_to_fp", "fp_to_si", "fp_to_ui", "fp_ext", "fp_trunc", "int_cast", "fp_to_fp")
_FLOAT_COMPARISONS = (f"fcmp{nan}{each}" for nan in "OU" for each in ("LT", "LE", "GT", "GE", "EQ", "NE"))
_AS_IN_THE_LIBRARY = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf lgamma"
_BASIC = _table(
    {
        "fadd add addptr": "Add",
        "fsub sub": "Sub",
        "fmul mul fneg": "Mul",
        "fdiv precise_divf approx_divf": "Div",
        "sdiv udiv": "Cast Cast Div Cast",
        "srem urem": "Div Mul Sub",
        "frem fmod": "Fmod",
        "minsi minui minimumf minnumf": "Min",
        "maxsi maxui maximumf maxnumf": "Max",
        "clampf": "Max Min",
        "fabs iabs abs": "Abs",
        "and": "And",
        "or": "Or",
        "xor": "Xor",
        "shl": "ShiftLeft",
        "lshr ashr": "ShiftRight",
        "umulhi": "Mul",
        "fma": "Mul Add",
        "select": "Select",
        " ".join((*ORDERINGS, *_FLOAT_COMPARISONS, "icmpEQ", "icmpNE")): "Compare",
        " ".join(CASTS): "Cast",
    }
)
_MATHEMATICS = _table(
    {
        "exp": "Exp",
        "exp2": "Muls Exp",
        "expm1": "Exp Adds",
        "log": "Ln",
        "log2 log10": "Ln Muls",
        "log1p": "Adds Ln",
        "ilogb": "Abs Ln Muls Cast",
        "sqrt precise_sqrt": "Sqrt",
        "rsqrt": "Sqrt Div",
        "reciprocal": "Div",
        "relu": "Relu",
        "floor ceil trunc rint nearbyint round": "Cast",
        "isinf isnan finitef isfinited signbit": "Ands Adds Mins Maxs Compare",
        "copysign": "Ands Ands Or",
        "hypot": "Mul Mul Add Sqrt",
        "ldexp": "Muls Exp Mul",
        "pow": "Power",
        "atan2": "Div Atan Compare Select",
        "gamma": "Lgamma Exp",
        # These are taken to cost what AscendC's library does.
        **{name: name.title() for name in _AS_IN_THE_LIBRARY.split()},
    }
)
ELEMENTWISE = _BASIC | _MATHEMATICS
NEED_THE_VECTOR_UNIT = frozenset((*_MATHEMATICS, "fdiv", "precise_divf", "approx_divf"))
"""Even for a scalar."""
_DIVISIONS = ("sdiv", "udiv", "srem", "urem")
_FOR_AN_INDEX = ("Compare", "Select", "ReduceMax", "ReduceMax")
_LOOP_NAMES = dict(zip(_DIVISIONS, ("Div", "Div", "Mod", "Mod"), strict=True))
_SCALAR_DIVISION = 30  # Assumed, in scalar instructions.


class Step(NamedTuple):
    api: str
    pipe: Pipe
    amount: int
    footprints: list[Footprint]


Steps = tuple[Step, ...]


def scalar_instructions(name: str) -> int:
    return _SCALAR_DIVISION if name in _DIVISIONS else 1


def in_ub(elements: int, width: int, writes: bool = False, buffer: int = 0) -> Footprint:
    offset = buffer * _BUFFER_DISTANCE
    return Footprint(Space.UB, int(writes), _DTYPE_OF_WIDTH[width], 0, offset, elements * width, 1, 0)


@cache
def vector(api: str, elements: int, width: int, sources: int = 1) -> Step:
    footprints = [in_ub(elements, width, buffer == sources, buffer) for buffer in range(sources + 1)]
    return Step(api, Pipe.V, math.ceil(elements * width / REPEAT_BYTES), footprints)


@cache
def scalar_loop(what: str, turns: int, sources: int = 1) -> Step:
    """Each turn reads its operands from UB, and writes the result there."""
    footprints = [
        Footprint(Space.UB, writes, _DTYPE_OF_WIDTH[4], 0, 0, 4, turns * count, 4)
        for writes, count in ((0, sources), (1, 1))
    ]
    return Step(f"{what} in a scalar loop", Pipe.S, 0, footprints)


@cache
def elementwise(name: str, elements: int, types: tuple[str, ...], blocks: int, is_950: bool) -> Steps:
    """`types` are those of the result and the operands, of which `blocks` are not just a scalar."""
    apis, width = ELEMENTWISE[name], max(map(width_of, types))
    if width == 1 and name not in CASTS:
        # The vector unit has no arithmetic on bytes. Masks are bits.
        if set(types) == {"int1"}:
            return tuple(vector(api, math.ceil(elements / 16), 2, blocks) for api in apis)
        apis, width = ("Cast", *apis, "Cast"), 2
    elif _falls_back(name, types, blocks) and not is_950:
        return (scalar_loop(apis[0] if len(apis) == 1 else _LOOP_NAMES.get(name, name), elements, blocks),)
    elif name in ORDERINGS and width == 4 and "int" in types[1] and not is_950:
        apis = ("Max", "Compare")  # It can compare these only for equality.
    elif "bf16" in types and name not in (*CASTS, "select") and not is_950:
        apis, width = (*["Cast"] * blocks, *apis, "Cast"), 4
    return tuple(vector(api, elements, width, 1 if api == "Cast" else min(blocks, 2)) for api in apis)


@cache
def reduction(shape: tuple[int, ...], axis: int | None, dtype: str, api: str, is_950: bool) -> Steps:
    """`api` combines two elements, and is "Argmax" if the index is wanted too."""
    elements, width = math.prod(shape), 4 if dtype == "bf16" else max(width_of(dtype), 2)
    length = elements if axis is None else shape[axis]
    is_integer, with_index = "int" in dtype, api.startswith("Arg")
    if not is_950 and is_integer and (width == 8 or with_index):
        return (scalar_loop("a reduction", elements, 2),)
    # For an index, a second reduction looks for NaN.
    passes = [vector(each, elements, width) for each in _FOR_AN_INDEX if with_index]
    if dtype == "bf16":
        passes.append(vector("Cast", elements, width))
    if with_index:
        return tuple(passes)
    if axis is not None and math.prod(shape[axis:]) > length:
        return (*passes, vector(api, elements, width, 2))
    # Each row is folded into one repeat, and that into one element.
    rows, lanes = elements // length, REPEAT_BYTES // width
    if length > lanes:
        passes.append(vector(api, elements - rows * lanes, width, 2))
    return (*passes, vector("WholeReduceSum" if api == "Add" else "WholeReduceMax", rows * lanes, width))


@cache
def scan(shape: tuple[int, ...], axis: int, dtype: str, is_950: bool) -> Steps:
    """One instruction for each place along the axis, which needs rows that lie across it."""
    elements, width, length = math.prod(shape), max(width_of(dtype), 2), shape[axis]
    if math.prod(shape[axis:]) == length or (width == 8 and not is_950):
        return (scalar_loop("a scan", elements, 2),)
    return (vector("Add", elements // length, width, 2),) * (length - 1)


@cache
def sort(elements: int, length: int, dtype: str) -> Steps:
    """Runs of 32 are sorted with their indexes, and merged four at a time."""
    merges = math.ceil(math.log(max(length / 32, 1), 4))
    with_indexes = (vector(api, 2 * elements, 4) for api in ("Sort32", *["MrgSort"] * merges))
    return (*with_indexes, vector("GatherMask", 2 * elements, max(width_of(dtype), 2)))


@cache
def product(batches: int, rows: int, depth: int, columns: int, width: int) -> Steps:
    """The cube multiplies blocks of 16 by 32 bytes, which come from L1 while it works."""
    down, deep, across = (math.ceil(size / 16) for size in (rows, depth * width / 2, columns))

    def fractals(space: Space, writes: bool, count: int) -> list[Footprint]:
        size = batches * count * _FRACTAL_BYTES
        return [Footprint(space, int(writes), _DTYPE_OF_WIDTH[width], 0, 0, size, 1, 0)]

    return (
        Step("LoadDataToL0A", Pipe.MTE1, 0, fractals(Space.L0A, True, down * deep)),
        Step("LoadDataToL0B", Pipe.MTE1, 0, fractals(Space.L0B, True, deep * across)),
        Step("Mmad", Pipe.M, batches * down * deep * across, fractals(Space.L0A, False, down * deep)),
    )


@cache
def width_of(dtype: str) -> int:
    """Of an element, from a name such as fp16, fp8e5 or pointer<int8>."""
    if dtype.startswith("pointer") or dtype.endswith("64"):
        return 8
    return 4 if dtype.endswith("32") else 2 if dtype.endswith("16") else 1


def _falls_back(name: str, types: tuple[str, ...], blocks: int) -> bool:
    """To a scalar loop, on the 910B."""
    if name in CASTS or name in ("and", "or", "xor"):
        return False
    if max(map(width_of, types)) == 8 or name in ("umulhi", "srem", "urem"):
        return True
    return name in ("shl", "lshr", "ashr") and blocks > 1
