"""The hooks of SIMT code, which emulator/thread_hooks.h declares.

Besides its accesses, a thread tells the runtime of its calls and loops, so that a warp can be kept together.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property

from .ir import CALL, Function, Module, operands, reached_from
from .reporting import source_line

DECLARATIONS = """
@ascemu_thread_work = external global [4 x i64]
declare i32 @ascemu_thread_depth()
declare void @ascemu_thread_call(i32, i32)
declare void @ascemu_thread_loop(i32, i32, i1 zeroext)
declare ptr @ascemu_thread_load(ptr, i64, ptr, i32)
declare void @ascemu_thread_store(ptr, ptr, i64, ptr, i32)
declare void @ascemu_thread_limit(i32, ptr)
declare void @ascemu_thread_returns(ptr, i32)
declare void @ascemu_thread_ignores_result()
declare void @ascemu_thread_angle(float)
declare i64 @ascemu_thread_clock()
declare void @ascemu_thread_overruns(i64, i64, i64, ptr, ptr, i32) cold noreturn
define internal void @ascemu.within(
    ptr %pointer, i64 %bytes, ptr %variable, i64 %size, ptr %name, ptr %file, i32 %line) alwaysinline {
  %address = ptrtoint ptr %pointer to i64
  %start = ptrtoint ptr %variable to i64
  %first = sub i64 %address, %start
  %end = call i64 @llvm.uadd.sat.i64(i64 %first, i64 %bytes)
  %fits = icmp ule i64 %end, %size
  br i1 %fits, label %done, label %overrun
overrun:
  call void @ascemu_thread_overruns(i64 %first, i64 %bytes, i64 %size, ptr %name, ptr %file, i32 %line)
  unreachable
done:
  ret void
}
"""
DEPTH = "i32 %ascemu.depth"
_DEFAULT_THREADS = 1024
_LABEL = re.compile(r"([\w.$]+):")
_TARGET = re.compile(r"label %([\w.$]+)")
_ATOMIC = "6ascemu16UpdateAtomically"
_WARP_CALL = re.compile("6ascemu(?:13Shuffle|9Sum)InWarp")
_BARRIER = "6ascemu9MeetBlock"
# As ThreadPoint numbers them.
_TRAIT_OF_SPACE = {2: 1, 1: 2}
_VOLATILE, _STORES_CONSTANT, _INTEGER, _DEPENDENT = 4, 8, 16, 32
_VALUE = re.compile(r"%[\w.]+")
_ALIGNMENT = re.compile(r"align (\d+)")
_MATHS = re.compile(
    r"_*(?:h2?)?(?:exp\w*|log\w*|erf\w*|a?(?:sin|cos|tan|sincos)(?:h|pi|2)?|pow|fmod|"
    r"rem(?:ainder|quo)|r(?:sqrt|cp)|r?cbrt|r?hypot|normcdf\w*|[lt]gamma|[jy][01n]|cyl_\w+)f?"
)
_TRIGONOMETRY = re.compile(r"(?:sin|cos|tan|sincos)f?")


def thread_code(functions: Iterable[Function]) -> set[Function]:
    """Those that threads may run."""
    return set(reached_from([each for each in functions if each.marks & {"simt", "simt_entry"}]))


def limit_pure_kernels(module: Module) -> None:
    """The stub of a pure SIMT kernel tells the launch its bound."""
    for stub in module.defined:
        if "simt_kernel" in stub.marks:
            stub.start_with(f"  {_limit(stub)}")


def _limit(function: Function) -> str:
    most = function.numbers.get("most_threads", _DEFAULT_THREADS)
    name = function.module.string(function.origin.name.partition("<")[0])
    return f"call void @ascemu_thread_limit(i32 {most}, {name})"


@cache
def _may_meet_warp(module: Module, symbol: str) -> bool:
    """A function of another source may."""
    if symbol not in module.functions:
        return symbol in module.device_symbols or bool(_WARP_CALL.search(symbol))
    calls = (CALL.match(line) for each in reached_from([module.functions[symbol]]) for line in each.lines)
    return any(call and call[1] not in module.functions and _may_meet_warp(module, call[1]) for call in calls)


class ThreadHooks:
    """For one function. A position is the index of a line in its body."""

    def __init__(self, function: Function, site: Callable[[], str]) -> None:
        self._function = function
        self._site = site
        self._body = function.lines[2:]
        self._starts = {label[1]: at for at, line in enumerate(self._body) if (label := _LABEL.match(line))}
        self._loop_ends = {header: at for at in range(len(self._body)) if (header := self._header_of(at))}

    def entry(self) -> list[str]:
        hooks = ["%ascemu.depth = call i32 @ascemu_thread_depth()"]
        if "simt_entry" in self._function.marks:
            hooks.append(_limit(self._function))
        return [f"  {each}" for each in hooks]

    def before(self, position: int) -> list[str]:
        line = self._body[position]
        if angle := self._angle_in(line):
            return [f"call void @ascemu_thread_angle({angle})"]
        if call := self._call_in(line):
            hooks = [f"call void @ascemu_thread_call({DEPTH}, i32 {position})"]
            if self._is_ignored_atomic(line, call):
                hooks.append("call void @ascemu_thread_ignores_result()")
            return hooks
        if header := self._header_of(position):
            # A `continue` waits where the loop ends.
            end = self._loop_ends[header]
            calls = filter(None, map(self._call_in, self._body[self._starts[header] : end]))
            meets = any(_may_meet_warp(self._function.module, each[1]) for each in calls)
            return [f"call void @ascemu_thread_loop({DEPTH}, i32 {end}, i1 zeroext {int(meets)})"]
        if line.startswith("  br label") and self._returns_early(line):
            return [f"call void @ascemu_thread_returns({self._site()})"]
        return []

    def point(self, position: int, space: int, is_integer: bool) -> str:
        """The operand that stands for an access at that line."""
        line = self._body[position]
        stores_constant = line.startswith("  store ") and "%" not in operands(line)[0]
        traits = _TRAIT_OF_SPACE.get(space, 0) + _INTEGER * is_integer + _STORES_CONSTANT * stores_constant
        traits += _VOLATILE * bool(re.search(r"(?:load|store) volatile ", line))
        traits += _DEPENDENT * any(each in self._loaded for each in _VALUE.findall(line.partition(" = ")[2]))
        alignment = min(map(int, _ALIGNMENT.findall(line)), default=8)
        fields = f"{self._site()}, i32 {position}, i32 {traits}, i32 {alignment}, ptr null"
        return self._function.module.variable(f"{{ ptr, i32, i32, i32, i32, ptr }} {{ {fields} }}")

    @cached_property
    def _loaded(self) -> set[str]:
        """The values and variables that come from an element of an array, by the lines above them."""
        loaded: set[str] = set()
        for line in self._body:
            if len(values := _VALUE.findall(line)) < 2:
                continue
            if line.startswith("  store "):
                loaded.update(values[1:] if values[0] in loaded else ())
            elif line.startswith("  %"):
                is_element = " = load " in line and values[-1].startswith("%arrayidx")
                loaded.update(values[:1] if is_element or not loaded.isdisjoint(values[1:]) else ())
        return loaded

    def _header_of(self, position: int) -> str | None:
        """The start of the loop that this line goes back to."""
        line = self._body[position]
        targets = _TARGET.findall(line) if line.startswith("  br ") else []
        return next((each for each in targets if self._starts.get(each, position) < position), None)

    @staticmethod
    def _call_in(line: str) -> re.Match[str] | None:
        call = CALL.match(line)
        return call if call and not call[1].startswith(("@llvm.", "@ascemu_")) else None

    def _angle_in(self, line: str) -> str | None:
        call = CALL.match(line)
        if not (call and call[2].startswith("float ")):
            return None
        is_angle = _TRIGONOMETRY.fullmatch(_name_of(self._function.module, call[1]))
        return operands(call[2])[0] if is_angle else None

    def _is_ignored_atomic(self, line: str, call: re.Match[str]) -> bool:
        callee = self._function.module.functions.get(call[1])
        result = re.escape(line.split()[0])
        is_atomic = callee is not None and _ATOMIC in callee.text
        return is_atomic and len(re.findall(rf"{result}(?![\w.])", self._function.text)) == 1

    def _returns_early(self, line: str) -> bool:
        """From a function that has a barrier. In the IR that is a branch like any other."""
        place = self._function.module.place_of(line)
        if not (place and re.search(r"\breturn\b", source_line(*place))):
            return False
        return any(_BARRIER in each.text for each in reached_from([self._function]))


def counting(module: Module, work: list[str], divisions: int, name: str) -> list[str]:
    """Adds a basic block's work to the runtime's counters."""
    calls = filter(None, map(CALL.match, work))
    maths = sum(1 for call in calls if _MATHS.fullmatch(_name_of(module, call[1])))
    counts = f"i64 {len(work)}, i64 {divisions}, i64 {maths}, i64 0"
    return [
        f"{name} = load <4 x i64>, ptr @ascemu_thread_work, align 8",
        f"{name}.sum = add <4 x i64> {name}, <{counts}>",
        f"store <4 x i64> {name}.sum, ptr @ascemu_thread_work, align 8",
    ]


def _name_of(module: Module, symbol: str) -> str:
    """In lower case. It is empty for a function of the user's, which counts its own work."""
    if function := module.functions.get(symbol):
        return "" if function.owner == "user" else function.origin.name.partition("<")[0].lower()
    return symbol.removeprefix("@").removeprefix("llvm.").partition(".")[0]
