"""Checks a task's contract from its syntax trees, without running any of it."""

import ast
import warnings
from pathlib import Path

from orchestrator.findings import ErrorSource, Finding
from orchestrator.task.model import Task

INPUT_FACTORIES = ("get_input_groups", "get_inputs_dyn_list", "get_inputs")
"""In order of precedence. All but the last give many cases."""


def lint_project(task: Task) -> list[Finding]:
    if (task.directory / task.project_dir / "CMakeLists.txt").is_file():
        return []
    return [
        Finding(
            kind="contract",
            message=f"The task has no {task.project_dir}/CMakeLists.txt.",
            hint="An AscendC task is built with CMake; `orchestrate new` shows the layout.",
        )
    ]


def lint_models(task: Task) -> list[Finding]:
    return [
        *_require_names(task, task.kernel, "contract", "kernel", [("ModelNew",)]),
        *_require_names(
            task,
            task.reference,
            "reference_error",
            "ref",
            [("Model",), ("get_init_inputs",), INPUT_FACTORIES],
        ),
    ]


def _require_names(
    task: Task, path: Path, kind: str, source: ErrorSource, required: list[tuple[str, ...]]
) -> list[Finding]:
    """Each entry of `required` lists alternatives."""
    file = task.relative(path)

    def finding(message: str, hint: str, line: int | None = None) -> Finding:
        return Finding(kind=kind, source=source, message=message, hint=hint, file=file, line=line)

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(path.read_bytes())
    except OSError as error:
        hint = "A task needs kernel.py and reference.py; --kernel and --ref name other files."
        return [finding(f"Cannot read {file}: {error.strerror}.", hint)]
    except (SyntaxError, ValueError) as error:
        message = f"{file} is not valid Python: {getattr(error, 'msg', error)}."
        return [finding(message, "Correct it, and save it as UTF-8.", getattr(error, "lineno", None) or None)]
    defined = _bound_names(tree)
    return [
        finding(f"{file} does not define {names[-1]}.", "docs/tasks.md describes what each file must define.")
        for names in required
        if defined.isdisjoint((*names, "*"))
    ]


def _bound_names(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names
