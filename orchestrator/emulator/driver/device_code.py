"""Finds what bisheng rejects in device code and a plain clang accepts.

What the vendor's documents forbid is an error. What only users report is a warning.
"""

import re
from collections.abc import Iterator

from . import address_spaces, host_library, thread_hooks, vector_functions
from .ir import CALL, Function, Module, Place, operands, reached_from, value_of
from .reporting import Rejected, source_line

_HINTS = {
    "address_space_dropped": address_spaces.HINT,
    "double_in_kernel": "Use float, and write constants with an f, as in 0.5f.",
    "unsigned_float_cast": "Convert through int32_t or int64_t, or compute the value on the host.",
    "scalar_half_arithmetic": "Convert the operands to float first.",
    "scalar_bf16_cast": "Use AscendC::ToFloat and AscendC::ToBfloat16.",
    "host_function_in_kernel": "Use the vector API or a conditional expression, or compute it on the host.",
}
_OPERATION = r"(?:f(?:add|sub|mul|div|rem)|fcmp \w+)"
# An instruction, the kind of finding, and what the code does. A widening to double is judged by what is done
# with the result, as printf's arguments are widened too.
_REPORTED = [
    (r"fptrunc double|fpto[su]i double", "double_in_kernel", "converts a double at run time"),
    (rf"{_OPERATION} double", "double_in_kernel", "computes in double"),
    (
        r"uitofp .* to float|fptoui float",
        "unsigned_float_cast",
        "casts between float and an unsigned type at run time",
    ),
    (r"addrspacecast ptr addrspace", "address_space_dropped", "casts a pointer out of its address space"),
]
_REPORTED_ON_2201 = [
    (
        r"f(?:add|sub|mul|div) (?:half|bfloat)",
        "scalar_half_arithmetic",
        "does arithmetic on 16-bit floating scalars",
    ),
    (
        r"(?:fpext|fpto[su]i) bfloat|(?:fptrunc|[su]itofp) .* to bfloat",
        "scalar_bf16_cast",
        "converts a bfloat16_t scalar",
    ),
]
_FINE_IN_THREADS = ("unsigned_float_cast", "address_space_dropped")
# A C++ function outside the emulator's namespaces and the standard's: whether it is nested, and the rest.
_FOREIGN = re.compile(r"@_Z(N[KV]*)?(?!6ascemu|7AscendC|9__gnu_cxx)(\d.*)")
_ALLOCATION = re.compile(r"@(?:_Zn[wa]m(?!Pv)\w*|malloc|calloc|realloc)\(")


