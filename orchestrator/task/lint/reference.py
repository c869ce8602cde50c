"""That the reference is complete."""

import ast
from collections.abc import Iterator

import msgspec

from orchestrator.model.findings import Finding
from orchestrator.task.lint.modules import Module, read_module
from orchestrator.task.model import INPUT_FACTORIES, Task

_HINT = "docs/tasks.md says what each file must define."


def lint_reference(task: Task) -> list[Finding]:
    module = read_module(task, task.reference)
    findings = _missing_parts(module) if isinstance(module, Module) else [module]
    return [msgspec.structs.replace(finding, kind="reference_error", source="ref") for finding in findings]


def _missing_parts(module: Module) -> Iterator[Finding]:
    for alternatives in (("Model",), ("get_init_inputs",), INPUT_FACTORIES):
        if not any(map(module.defines, alternatives)):
            yield module.finding(None, "", f"{module.file} does not define {alternatives[-1]}.", _HINT)
    # The last definition is the one that counts.
    latest = {node.name: node for node in module.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}
    needed: list[ast.stmt | None] = [
        latest.get("get_init_inputs"),
        next(filter(None, map(latest.get, INPUT_FACTORIES)), None),
    ]
    if isinstance(model := latest.get("Model"), ast.ClassDef):
        methods = {item.name: item for item in model.body if isinstance(item, ast.FunctionDef)}
        needed.append(methods.get("forward"))
        inherits_none = all(module.name_of(base) == "torch.nn.Module" for base in model.bases)
        if inherits_none and not {"forward", "__call__"} & methods.keys():
            yield module.finding(model, "", "Model has no forward().", _HINT)
    for function in needed:
        if isinstance(function, ast.FunctionDef) and all(map(_is_placeholder, function.body)):
            yield module.finding(function, "", f"{function.name}() is not written yet.", _HINT)


def _is_placeholder(statement: ast.stmt) -> bool:
    is_bare_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return (
        is_bare_constant
        or isinstance(statement, ast.Pass)
        or ast.unparse(statement).startswith("raise NotImplementedError")
    )
