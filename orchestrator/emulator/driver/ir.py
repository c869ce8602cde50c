"""Reads the text of clang's LLVM IR, before any optimisation.

There templates are instantiated, constants are folded, and each operation of the source is an instruction
with its line. Local variables still live on the stack.
"""

import os
import re
from functools import cached_property
from typing import NamedTuple

Place = tuple[str, int]

SYMBOL = r'@(?:[\w.$]+|"[^"]*")'
CALL = re.compile(rf"  (?:%\S+ = )?(?:call|invoke) [^@]*?({SYMBOL})\((.*)")
_HEADING = re.compile(rf"[^@]*({SYMBOL})\(.*?(?:!dbg !(\d+) )?\{{$", re.M)
_ALIAS = re.compile(rf"\n({SYMBOL}) = [\w ]*alias .* ({SYMBOL})$", re.M)
_ANNOTATIONS = re.compile(r"\n@llvm\.global\.annotations = .*")
_ANNOTATION = re.compile(rf"\{{ ptr ({SYMBOL}), ptr ({SYMBOL}), [^}}]* ptr (\S+) \}}")
_NUMBER = re.compile(rf'\n({SYMBOL}) = private .* \{{ i32 (\d+) \}}, section "llvm.metadata"')
_MARK = re.compile(rf'\n({SYMBOL}) = private .* c"ascemu_(\w+)\\00", section "llvm.metadata"')
_LINE_AND_SCOPE = re.compile(r"line: ([1-9]\d*),.* scope: !(\d+)")
_NESTING = re.compile(r'["([{<)]')
_SEPARATOR = re.compile(r'"[^"]*"|[][(){}<>,]')
_LOCATION = re.compile(r"!dbg !(\d+)")
SYSTEM_HEADER = re.compile(r"^/usr/(include|lib)/|/include/c\+\+/|/ziglang/lib/include/")


class Origin(NamedTuple):
    name: str
    place: Place
    is_implicit: bool


class Function:
    def __init__(self, module: "Module", text: str, heading: re.Match[str]) -> None:
        self.module = module
        self.text = text
        self.symbol = heading[1]
        self.marks: set[str] = set()
        """Its qualifiers, such as `aicore`, `host` and `global`; or a kernel's `body` or `stub`."""
        self.numbers: dict[str, int] = {}
        """Of the marks that have one."""
        self._subprogram = heading[2]

    def replace(self, text: str) -> None:
        self.text = text
        for derived in ("lines", "uses", "values"):
            self.__dict__.pop(derived, None)

    def start_with(self, *lines: str) -> None:
        heading, label, rest = self.text.split("\n", 2)
        self.replace("\n".join([heading, label, *lines, rest]))

    @cached_property
    def origin(self) -> Origin:
        node = self.module.node(self._subprogram)
        place = (self.module.file_of(node), int(_field(node, "line") or 0))
        return Origin(_string(node, "name"), place, "DIFlagArtificial" in node)

    @cached_property
    def owner(self) -> str:
        """`user`, `emulator` or `system`."""
        return self.module.owner_of(self.origin.place[0])

    @cached_property
    def has_captures(self) -> bool:
        """Whether its `this` is a lambda's."""
        return re.search(r"%class\.anon[\w.]*, ptr %this1,", self.text) is not None

    @cached_property
    def lines(self) -> list[str]:
        # An invoke's destinations, and its location, are on a line of their own.
        return self.text.replace("\n          to label ", " to label ").split("\n")

    @cached_property
    def uses(self) -> list["Function"]:
        """The functions that it calls, or takes the address of."""
        symbols = dict.fromkeys(re.findall(SYMBOL, self.text.partition("\n")[2]))
        return [function for symbol in symbols if (function := self.module.functions.get(symbol))]

    @cached_property
    def values(self) -> dict[str, str]:
        """The instruction that defines each value."""
        return dict(re.findall(r"\n  (%\S+) = (.*)", self.text))


