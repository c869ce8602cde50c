"""Finds what g++ accepts and bisheng is reported to reject in device code.

It reads g++'s dump of the functions in SSA form. There templates are instantiated, constants are folded and
every conversion is a statement with its line. Device code is whatever a kernel's body can reach.
"""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

Place = tuple[str, int]
Operator = tuple[str, int, int]
"""A file, a line and a column."""
Rejected = tuple[Place, str, str, str]
"""The place, the kind of finding, its message and its hint."""

_HINTS = {
    "double_in_kernel": "Use float, and write constants with an f, as in 0.5f.",
    "unsigned_float_cast": "Convert through int32_t or int64_t, or compute the value on the host.",
    "scalar_half_arithmetic": "Convert the operands to float first.",
    "scalar_bf16_cast": "Use AscendC::ToFloat and AscendC::ToBfloat16.",
    "host_function_in_kernel": "Use the vector API or a conditional expression, or compute it on the host.",
}
_HEADING = re.compile(r".*? \((?P<symbol>\S+), funcdef_no")
_SYMBOL = re.compile(r"\b_Z\w+|\b[A-Za-z]\w*(?= \()")
# A call names one variant of a constructor or destructor, and the definition another.
_VARIANT = re.compile(r"(?<=[CD])[12](?=[EI])")
_PLACE = re.compile(r"\[([^\[\]]*(?:\[[^\[\]]*\][^\[\]]*)*?):(\d+):(\d+)(?: discrim \d+)?\] ")
_DECLARATION = re.compile(r"(?:^  |\(|, )(?:const |volatile )*([\w ]+?) ([\w.]+)(?=[;,)])", re.M)
_VALUE = r"([\w.]+)(?:\(\w+\))*"
_CAST = re.compile(rf"[\w.]+ = \((?:const )?([\w ]+)\) {_VALUE};")
_OPERATION = re.compile(r"(?:[\w.]+ = |if \()(\S+) (?:[-+*/]|u?[<>]=?|[=!]=) (\S+?)[;)]$")
_ASSIGNMENT = re.compile(r"\] ([\w.]+) = (.*);")
_NUMBER = re.compile(r"-?\d")
_DOUBLE_LITERAL = re.compile(r"(?<![\w.])(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d+)?(?![\w.])")
_CALL = re.compile(r"(?:\S+ = )?(\w+) \((.*)\);")
_UNSIGNED = re.compile(r"\bunsigned\b|^(bool|_Bool|uint\w*_t|size_t)$")
_HALF_OPERATOR = re.compile(r"_ZN6ascemu(pl|mi|ml|dv|pL|mI|mL|dV)I")
_BF16_CAST = re.compile(r"_ZNK?6ascemu10SmallFloatILi7EE(cvf|C\dI)")
# sqrt and abs are left out: the device has them, and the vendor's own kernels call std::sqrt.
_MATHS = (
    "a?(?:sin|cos|tan)h?|atan2|cbrt|ceil|erfc?|exp2?|expm1|floor|fmax|fmin|fmod|hypot|log(?:2|10|1p)?|pow|"
    "round|trunc"
)
_HOST_FUNCTION = re.compile(rf"_ZSt\d+({_MATHS}|min|max|clamp)(?:[fde]+$|I)|(?:__builtin_)?({_MATHS})f?$")
_SYSTEM_HEADER = re.compile(r"^/usr/(include|lib)/|/include/c\+\+/")


def check_device_code(dump: str, promotions: set[Operator], npu_arch: int, root: str) -> list[Rejected]:
    """`promotions` are the operators whose float operand g++ widened. One warning for each line."""
    found: dict[Place, tuple[str, str]] = {}
    for function in _device_functions(dump):
        heading, _, body = function.partition("  <bb ")
        types = {name: type_name for type_name, name in _DECLARATION.findall(heading)}
        constants = _constants(body)
        for line in body.splitlines():
            located = _PLACE.search(line)
            if located is None or not _is_users_file(located[1], root):
                continue
            place, statement = (located[1], int(located[2])), _PLACE.sub("", line).strip()
            is_promoted = _is_promoted(statement, (*place, int(located[3])), promotions)
            fault = _check_call(statement, constants, npu_arch) or _check_value(statement, types, is_promoted)
            # A host function's doubles go away with it.
            if fault and (place not in found or fault[0] == "host_function_in_kernel"):
                found[place] = fault
    return [
        (place, kind, f"Device code {does}, which bisheng is reported to reject.", _HINTS[kind])
        for place, (kind, does) in sorted(found.items())
    ]


