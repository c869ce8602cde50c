"""Functions marked __simd_vf__: what bisheng refuses of them, and the hooks around each."""

import re
from collections.abc import Collection, Iterator

from .ir import Function, Module, operands
from .reporting import Rejected

_ENTER, _LEAVE = "@ascemu_enter_vector_function", "@ascemu_leave_vector_function"
_RETURN = re.compile(r"\n(?=  ret )")
_UB_POINTER = "ptr addrspace(2)"


def is_start(function: Function) -> bool:
    return function.owner == "emulator" and function.origin.name.startswith(("asc_vf_call<", "VF_CALL<"))


def enclose(module: Module, device_functions: Collection[Function]) -> None:
    entries = [each for each in device_functions if "simd_vf" in each.marks]
    for function in entries:
        file, line = function.origin.place
        function.start_with(f"  call void {_ENTER}({module.string(file)}, i32 {line})")
        function.replace(_RETURN.sub(f"\n  call void {_LEAVE}()\n", function.text))
    # A source that uses asc_vf_call has declared them.
    if entries and not any(_LEAVE in each.text for each in module.defined if each.owner == "emulator"):
        module.head += f"\ndeclare void {_ENTER}(ptr, i32)\ndeclare void {_LEAVE}()\n"


def faults(functions: Collection[Function], npu_arch: int) -> Iterator[Rejected]:
    entries = [each for each in functions if "simd_vf" in each.marks]
    # A source whose host code trips over address spaces is compiled without them.
    has_spaces = bool(entries) and any(_UB_POINTER in each.text for each in entries[0].module.defined)
    for function in entries:
        name, place = function.origin.name.partition("<")[0], function.origin.place
        if npu_arch == 2201:
            hint = "They exist on dav-3510 only. Use the calls that take a LocalTensor."
            yield Rejected(place, None, f"dav-2201 has no vector functions, such as '{name}'", hint)
        for parameter in operands(function.lines[0].partition(f"{function.symbol}(")[2]):
            if what := _refusal(parameter, has_spaces):
                message = f"the vector function '{name}' takes '{parameter.rpartition('%')[2]}' as {what}"
                yield Rejected(place, None, message, "Pass numbers, and pointers that are marked __ubuf__.")


def _refusal(parameter: str, has_spaces: bool) -> str | None:
    """The vendor's documents disagree about structs, and its libraries call members."""
    if not parameter.startswith("ptr") or re.search(r"\b(?:byval|sret)\b|%this$|\.coerce\d*$", parameter):
        return None
    if "dereferenceable" in parameter:
        return "a reference"
    return "a pointer that is not into UB" if has_spaces and not parameter.startswith(_UB_POINTER) else None