class Module:
    def __init__(self, text: str, root: str) -> None:
        self._root = root
        code, separator, metadata = text.partition("\nattributes #0 = ")
        self._tail = separator + metadata
        self._nodes: dict[str, str] = dict(re.findall(r"\n!(\d+) = (.*)", metadata))
        self._places: dict[str, Place | None] = {}
        self._files: dict[str, str] = {}
        self._strings: dict[str, str] = {}
        self._variables: list[str] = []
        head, *definitions = code.split("\ndefine ")
        self.defined = [
            Function(self, each, heading) for each in definitions if (heading := _HEADING.match(each))
        ]
        self.functions = {function.symbol: function for function in self.defined}
        for alias, symbol in _ALIAS.findall(head):
            if symbol in self.functions:
                self.functions[alias] = self.functions[symbol]
        marks = dict(_MARK.findall(head))
        self.device_symbols: set[str] = set()
        """Those marked __aicore__, even where another source has the definition."""
        numbers = dict(_NUMBER.findall(head))
        for symbol, mark, argument in _ANNOTATION.findall("".join(_ANNOTATIONS.findall(head))):
            if marks.get(mark) == "aicore":
                self.device_symbols.add(symbol)
            if symbol in self.functions and mark in marks:
                self.functions[symbol].marks.add(marks[mark])
                if argument in numbers:
                    self.functions[symbol].numbers[marks[mark]] = int(numbers[argument])
        # The list of annotations would keep every marked function alive after it was inlined.
        self.head = _ANNOTATIONS.sub("", head)

    def text(self) -> str:
        head = self.head + "".join(_constant(name, text) for text, name in self._strings.items())
        head += "".join(self._variables)
        return "\ndefine ".join([head, *(function.text for function in self.defined)]) + self._tail

    def string(self, text: str) -> str:
        """An operand that points to it."""
        return "ptr " + self._strings.setdefault(text, f"@ascemu.text.{len(self._strings)}")

    def variable(self, value: str) -> str:
        """An operand that points to a new one, which starts with that typed value."""
        name = f"@ascemu.variable.{len(self._variables)}"
        self._variables.append(f"\n{name} = private global {value}\n")
        return f"ptr {name}"

    def place_of(self, instruction: str) -> Place | None:
        location = _LOCATION.search(instruction)
        if location and location[1] not in self._places:
            found = _LINE_AND_SCOPE.search(self.node(location[1]))
            self._places[location[1]] = found and (self.file_of(self.node(found[2])), int(found[1]))
        return location and self._places[location[1]]

    def node(self, number: str | None) -> str:
        return self._nodes.get(number or "", "")

    def file_of(self, node: str) -> str:
        number = _field(node, "file")
        if number not in self._files:
            file = self.node(number)
            path = os.path.join(_string(file, "directory"), _string(file, "filename"))  # noqa: PTH118
            self._files[number] = path and os.path.normpath(path)
        return self._files[number]

    def owner_of(self, file: str) -> str:
        if file.startswith(f"{self._root}/"):
            return "emulator"
        return "user" if file and not SYSTEM_HEADER.search(file) else "system"


def reached_from(functions: list[Function]) -> list[Function]:
    """Those, and whatever they use."""
    found, pending = dict.fromkeys(functions), list(functions)
    while pending:
        reached = [each for each in pending.pop().uses if each not in found]
        found |= dict.fromkeys(reached)
        pending += reached
    return list(found)


def operands(text: str) -> list[str]:
    """Splits at the outer commas, up to the bracket that closes the list if there is one."""
    if not _NESTING.search(text):
        return text.split(", ")
    found, depth, start = [], 0, 0
    for mark in _SEPARATOR.finditer(text):
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
        if depth < 0:
            text = text[: mark.start()]
            break
        if depth == 0 and mark[0] == ",":
            found.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*found, text[start:].strip()] if text.strip() else []


def value_of(operand: str) -> str:
    """`%x` of `ptr noundef %x`. For a constant it is its last word."""
    return operand.rpartition(" ")[2]


def size_of(type_name: str) -> str:
    """As an operand."""
    return f"i64 ptrtoint (ptr getelementptr ({type_name}, ptr null, i32 1) to i64)"


def leading_type(text: str) -> str:
    """It ends at the first space outside brackets and quotes."""
    if pointer := re.match(r"ptr addrspace\(\d\)", text):
        return pointer[0]
    depth = 0
    for piece in re.finditer(r'"[^"]*"|[][{}<> ]', text):
        depth += (piece[0] in "[{<") - (piece[0] in "]}>")
        if depth == 0 and piece[0] == " ":
            return text[: piece.start()]
    return text


def _constant(name: str, text: str) -> str:
    data = os.fsencode(text) + b"\0"
    escaped = "".join(f"\\{byte:02x}" for byte in data)
    return f'\n{name} = private unnamed_addr constant [{len(data)} x i8] c"{escaped}"\n'


def _field(node: str, name: str) -> str:
    match = re.search(rf"[ (]{name}: !?(\d+)", node)
    return match[1] if match else ""


def _string(node: str, name: str) -> str:
    match = re.search(rf'[ (]{name}: "([^"]*)"', node)
    text = re.sub(
        r"\\(\\|\w\w)",
        lambda code: chr(int(code[1], 16)) if code[1] != "\\" else "\\",
        match[1] if match else "",
    )
    return os.fsdecode(text.encode("latin-1"))
