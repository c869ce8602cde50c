"""Which cores a kernel runs on: what it states, or else what its calls show."""

import enum
import re
from typing import NamedTuple

from .ir import CALL, Function, Place, reached_from


class KernelType(enum.IntEnum):
    """As in emulator/kernel_launch.h."""

    NOT_STATED = 0
    VECTOR = 1
    MIX_VECTOR = 2
    CUBE = 3
    MIX_CUBE = 4
    MIX_ONE_VECTOR = 5
    MIX_TWO_VECTORS = 6

    @property
    def has_cube_cores(self) -> bool:
        return self >= KernelType.CUBE

    @property
    def lacks_vector_cores(self) -> bool:
        return self in (KernelType.CUBE, KernelType.MIX_CUBE)


_STATEMENTS = {
    '"ascemu_mix_0_1"|KERNEL_TYPE_MIX_AIV_1_0': KernelType.MIX_VECTOR,
    r'"ascemu_vector"|\(\(aiv\)\)|KERNEL_TYPE_AIV_ONLY': KernelType.VECTOR,
    r'"ascemu_cube"|\(\(aic\)\)|KERNEL_TYPE_AIC_ONLY': KernelType.CUBE,
    '"ascemu_mix_1_0"|KERNEL_TYPE_MIX_AIC_1_0': KernelType.MIX_CUBE,
    '"ascemu_mix_1_1"|KERNEL_TYPE_MIX_AIC_1_1': KernelType.MIX_ONE_VECTOR,
    '"ascemu_mix_1_2"|KERNEL_TYPE_MIX_AIC_1_2': KernelType.MIX_TWO_VECTORS,
}
_STATEMENT = re.compile("|".join(f"({marks})" for marks in _STATEMENTS))
_VECTOR_HEADER = re.compile(
    r"/include/ascendc/(?:arithmetic|cast|compare|fill|gather|operators|reduce|repeat|sort|transpose|"
    r"library_\w+|(?:c_api/)?vector_(?!functions)\w+|registers/\w+|c_api/register_\w+)\.h$"
)
_CUBE_HEADER = re.compile(r"/include/ascendc/(?:cube/|matmul/|\w+_api/cube_)")
# These say nothing of a core's own work.
_BOOKKEEPING = re.compile(
    r"/include/(?:emulator/\w+|ascendc/(?:c_api/)?(?:pipe|sync|system|allocator|atomic))\.h$"
)
_BETWEEN_CORES = re.compile(r"6ascemu(?:18(?:Raise|Await)CrossCoreFlag|12MeetAllCores)")
_MATMUL_SERVICE = "6ascemu12StartMatmuls"
_MATMUL_SHAPE = "6ascemu14SetMatmulShape"
_GAP = "6ascemu9ReportGap"


def stated_type(kernel: str) -> KernelType:
    """`kernel` is its preprocessed text."""
    statement = _STATEMENT.search(kernel)
    return list(_STATEMENTS.values())[(statement.lastindex or 1) - 1] if statement else KernelType.NOT_STATED


def is_vector_call(function: Function) -> bool:
    """A call of the API that the vector unit performs."""
    return _is_api(function) and bool(_VECTOR_HEADER.search(function.origin.place[0]))


class Deduced(NamedTuple):
    type: KernelType
    has_matmul_clients: bool


def deduce(on_vector: Function, on_cube: Function, stated: KernelType) -> Deduced:
    """The vendor's tools go by the instructions in the two compiled halves. Both kinds make it 1:2."""
    vector, cube = reached_from([on_vector]), reached_from([on_cube])
    has_clients = any(_MATMUL_SERVICE in each.text for each in vector)
    if stated != KernelType.NOT_STATED:
        return Deduced(stated, has_clients)
    if not any(map(_is_cube_work, cube)):
        return Deduced(KernelType.NOT_STATED, False)
    is_mixed = (
        has_clients
        or any(is_vector_call(each) or _BETWEEN_CORES.search(each.text) for each in vector)
        or _working_lines(vector) - _working_lines(cube)
        # What was left out of the vector half alone was its work.
        or any(_GAP in each.text for each in vector) > any(_GAP in each.text for each in cube)
    )
    if is_mixed:
        return Deduced(KernelType.MIX_TWO_VECTORS, has_clients)
    meets = any(_BETWEEN_CORES.search(each.text) for each in cube)
    return Deduced(KernelType.MIX_CUBE if meets else KernelType.CUBE, False)


def sets_matmul_tails(halves: list[Function]) -> bool:
    """Whether either has a SetTail or a SetSingleShape, which an even split may never call."""
    return any(_MATMUL_SHAPE in each.text for each in reached_from(halves))


def _is_api(function: Function) -> bool:
    """It takes its caller's line."""
    return "4SiteE" in function.symbol and function.owner == "emulator"


def _is_cube_work(function: Function) -> bool:
    """Code that was left out may have been."""
    file = function.origin.place[0]
    return _GAP in function.text or (_is_api(function) and bool(_CUBE_HEADER.search(file)))


def _working_lines(functions: list[Function]) -> set[Place | None]:
    """Where the project's code calls the API for more than bookkeeping."""
    return {
        caller.module.place_of(line)
        for caller in functions
        if caller.owner == "user"
        for line in caller.lines
        if (call := CALL.match(line))
        and (callee := caller.module.functions.get(call[1]))
        and _is_api(callee)
        and not _BOOKKEEPING.search(callee.origin.place[0])
    }