class DeviceCode:
    def __init__(self, module: Module) -> None:
        self._module = module
        marked = [function for function in module.defined if _is_device_only(function)]
        self.functions = dict.fromkeys(reached_from(marked))
        """Those marked as the device's, and whatever they reach."""
        self._of_threads = thread_hooks.thread_code(self.functions)
        self._own = [each for each in self.functions if each.owner == "user" and not _is_host_only(each)]

    def lines(self) -> set[Place]:
        places = (self._module.place_of(line) for function in self._own for line in function.lines)
        return {place for place in places if place}

    def faults(self, npu_arch: int) -> list[Rejected]:
        """One for each line."""
        reported = _REPORTED + (_REPORTED_ON_2201 if npu_arch == 2201 else [])
        patterns = re.compile(" = (?:" + "|".join(f"({pattern})" for pattern, _, _ in reported) + ")")
        calls: list[Rejected] = [*self._calls_from_host(), *self._recursions()]
        calls += vector_functions.faults(self._own, npu_arch)
        values: list[Rejected] = []
        for function in self._own:
            for line in function.lines:
                call, value = CALL.match(line), patterns.search(line)
                is_virtual = line.startswith("  %vfn")
                if not (call or value or is_virtual) or not (place := self._module.place_of(line)):
                    continue
                if is_virtual:
                    hint = "Choose the class with a template parameter."
                    calls.append(Rejected(place, None, "device code cannot call a virtual function", hint))
                elif call:
                    calls += self._check_call(function, call, place)
                elif value and value.lastindex and not _is_constant(function, line):
                    _, kind, does = reported[value.lastindex - 1]
                    if kind in _FINE_IN_THREADS and function in self._of_threads:
                        continue
                    if kind != "unsigned_float_cast" or _spells_a_cast(place, " to float" in line):
                        values.append(Rejected(place, kind, does, _HINTS[kind]))
        # A host function's doubles go away with it.
        first: dict[Place, Rejected] = {}
        for fault in sorted([*calls, *values], key=lambda each: each.kind is not None):
            first.setdefault(fault.place, fault)
        return [first[place] for place in sorted(first)]

    def _check_call(self, caller: Function, call: re.Match[str], place: Place) -> Iterator[Rejected]:
        callee = self._module.functions.get(call[1])
        kind = "host_function_in_kernel"
        if callee and _is_host_only(callee) and _is_constexpr(callee):
            # The vendor's samples call such a function with constants.
            if not _has_constant_arguments(caller, call):
                does = f"calls the unmarked constexpr function {callee.origin.name} at run time"
                yield Rejected(place, kind, does, "Mark it __host_aicore__.")
        elif name := self._host_name(call[1], callee):
            message = f"call to the host function '{name}' from device code"
            yield Rejected(
                place, None, message, "Mark it __aicore__, or __host_aicore__ if the host calls it too."
            )
        elif callee and callee.owner == "user" and _is_lambda(callee) and not callee.marks:
            yield Rejected(
                place, kind, "calls a lambda without __aicore__", "Write `[&]() __aicore__ { ... }`."
            )
        elif _ALLOCATION.match(f"{call[1]}(") or (callee and _allocates(callee, set())):
            message = "device code cannot allocate memory, as new, malloc and the standard containers do"
            yield Rejected(place, None, message, "Use an array of a fixed size, or a buffer of the TPipe.")
        elif name := host_library.maths_name(call[1]):
            is_simt_maths = (
                caller in self._of_threads and call[1].endswith(("f", ".f32")) and "std" not in name
            )
            if not (is_simt_maths or _has_constant_arguments(caller, call)):
                yield Rejected(place, kind, f"calls the host's {name}", _HINTS[kind])
        elif name := host_library.library_name(call[1], callee):
            if caller in self._of_threads and name.endswith(("rintf", "roundf")) and "print" not in name:
                return
            hint = (
                "The device has no C or C++ library. Write it out in __aicore__ code, or do it on the host."
            )
            yield Rejected(place, kind, f"calls the host's {name}", hint)

    def _host_name(self, symbol: str, callee: Function | None) -> str | None:
        """The name of a function of the user's that is not the device's. It may be only declared here."""
        if callee:
            return callee.origin.name if _is_host_only(callee) else None
        foreign = _FOREIGN.match(symbol)
        if foreign is None or symbol in self._module.device_symbols:
            return None
        names = _names_in(foreign[2])
        return names[-1] if foreign[1] else names[0]

    def _calls_from_host(self) -> Iterator[Rejected]:
        for caller in self._module.defined:
            if caller.marks & {"aicore", "global"} or caller in self.functions or not _is_host_only(caller):
                continue
            for callee, _, place in _calls(caller):
                if _is_device_only(callee):
                    message = f"call to the __aicore__ function '{callee.origin.name}' from host code"
                    yield Rejected(
                        place, None, message, "Mark it __host_aicore__, or launch a kernel that calls it."
                    )

    def _recursions(self) -> Iterator[Rejected]:
        """A call with constant arguments is not followed, since the compiler may evaluate it."""
        finished: set[Function] = set()

        def visit(function: Function, callers: tuple[Function, ...]) -> Iterator[Rejected]:
            finished.add(function)
            for callee, call, place in _calls(function):
                if callee in callers:
                    message = f"device code cannot recurse at run time, as '{callee.origin.name}' does"
                    yield Rejected(place, None, message, "Use a loop.")
                elif callee.owner == "user" and callee not in finished and not _may_fold(function, call):
                    yield from visit(callee, (*callers, callee))

        for body in self._own:
            if "body" in body.marks:
                yield from visit(body, (body,))