def _device_functions(dump: str) -> Iterator[str]:
    functions = {
        _VARIANT.sub("", heading["symbol"]): text
        for text in dump.split("\n;; Function ")
        if (heading := _HEADING.match(text))
    }
    pending = [symbol for symbol in functions if symbol.startswith("_ZN6ascemu12LaunchKernelI")]
    while pending:
        if text := functions.pop(pending.pop(), None):
            yield text
            pending += (_VARIANT.sub("", symbol) for symbol in _SYMBOL.findall(text))


@cache
def _is_users_file(file: str, root: str) -> bool:
    real = os.path.realpath(file)
    return not real.startswith(f"{root}/") and not _SYSTEM_HEADER.search(real)


def _is_promoted(statement: str, location: Operator, promotions: set[Operator]) -> bool:
    """Whether the source does this statement in double, although g++ found that float gives the same.

    The line is not enough, as the promotion may be in a constant beside it. The column is often that of the
    whole statement; then its number must be one that the line spells as a double, or that one's reciprocal.
    """
    if location in promotions:
        return True
    if not any(promotion[:2] == location[:2] for promotion in promotions):
        return False
    lines = Path(location[0]).read_bytes().split(b"\n") if Path(location[0]).is_file() else []
    line = b"".join(lines[location[1] - 1 : location[1]]).decode("latin-1")
    doubles = {float(number) for number in _DOUBLE_LITERAL.findall(line)}
    numbers = map(float, _DOUBLE_LITERAL.findall(statement))
    return any(number in doubles or (number and 1 / number in doubles) for number in numbers)


def _constants(body: str) -> set[str]:
    """The variables that only ever hold a number. They stay in the dump when passed by reference."""
    assignments = _ASSIGNMENT.findall(body)
    varying = {name for name, value in assignments if not _NUMBER.match(value)}
    return {name for name, _ in assignments} - varying


def _check_call(statement: str, constants: set[str], npu_arch: int) -> tuple[str, str] | None:
    call = _CALL.match(statement)
    if call is None:
        return None
    # A mangled name is a constant at namespace scope: device code has no other variables there.
    arguments = [argument.removeprefix("&") for argument in call[2].split(", ")]
    if all(name in constants or name.startswith("_Z") or _NUMBER.match(name) for name in arguments):
        return None
    if function := _HOST_FUNCTION.match(call[1]):
        return "host_function_in_kernel", f"calls the host's {function[2] or f'std::{function[1]}'}"
    # The reports of these two are all from dav-2201.
    if npu_arch == 2201 and _HALF_OPERATOR.match(call[1]):
        return "scalar_half_arithmetic", "does arithmetic on 16-bit floating scalars"
    if npu_arch == 2201 and _BF16_CAST.match(call[1]) and not _NUMBER.match(arguments[-1]):
        return "scalar_bf16_cast", "converts a bfloat16_t scalar"
    return None


def _check_value(statement: str, types: dict[str, str], is_promoted: bool) -> tuple[str, str] | None:
    def type_of(value: str) -> str:
        name = value.partition("(")[0]
        return types.get(name) or types.get(name.rpartition("_")[0], "")

    if cast := _CAST.match(statement):
        ends = (cast[1], type_of(cast[2]))
        # A widening to double is judged by what is done with the result: printf's arguments are widened too.
        if ends[1] == "double" and ends[0] != "double":
            return "double_in_kernel", "converts a double at run time"
        if "float" in ends and any(_UNSIGNED.search(end) for end in ends):
            return "unsigned_float_cast", "converts between float and an unsigned type at run time"
    elif operation := _OPERATION.match(statement):
        operands = {type_of(operand) for operand in operation.groups()}
        if "double" in operands or (is_promoted and "float" in operands):
            return "double_in_kernel", "computes in double"
    return None
