"""The rules for kernel.py that hold for every backend."""

import ast
import re
from collections.abc import Iterable, Iterator

from orchestrator.model.findings import Finding
from orchestrator.task.lint.modules import Module

_LOADS = re.compile(r"torch\.(ops|classes)\.load_library|ctypes\.(CDLL|PyDLL|[cp]y?dll\.LoadLibrary)")
_COMPILES = re.compile(r"torch\.utils\.cpp_extension\.load(_inline)?|setuptools\.setup|cmake\..*")
_RUNS_PROGRAM = re.compile(r"subprocess\.\w+|os\.(system|popen|exec\w+|spawn\w+|posix_spawnp?)")
_BUILD_TOOL = re.compile(
    r"(?:^|[\s/;&|])(cmake|make|ninja|bisheng|ccec|g\+\+|gcc|cc|c\+\+|clang(?:\+\+)?|setup\.py|[\w-]+\.sh)(?=$|[\s;&|])"
)
_SOURCE_NAMES = ("kernel_src", "host_tiling_src", "python_bind_src")
_CPP = re.compile(
    r'^\s*(?:#\s*include\s*[<"]|(?:extern "C" )?__(?:global|aicore)__|PYBIND11_MODULE\(|TORCH_LIBRARY\w*\()'
    r"(?s:.*)\{(?s:.*);(?s:.*)\}",
    re.MULTILINE,
)
_NUMBERED_DEVICE = re.compile(r"(npu|cuda):\d+")
_SELECTS_DEVICE = re.compile(r"(torch|torch_npu)\.(npu|cuda)\.(set_device|device)")


def lint_classes(kernel: Module) -> list[Finding]:
    classes = [node for node in kernel.body if isinstance(node, ast.ClassDef)]
    findings = [
        kernel.finding(
            node,
            kind="contract",
            message=f"{node.name} is a public class, and only ModelNew may be one.",
            hint=f"Name it _{node.name} if it is a helper.",
        )
        for node in classes
        if node.name != "ModelNew" and not node.name.startswith("_")
    ]
    if kernel.defines("ModelNew"):
        return findings
    message = f"{kernel.file} does not define ModelNew."
    hint = "docs/tasks.md says what each file must define."
    return [kernel.finding(classes[0] if classes else None, kind="contract", message=message, hint=hint)]


def lint_wrapper(module: Module) -> list[Finding]:
    findings = [*_loads_at_import(module), *_builds(module), *_embedded_sources(module), *_devices(module)]
    return sorted(findings, key=lambda finding: finding.line or 0)


def _loads_at_import(module: Module) -> Iterator[Finding]:
    for call in _executed_calls(module.body):
        if name := _loader_behind(module, call, set()):
            yield module.finding(
                call,
                kind="load_at_import",
                message=f"{name} runs when the file is imported.",
                hint="Load the library in the first forward(): WA imports this file before it builds.",
            )


def _executed_calls(nodes: Iterable[ast.AST]) -> Iterator[ast.Call]:
    """Of a function, only the decorators and the defaults run when it is defined."""
    for node in nodes:
        if isinstance(node, ast.Call):
            yield node
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            yield from _executed_calls([node.args, *getattr(node, "decorator_list", ())])
        else:
            yield from _executed_calls(ast.iter_child_nodes(node))


def _loader_behind(module: Module, call: ast.Call, entered: set[str]) -> str | None:
    name = module.name_of(call.func)
    if _LOADS.fullmatch(name) or _COMPILES.fullmatch(name):
        return name
    if (callee := name.rpartition(".")[2]) in entered or name.partition(".")[0] in module.imports.values():
        return None
    entered.add(callee)
    for function in _functions_named(module, callee):
        for inner in _executed_calls(function.body):
            if loader := _loader_behind(module, inner, entered):
                return loader
    return None


def _functions_named(module: Module, name: str) -> Iterator[ast.FunctionDef]:
    """Calling a class runs its constructor."""
    for node in module.nodes:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            yield node
        elif isinstance(node, ast.ClassDef) and node.name == name:
            yield from (
                item for item in node.body if isinstance(item, ast.FunctionDef) and item.name == "__init__"
            )