def _spells_a_cast(place: Place, to_float: bool) -> bool:
    """bisheng takes the implicit conversion, which the vendor's own operators use. The IR is the same."""
    target = r"(?:float|[A-Z]\w*)" if to_float else r"(?:unsigned[\w ]*|uint\d+_t|size_t|[A-Z]\w*)"
    cast = rf"static_cast<\s*{target}\s*>\s*\(|\(\s*{target}\s*\)|\b(?:float|uint\d+_t|T)\("
    return bool(re.search(rf"(?:{cast})(?![\s(]*[\d.]+f?\s*\)|\s*[\d.])", source_line(*place)))


def _names_in(names: str) -> list[str]:
    """`a` and `bc` of the mangled `1a2bcEi`."""
    parts: list[str] = []
    while length := re.match(r"\d+", names):
        end = length.end() + int(length[0])
        parts, names = [*parts, names[length.end() : end]], names[end:]
    return parts


def _is_device_only(function: Function) -> bool:
    return "body" in function.marks or function.marks & {"aicore", "host", "global"} == {"aicore"}


def _is_host_only(function: Function) -> bool:
    """What the compiler writes, or defaults, serves both sides."""
    if function.marks & {"aicore", "body", "global"} or function.owner != "user" or _is_lambda(function):
        return False
    is_special = re.search(r"(?:[CD][012]|aS)E|CI[12]", function.symbol)
    file, line = function.origin.place
    source = source_line(file, line) if is_special else ""
    if source.endswith(")"):
        source += source_line(file, line + 1)
    return not (function.origin.is_implicit or re.search(r"=\s*default\b|\busing\b", source))


def _is_constexpr(function: Function) -> bool:
    file, line = function.origin.place
    heading = f"{source_line(file, line - 1)} {source_line(file, line)}"
    return bool(
        re.search(rf"\bconstexpr\b[^;{{}}]*\b{re.escape(function.origin.name.partition('<')[0])}", heading)
    )


def _is_lambda(function: Function) -> bool:
    """A kernel's body is a lambda, so the constructor of a class that it declares has one in its symbol."""
    has_one = re.match(r'@"?_ZZ.*(Ul.*E\d*_|\$_\d+)(cl|cv|8__invoke)', function.symbol)
    return bool(has_one) and not re.search(r'[CD][012]Ev"?$', function.symbol)


def _calls(caller: Function) -> Iterator[tuple[Function, re.Match[str], Place]]:
    module = caller.module
    for line in caller.lines:
        call = CALL.match(line)
        if call and (callee := module.functions.get(call[1])) and (place := module.place_of(line)):
            yield callee, call, place


def _allocates(function: Function, seen: set[Function]) -> bool:
    if function.owner != "system" or function in seen:
        return False
    seen.add(function)
    return bool(_ALLOCATION.search(function.text)) or any(_allocates(each, seen) for each in function.uses)


def _may_fold(caller: Function, call: re.Match[str]) -> bool:
    return bool(operands(call[2])) and _has_constant_arguments(caller, call)


def _has_constant_arguments(caller: Function, call: re.Match[str]) -> bool:
    return all(_is_constant_value(caller, value_of(argument)) for argument in operands(call[2]))


def _is_constant(function: Function, instruction: str) -> bool:
    return all(_is_constant_value(function, value) for value in re.findall(r"%[\w.]+", instruction)[1:])


def _is_constant_value(function: Function, value: str) -> bool:
    """A number, a constant at namespace scope, or a variable that is only ever given one of these."""
    definition = function.values.get(value, "")
    if definition.startswith("alloca "):
        stored = re.findall(rf"\n  store \S+ (\S+), ptr {re.escape(value)},", function.text)
        return len(stored) == 1 and not stored[0].startswith("%")
    return not value.startswith("%")
