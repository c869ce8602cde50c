"""Two liberties that libraries take with local variables, and that do no harm on the chip.

CATLASS computes a remainder by zero that it then does not use, so a quotient that goes into a variable stops
the kernel only where that is read. It also reads members that it never set, which an optimiser makes zero.
Here they would hold whatever the stack did, so the project's own structs start as zeros.
"""

import re

from .ir import Function, size_of

DEFINITIONS = """
@ascemu.zero = internal global i32 0
define internal void @ascemu.divide_by_zero_if(i1 %condition) alwaysinline {
  br i1 %condition, label %divide, label %done
divide:
  %zero = load volatile i32, ptr @ascemu.zero
  %quotient = udiv i32 7, %zero
  store volatile i32 %quotient, ptr @ascemu.zero
  br label %done
done:
  ret void
}
"""
_NAME = r"%[\w.]+"
# A division by a variable, perhaps a change of width, and the store of its result.
_STORED_QUOTIENT = re.compile(
    rf"\n  ({_NAME}) = [su](?:div|rem) i\d+ [^,]*, %.*"
    rf"(?:\n  ({_NAME}) = (?:trunc|[sz]ext) i\d+ \1 .*)?\n  store i\d+ (?(2)\2|\1), ptr ({_NAME}),"
)
_DIVISION = re.compile(rf"(  ({_NAME}) = [su](?:div|rem) (i\d+) [^,]*, )({_NAME})(.*)")
_ACCESS = re.compile(rf"  (?:{_NAME} = load i\d+|store i\d+ (?P<value>\S+)), ptr (?P<variable>{_NAME}),")
_LIFETIME = re.compile(rf"  call void @llvm\.lifetime\.start\.p0\(.*?({_NAME})\)")
_OWN_STRUCT = re.compile(
    r'alloca (%"?(?:class|struct)\.(?!AscendC::|ascemu::|std::|anon\b)(?:[^"]*"|[\w.]*)),'
)


class LocalVariables:
    def __init__(self, function: Function) -> None:
        self._function = function
        found = _STORED_QUOTIENT.findall(function.text) if function.owner == "user" else []
        self._divisions = {
            converted or result: result
            for result, converted, variable in found
            if len(self._uses(result)) == len(self._uses(converted or result)) == 1
            and self._is_private(variable)
        }
        """By the value that is stored."""
        self._variables = {variable for result, _, variable in found if result in self._divisions.values()}

    def shadows(self) -> list[str]:
        """For the function's entry. Each says whether its variable came from a division by zero."""
        names = [_shadow(each) for each in sorted(self._variables)]
        return [line for name in names for line in (f"  {name} = alloca i1", f"  store i1 false, ptr {name}")]

    def instead_of(self, line: str) -> list[str]:
        """Instructions without their indent, or none if this one stays as it is."""
        if (start := _LIFETIME.match(line)) and not start[1].startswith(("%ref.tmp", "%agg.tmp")):
            return self._zeroed(line, start[1])
        if not self._variables:
            return []
        if (division := _DIVISION.match(line)) and division[2] in self._divisions.values():
            head, result, width, divisor, rest = division.groups()
            return [
                f"{_shadow(result)} = icmp eq {width} {divisor}, 0",
                f"{_shadow(result)}.divisor = select i1 {_shadow(result)}, {width} 1, {width} {divisor}",
                f"{head.strip()} {_shadow(result)}.divisor{_without_location(rest)}",
            ]
        access = _ACCESS.match(line)
        if access is None or access["variable"] not in self._variables:
            return []
        shadow, own = _shadow(access["variable"]), _without_location(line.strip())
        if access["value"]:
            result = self._divisions.get(access["value"])
            return [own, f"store i1 {_shadow(result) if result else 'false'}, ptr {shadow}"]
        flag = _shadow(line.split()[0])
        return [f"{flag} = load i1, ptr {shadow}", f"call void @ascemu.divide_by_zero_if(i1 {flag})", own]

    def _zeroed(self, line: str, variable: str) -> list[str]:
        struct = _OWN_STRUCT.match(self._function.values.get(variable, ""))
        if struct is None or self._function.owner != "user":
            return []
        fill = f"call void @llvm.memset.p0.i64(ptr {variable}, i8 0, {size_of(struct[1])}, i1 false)"
        return [_without_location(line.strip()), fill]

    def _uses(self, value: str) -> list[str]:
        mention = re.compile(rf"{re.escape(value)}(?![\w.])")
        return [line for line in self._function.lines if value in line and mention.search(line)][1:]

    def _is_private(self, variable: str) -> bool:
        """Whether it is only ever loaded and stored."""
        return self._function.values.get(variable, "").startswith("alloca i") and all(
            "@llvm.lifetime" in use or _ACCESS.match(use) for use in self._uses(variable)
        )


def _shadow(name: str) -> str:
    return f"%ascemu.by_zero.{name[1:]}"


def _without_location(instruction: str) -> str:
    return re.sub(r", !dbg !\d+", "", instruction)
