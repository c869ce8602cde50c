"""Makes device code tell the runtime what no API call does: raw accesses, scalar work, and its own calls.

The hooks go in before optimisation, so each access of the source has exactly one, whatever is inlined later.
emulator/code_hooks.h declares them.
"""

import re
from collections.abc import Collection

from . import gm_variables, local_arrays, local_variables, loop_turns, thread_hooks, vector_functions
from .ir import CALL, Function, Module, operands, size_of, value_of
from .pointer_origins import PointerOrigins

_DECLARATIONS = """
declare ptr @ascemu_load(ptr, i64, i32, i1 zeroext, ptr, i32)
declare void @ascemu_store(ptr, ptr, i64, i32, i1 zeroext, ptr, i32)
declare void @ascemu_pointer_origin(ptr)
declare void @ascemu_scalar_work(i32, ptr, i32)
declare void @ascemu_slow_scalar_work(i32, i32)
declare void @ascemu_enter(ptr, ptr, i32)
declare void @ascemu_leave()
declare void @ascemu_vector_call_on_cube(ptr, ptr, i32)
"""
_ACCESS = re.compile(r"  (?:(%\S+) = load|store) (?:volatile )?(?!atomic)(.*)")
_QUALIFIED_ACCESS = re.compile(r"(?:, |@llvm\.mem\S+\()ptr addrspace\(")
_MEMORY_CALL = re.compile(r"@llvm\.mem(cpy|move|set)\.")
_TEMPLATE_ARGUMENTS = re.compile(r"(?<=[^<])(?<!\boperator)<.*")
_LOCATION = re.compile(r", !dbg !\d+")
_WITH_RESULTS_IN_MEMORY = ("@sincosf", "@modff", "@frexpf", "@remquof")
_UB = 2
_SPACE = re.compile(r"ptr addrspace\((\d)\)")
_VARIABLE = re.compile(r'alloca (\[.*\]|%"[^"]*"|%[\w.]+), align ')
_TYPE = re.compile(r'ptr addrspace\(\d\)|<?[<[{].*[]}>]|%"[^"]*"|\S+')
_WORK = re.compile(
    r"  (?:%\S+ = )?(?:f?(?:add|sub|mul|neg)|[suf](?:div|rem)|shl|[al]shr|and|x?or|[if]cmp|select|[su]itofp|"
    r"fpto[su]i|fpext|fptrunc|br i1|switch|call|invoke) "
)
_FLOAT_WORK = re.compile(r" = (?:f(?:add|sub|mul|neg|cmp)|[su]itofp|fpto[su]i|fpext|fptrunc) |@llvm\.fmuladd")
# A division of integers by a constant becomes shifts and products.
_DIVISION = re.compile(r" = (?:f(?:div|rem) |[su](?:div|rem) [^,]*, %)|call [^@]*@(?:llvm\.|_Z4)?sqrtf?[.(I]")


def instrument(
    module: Module, device_functions: Collection[Function], dropped: Collection[Function] = ()
) -> None:
    """`dropped` are the calls that do nothing on this kind of core."""
    local_arrays.place(module, device_functions)
    of_threads = thread_hooks.thread_code(device_functions)
    for function in device_functions:
        # A pure SIMT kernel may pass the standard library a plain pointer into UB.
        may_reach_ub = function.owner == "system" and function in of_threads
        if function.owner == "user" or may_reach_ub or _QUALIFIED_ACCESS.search(function.text):
            function.text = _Instrumenter(function, dropped, function in of_threads).text()
    if of_threads:
        thread_hooks.limit_pure_kernels(module)
        module.head += thread_hooks.DECLARATIONS
    loop_turns.answer(module)
    vector_functions.enclose(module, device_functions)
    gm_variables.announce(module, device_functions)
    module.head += _DECLARATIONS + local_variables.DEFINITIONS


