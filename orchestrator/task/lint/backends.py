"""That kernel.py reaches a kernel: a registered operator for AscendC, a launch for Triton."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from orchestrator.model.findings import Finding
from orchestrator.task import operators
from orchestrator.task.cpp_sources import cpp_sources
from orchestrator.task.lint.modules import Module
from orchestrator.task.model import Task

_REGISTRATION = re.compile(r"\bTORCH_LIBRARY(?:_FRAGMENT|_IMPL)?\s*\(\s*(\w+)\s*,")
_TORCHS_OWN = ("aten", "prim", "prims", "load_library", "loaded_libraries", "import_module")


def lint_backend(task: Task, modules: list[Module]) -> list[Finding]:
    sources = "\n".join(cpp_sources(task))
    reached = _lint_operator_call(sources, modules) if task.backend == "ascendc" else _lint_launch(modules)
    return [*reached, *(finding for module in modules for finding in _vendor_calls(task, sources, module))]


def _vendor_calls(task: Task, sources: str, module: Module) -> Iterator[Finding]:
    """The emulator lacks these, so at run time they would give no verdict."""
    for call, name in module.calls():
        if vendors := re.fullmatch(r"(?:torch_npu|torch\.ops\.npu)\.(npu_\w+)(?:\.default)?", name):
            is_own = name.startswith("torch.ops") and re.search(rf"\b{vendors[1]}\b", sources)
            if not (
                is_own
                or operators.is_free(vendors[1])
                or operators.is_allowed(vendors[1], task.checks.allow_ops)
            ):
                yield operators.heavy_finding(vendors[1], is_vendors=True, file=module.file, line=call.lineno)


def _lint_operator_call(sources: str, modules: list[Module]) -> list[Finding]:
    registered = set(_REGISTRATION.findall(sources))
    used = [(module, *use) for module in modules for use in _operators_in(module)]
    # A namespace in capitals is a macro, which may stand for any.
    is_unknown = not registered or any(name.isupper() for name in registered)
    if any(is_unknown or namespace in (*registered, "?") for _, _, namespace in used):
        return []
    expected = (
        " or ".join(f"torch.ops.{name}" for name in sorted(registered) if not is_unknown) or "torch.ops"
    )
    module, node, namespace = used[0] if used else (modules[0], _model(modules[0]), None)
    return [
        module.finding(
            node,
            kind="no_operator_call",
            message=f"This calls torch.ops.{namespace}, but the project registers {expected}."
            if namespace
            else f"ModelNew calls no operator of {expected}.",
            hint="forward() must return what the project's own operator computes.",
        )
    ]


def _operators_in(module: Module) -> Iterator[tuple[ast.expr, str]]:
    """Uses of an operator, with its namespace. One that is stored or passed on may be called elsewhere."""
    discarded = {node.value for node in module.nodes if isinstance(node, ast.Expr)}
    for node in module.nodes:
        if isinstance(node, ast.Attribute | ast.Call | ast.Name) and node not in discarded:
            parts = module.name_of(node).split(".")
            if parts[:2] == ["torch", "ops"] and len(parts) > 3 and parts[2] not in _TORCHS_OWN:
                yield node, parts[2]


def _lint_launch(modules: list[Module]) -> list[Finding]:
    kernels = [(module, node) for module in modules for node in triton_kernels(module)]
    if not kernels and _imports_a_library(modules):
        return []
    if not kernels:
        message = "There is no Triton kernel."
        hint = "Decorate one with @triton.jit, and launch it in forward()."
        return [modules[0].finding(_model(modules[0]), kind="no_triton_kernel", message=message, hint=hint)]
    if any(_launches(module) for module in modules):
        return []
    module, kernel = kernels[0]
    message, hint = f"{kernel.name} is never launched.", f"Call {kernel.name}[grid](...) from forward()."
    return [module.finding(kernel, kind="no_triton_launch", message=message, hint=hint)]


def _imports_a_library(modules: list[Module]) -> bool:
    """Its kernels are not in the task. Verifying shows whether one is launched."""
    local = {part for module in modules for part in Path(module.file).with_suffix("").parts}
    imported = {name.partition(".")[0] for module in modules for name in module.imports.values()}
    usual = {"", "torch", "torch_npu", "triton", "numpy", "reference"}
    return bool(imported - local - sys.stdlib_module_names - usual)


def triton_kernels(module: Module) -> list[ast.FunctionDef]:
    return [node for node in module.nodes if isinstance(node, ast.FunctionDef) and _is_jitted(module, node)]


def _is_jitted(module: Module, function: ast.FunctionDef) -> bool:
    decorators = (node.func if isinstance(node, ast.Call) else node for node in function.decorator_list)
    return any(re.fullmatch(r"triton\.(.*\.)?jit", module.name_of(decorator)) for decorator in decorators)


def _launches(module: Module) -> bool:
    """Kernels are often chosen or wrapped at run time, so any `name[...](...)` counts."""
    callees = (value for call, _ in module.calls() for value in (call.func, *module.values_of(call.func)))
    return any(isinstance(callee, ast.Subscript) for callee in callees)


def _model(kernel: Module) -> ast.ClassDef | None:
    return next(
        (node for node in kernel.body if isinstance(node, ast.ClassDef) and node.name == "ModelNew"), None
    )