def _builds(module: Module) -> Iterator[Finding]:
    hint = "The harness builds the project. kernel.py only loads the result."
    for call, name in module.calls():
        if _COMPILES.fullmatch(name):
            yield module.finding(call, kind="build_in_python", message=f"{name} compiles.", hint=hint)
        elif _RUNS_PROGRAM.fullmatch(name) and (tool := _BUILD_TOOL.search(_command_of(module, call))):
            yield module.finding(call, kind="build_in_python", message=f"{name} runs {tool[1]}.", hint=hint)


def _command_of(module: Module, call: ast.Call) -> str:
    if not call.args or any(_strings_in(module, call.args[0])):
        return " ".join(_strings_in(module, call))
    # A helper's parameter or a loop's variable: any command that the file spells out may end up here.
    lists = [node.elts[0] for node in module.nodes if isinstance(node, ast.List | ast.Tuple) and node.elts]
    helpers = [
        other.args[0]
        for other, name in module.calls()
        if other.args and any(_functions_named(module, name.rpartition(".")[2]))
    ]
    return " ".join(
        text.partition(" ")[0] for start in (*lists, *helpers) for text in _strings_in(module, start, steps=0)
    )


def _strings_in(module: Module, expression: ast.expr, steps: int = 3) -> Iterator[str]:
    for node in ast.walk(expression):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.expr) and steps:
            for value in module.values_of(node):
                yield from _strings_in(module, value, steps - 1)


def _embedded_sources(module: Module) -> Iterator[Finding]:
    docstrings = {node.value for node in module.nodes if isinstance(node, ast.Expr)}
    places: dict[int, ast.expr] = {}
    for node in module.nodes:
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
            if ast.unparse(node).rpartition(".")[2] in _SOURCE_NAMES:
                places.setdefault(node.lineno, node)
        elif isinstance(node, ast.Constant | ast.JoinedStr) and node not in docstrings:
            text = "".join(_strings_in(module, node, steps=0))
            if _CPP.search(text):
                places.setdefault(node.lineno, node)
    for place in places.values():
        yield module.finding(
            place,
            kind="source_in_string",
            message="This holds C++ source in a string.",
            hint="Keep C++ in files of the CMake project, where it is built and its errors have lines.",
        )


def _devices(module: Module) -> Iterator[Finding]:
    for node in module.nodes:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "npu":
            yield module.finding(
                node,
                kind="device_move",
                message=".npu() moves a tensor to a device of its own choice.",
                hint="Inputs and weights arrive on the device. Make other tensors with device=x.device.",
            )
        elif isinstance(node, ast.Call | ast.Subscript) and (
            _sets_visible_devices(module, node)
            or (isinstance(node, ast.Call) and _names_device(module, node))
        ):
            yield module.finding(
                node,
                kind="device_id",
                message="This fixes the number of the device.",
                hint="The harness chooses the card. Use the inputs' own, x.device.",
            )


def _names_device(module: Module, call: ast.Call) -> bool:
    name = module.name_of(call.func)
    takes_number = name == "torch.device" or bool(_SELECTS_DEVICE.fullmatch(name))
    takes_device = takes_number or name.endswith((".to", ".set_default_device"))
    keywords = [keyword.value for keyword in call.keywords if keyword.arg in ("device", "map_location")]
    positional = [*call.args, *(keyword.value for keyword in call.keywords)] if takes_device else []
    texts = [value for argument in (*positional, *keywords) for value in module.constants(argument)]
    numbers = [
        value
        for argument in (*keywords, *(positional if takes_number else ()))
        for value in module.constants(argument)
    ]
    return int in map(type, numbers) or any(_NUMBERED_DEVICE.fullmatch(str(text)) for text in texts)


def _sets_visible_devices(module: Module, node: ast.Call | ast.Subscript) -> bool:
    if isinstance(node, ast.Subscript):
        sets = isinstance(node.ctx, ast.Store) and module.name_of(node.value) == "os.environ"
    else:
        sets = module.name_of(node.func) in ("os.putenv", "os.environ.setdefault", "os.environ.update")
    return sets and "_VISIBLE_DEVICES" in " ".join([ast.unparse(node), *_strings_in(module, node)])