class _Instrumenter:
    def __init__(self, function: Function, dropped: Collection[Function], is_of_threads: bool) -> None:
        self._function = function
        self._dropped = dropped
        self._string = function.module.string
        self._is_users = function.owner == "user"
        self._lines: list[str] = []
        self._origins = PointerOrigins(function)
        self._variables = local_variables.LocalVariables(function)
        self._temporaries = self._origins.shadows() + self._variables.shadows()
        self._threads = thread_hooks.ThreadHooks(function, self._site) if is_of_threads else None
        self._temporaries += self._threads.entry() if self._threads else []
        self._position = 0
        self._names = 0
        self._instruction = ""
        self._work: list[str] = []
        self._work_index = 0

    def text(self) -> str:
        heading, entry, *body = self._function.lines
        is_returning = False
        for self._position, line in enumerate(body):
            if not line.startswith("  "):
                self._end_block()
                self._lines.append(line)
                # An invoke's normal destination is the next block.
                if is_returning and line:
                    self._emit("call void @ascemu_leave()")
                    is_returning = False
                continue
            self._instruction = line
            self._lines += self._origins.beside(line)
            for hook in self._threads.before(self._position) if self._threads else ():
                self._emit(hook)
            call = CALL.match(line)
            if _WORK.match(line) and not (call and call[1].startswith("@llvm.lifetime")):
                self._count_work()
            callee = call and self._function.module.functions.get(call[1])
            if self._threads and self._is_users and call and callee and callee.owner != "user":
                self._note_origin_of_first(operands(call[2]))
            if self._is_users and callee and callee in self._dropped:
                name = _TEMPLATE_ARGUMENTS.sub("", callee.origin.name)
                self._emit(f"call void @ascemu_vector_call_on_cube({self._string(name)}, {self._site()})")
            if self._is_users and callee and (callee.owner == "user" or vector_functions.is_start(callee)):
                name = _TEMPLATE_ARGUMENTS.sub("", callee.origin.name)
                self._emit(f"call void @ascemu_enter({self._string(name)}, {self._site()})")
                self._lines.append(line)
                is_returning = " to label " in line
                if not is_returning:
                    self._emit("call void @ascemu_leave()")
            elif instructions := self._variables.instead_of(line):
                self._lines += (_located(each, line) for each in instructions)
            elif not self._replace(line, call):
                self._lines.append(line)
        return "\n".join([heading, entry, *self._temporaries, *self._lines])

    def _count_work(self) -> None:
        if not self._work:
            self._work_index = len(self._lines)
        self._work.append(self._instruction)

    def _end_block(self) -> None:
        if self._work and self._is_users:
            hook = f"call void @ascemu_scalar_work(i32 {len(self._work)}, {self._site(self._work[0])})"
            hooks = [hook]
            floats, divisions = (
                sum(1 for line in self._work if sort.search(line)) for sort in (_FLOAT_WORK, _DIVISION)
            )
            if self._threads:
                hooks = thread_hooks.counting(self._function.module, self._work, divisions, self._new_name())
            elif floats or divisions:
                hooks.append(f"call void @ascemu_slow_scalar_work(i32 {floats}, i32 {divisions})")
            self._lines[self._work_index : self._work_index] = [
                _located(each, self._work[0]) for each in hooks
            ]
        self._work = []

    def _replace(self, line: str, call: re.Match[str] | None) -> bool:
        """Emits the hooks in place of a raw access. False for any other instruction."""
        if call and (kind := _MEMORY_CALL.match(call[1])):
            target, source, length, _ = operands(call[2])
            size = f"i64 {value_of(length)}"
            self._check_within_variable(target, size)
            self._check_within_variable(source, size)
            if not (self._is_raw(target) or (kind[1] != "set" and self._is_raw(source))):
                return False
            if kind[1] == "set":
                self._fill(target, source, size)
            else:
                self._store(target, self._load(source, size, False), size, False)
            return True
        if call and self._threads and call[1] in _WITH_RESULTS_IN_MEMORY:
            self._pass_temporaries(line, call)
            return True
        if call and self._threads and call[1] == "@clock":
            self._lines.append(line.replace("@clock(", "@ascemu_thread_clock("))
            return True
        access = _ACCESS.match(line)
        if access is None:
            return False
        value, pointer, *_ = operands(access[2])
        type_name = next(_TYPE.finditer(value))[0]
        size = size_of(type_name)
        self._check_within_variable(pointer, size)
        # The cores share one copy of a global variable here, which the runtime owns up to.
        changes_a_global = self._is_users and not access[1] and "@" in pointer
        if not (self._is_raw(pointer) or changes_a_global):
            return False
        is_integer = type_name.startswith("i")
        if access[1]:
            self._emit(
                f"{access[1]} = load {type_name}, ptr {self._load(pointer, size, is_integer)}, align 1"
            )
        else:
            temporary = self._new_name()
            self._temporaries.append(f"  {temporary} = alloca {type_name}")
            self._emit(f"store {value}, ptr {temporary}")
            self._store(pointer, temporary, size, is_integer)
        return True

    def _pass_temporaries(self, line: str, call: re.Match[str]) -> None:
        """The host's maths cannot write where a thread's pointers lead."""
        results = {each: self._new_name() for each in operands(call[2]) if each.startswith("ptr ")}
        self._temporaries += [f"  {each} = alloca i32" for each in results.values()]
        arguments = (f"ptr {results[each]}" if each in results else each for each in operands(call[2]))
        self._lines.append(line.replace(", ".join(operands(call[2])), ", ".join(arguments)))
        for pointer, temporary in results.items():
            self._store(pointer, temporary, "i64 4", False)

    def _is_raw(self, pointer: str) -> bool:
        """Whether it may point into GM or UB. A variable or a member of `this` does not."""
        if _SPACE.match(pointer):
            return True
        base, _ = self._base_of(pointer)
        definition = self._function.values.get(base, "")
        if base == "%this1" and self._function.has_captures:
            return False  # In a pure SIMT kernel they are the parameters.
        may_be_raw = self._threads is not None or (self._is_users and base != "%this1")
        return may_be_raw and definition != "" and not definition.startswith("alloca ")

    def _base_of(self, pointer: str) -> tuple[str, bool]:
        """What it is an element or a member of, and whether a variable index leads from there."""
        base, is_indexed = value_of(pointer), False
        while (definition := self._function.values.get(base, "")).startswith("getelementptr "):
            _, start, *indices = operands(definition)
            base = value_of(start)
            is_indexed |= any("%" in each for each in indices)
        return base, is_indexed

    def _check_within_variable(self, pointer: str, size: str) -> None:
        if not (self._threads and self._is_users and pointer.startswith("ptr ")):
            return
        base, is_indexed = self._base_of(pointer)
        if is_indexed and (variable := _VARIABLE.match(self._function.values.get(base, ""))):
            bounds = f"ptr {base}, {size_of(variable[1])}, {self._string(base[1:].partition('.')[0])}"
            self._emit(f"call void @ascemu.within(ptr {value_of(pointer)}, {size}, {bounds}, {self._site()})")

    def _note_origin_of_first(self, arguments: list[str]) -> None:
        """An atomic or the like reaches UB through it, with no hook of its own."""
        if arguments and (space := _SPACE.match(arguments[0])) and int(space[1]) == _UB:
            self._plain(arguments[0])

    def _load(self, pointer: str, size: str, is_integer: bool) -> str:
        address, space = self._plain(pointer)
        if not self._is_raw(pointer):
            return address
        loaded = self._new_name()
        prefix, details = self._access(space, is_integer)
        self._emit(f"{loaded} = call ptr {prefix}_load(ptr {address}, {size}, {details})")
        return loaded

    def _store(self, pointer: str, value: str, size: str, is_integer: bool) -> None:
        address, space = self._plain(pointer)
        prefix, details = self._access(space, is_integer)
        self._emit(f"call void {prefix}_store(ptr {address}, ptr {value}, {size}, {details})")

    def _access(self, space: int, is_integer: bool) -> tuple[str, str]:
        """The start of the hook's name, and its last arguments."""
        if self._threads:
            return (
                "@ascemu_thread",
                f"{self._threads.point(self._position, space, is_integer)}, {thread_hooks.DEPTH}",
            )
        return "@ascemu", f"i32 {space}, i1 zeroext {int(is_integer)}, {self._site()}"

    def _fill(self, pointer: str, byte: str, size: str) -> None:
        stack, filled = self._new_name(), self._new_name()
        self._emit(f"{stack} = call ptr @llvm.stacksave.p0()")
        self._emit(f"{filled} = alloca i8, {size}")
        self._emit(f"call void @llvm.memset.p0.i64(ptr {filled}, {byte}, {size}, i1 false)")
        self._store(pointer, filled, size, False)
        self._emit(f"call void @llvm.stackrestore.p0(ptr {stack})")

    def _plain(self, pointer: str) -> tuple[str, int]:
        """Its value without an address space, and that space."""
        value = re.sub(r"^ptr( addrspace\(\d\))?( noundef| nonnull| align \d+)* ", "", pointer)
        space = _SPACE.match(pointer)
        if space is None:
            return value, 0
        if int(space[1]) == _UB:
            origin = self._without_space(space[0], self._origins.origin_of(value))
            self._emit(f"call void @ascemu_pointer_origin(ptr {origin})")
        return self._without_space(space[0], value), int(space[1])

    def _without_space(self, type_name: str, value: str) -> str:
        plain = self._new_name()
        self._emit(f"{plain} = addrspacecast {type_name} {value} to ptr")
        return plain

    def _site(self, instruction: str | None = None) -> str:
        place = self._function.module.place_of(instruction or self._instruction)
        file, line = place or self._function.origin.place
        return f"{self._string(file)}, i32 {line}"

    def _new_name(self) -> str:
        self._names += 1
        return f"%ascemu.{self._names}"

    def _emit(self, instruction: str) -> None:
        self._lines.append(_located(instruction, self._instruction))


def _located(instruction: str, original: str) -> str:
    """With the original's line, which a crash or a time-out inside a hook is to name."""
    location = _LOCATION.search(original)
    return f"  {instruction}{location[0] if location else ''}"
