"""The cube cores' half of a source's kernels.

bisheng compiles device code once for each kind of core, with other macros, so the two halves may have nothing
in common but their parameters. Here the vector pass has the stubs that the host calls. Each passes its
arguments on to the cube pass's stub, which offers its body to the runtime, and then launches both.
"""

import hashlib
import re

from . import hooks, objects
from .declarations import KERNEL_MARK, declarations, own_code
from .device_pass import Checked
from .ir import SYMBOL, Function, Module, operands, reached_from
from .kernel_types import Deduced, KernelType, deduce, is_vector_call, sets_matmul_tails, stated_type
from .users_code import mentions

_CUBE_WORD = re.compile(
    rb"\b(?:Mmad\w*|LoadData\w*|Fixpipe|mad\w*\s*\(|Matmul(?:Impl)?\s*<|REGIST_\w*OBJ\w*|__DAV_\w*CUBE__|"
    rb"SPLIT_CORE_CUBE|__cbuf__|__cc__)"
)
_TYPE_MARK = re.compile(r"type_(\d)")


def may_be_needed(text: str, root: str) -> bool:
    """`text` is the vector pass's."""
    if not mentions(text, root, re.compile(_CUBE_WORD.pattern + rb"|__cube__|__mix__|_AIC_|\(\(aic\)\)")):
        return False
    code = own_code(text, root)
    kernels = (each for each in declarations(code) if KERNEL_MARK in code[each.start : each.body])
    types = {stated_type(code[each.start : each.end]) for each in kernels if code[each.body] == "{"}
    is_open = KernelType.NOT_STATED in types
    return any(each.has_cube_cores for each in types) or (is_open and mentions(text, root, _CUBE_WORD))


def build(vector: Checked, cube: Checked) -> str:
    """The cube's module, whose stubs those of `vector` then call."""
    types = _settle_types(vector.module, cube.module)
    dropped = _drop_vector_calls(cube.module)
    hooks.instrument(cube.module, cube.device.functions, dropped)
    return _join(vector.module, cube.module, types)


def _drop_vector_calls(cube: Module) -> set[Function]:
    """They do nothing on a cube core. Gives those that were emptied."""
    calls = {each for each in cube.defined if is_vector_call(each) and f"void {each.symbol}(" in each.text}
    for call in calls:
        following = call.text.partition("\n}")[2]
        call.replace(f"{call.lines[0]}\nentry:\n  ret void\n}}{following}")
    return calls


def _settle_types(vector: Module, cube: Module) -> dict[Function, Deduced]:
    """Of the kernels that have cube cores."""
    settled = {}
    for kernel in vector.defined:
        if "global" in kernel.marks and (half := cube.functions.get(kernel.symbol)):
            deduced = deduce(kernel, half, _stated(kernel) or _stated(half))
            if deduced.type.has_cube_cores:
                settled[kernel] = deduced
    return settled


def _join(vector: Module, cube: Module, types: dict[Function, Deduced]) -> str:
    # Other sources may have the same kernels, as instances of a template or as static ones.
    suffix = hashlib.sha256(cube.text().encode("latin-1")).hexdigest()[:12]
    vector.head += "\ndeclare void @ascemu_kernel_type(i32, i1 zeroext, i1 zeroext)\n"
    entries = []
    for number, (kernel, (kind, has_clients)) in enumerate(types.items()):
        half = cube.functions[kernel.symbol]
        facts = f"i1 zeroext {int(has_clients)}, i1 zeroext {int(sets_matmul_tails([kernel, half]))}"
        calls = [f"  call void @ascemu_kernel_type(i32 {int(kind)}, {facts})"]
        if not _calls_other_sources(half):
            entry = f"@ascemu.cube.{suffix}.{number}"
            ours, theirs = _parameters(kernel), _parameters(half)
            vector.head += f"declare hidden void {entry}({ours})\n"
            calls.append(f"  call void {entry}({ours})")
            body = f"entry:\n  call void {half.symbol}({theirs})\n  ret void"
            entries.append(f"define weak_odr hidden void {entry}({theirs}) {{\n{body}\n}}\n")
        kernel.start_with(*calls)
    objects.make_private(cube)
    cube.head += "\n" + "".join(entries)
    return cube.text()


def _stated(kernel: Function) -> KernelType:
    marks = (match for mark in kernel.marks if (match := _TYPE_MARK.fullmatch(mark)))
    return next((KernelType(int(match[1])) for match in marks), KernelType.NOT_STATED)


def _parameters(function: Function) -> str:
    """They read the same as a call's arguments."""
    return ", ".join(operands(function.lines[0].partition(f"{function.symbol}(")[2]))


def _calls_other_sources(half: Function) -> bool:
    """It would get their vector cores' code."""
    elsewhere = half.module.device_symbols - half.module.functions.keys()
    return bool(elsewhere) and any(
        elsewhere & set(re.findall(SYMBOL, each.text)) for each in reached_from([half])
    )
