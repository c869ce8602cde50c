"""Checks a task's contract from its syntax trees, without running any of it."""

from orchestrator.model.findings import Finding
from orchestrator.task.lint.backends import lint_backend
from orchestrator.task.lint.modules import Module, kernel_modules, read_module, with_local_imports
from orchestrator.task.lint.reference import lint_reference
from orchestrator.task.lint.wrapper import lint_classes, lint_wrapper
from orchestrator.task.model import Task


def lint_project(task: Task) -> list[Finding]:
    return [*task.setting_findings, *_lint_layout(task)]


def _lint_layout(task: Task) -> list[Finding]:
    project = task.directory / task.project_dir
    if task.backend != "ascendc" or (project / "CMakeLists.txt").is_file():
        return []
    if scripts := sorted([*task.directory.glob("run.sh"), *project.glob("**/run.sh")]):
        return [
            Finding(
                kind="script_only_project",
                message=f"The task has this script, but no {task.project_dir}/CMakeLists.txt.",
                hint="The build runs CMake, never a script. `orchestrate new` shows the layout.",
                file=task.relative(scripts[0]),
            )
        ]
    return [
        Finding(
            kind="contract",
            message=f"The task has no {task.project_dir}/CMakeLists.txt.",
            hint="An AscendC task is built with CMake; `orchestrate new` shows the layout.",
        )
    ]


def lint_models(task: Task) -> list[Finding]:
    kernel = read_module(task, task.kernel)
    if not isinstance(kernel, Module):
        return [kernel, *lint_reference(task)]
    modules = with_local_imports(task, kernel)
    in_wrapper = [finding for module in modules for finding in lint_wrapper(module)]
    in_backend = lint_backend(task, modules) if kernel.defines("ModelNew") else []
    return [*lint_classes(kernel), *in_backend, *in_wrapper, *lint_reference(task)]


def fixed_weight_seed(task: Task) -> int | None:
    """A ModelNew that reseeds torch, as WA's do with 0, draws the reference's weights only from that seed."""
    for module in kernel_modules(task):
        for call, name in module.calls():
            if name.startswith("torch.") and name.endswith(".manual_seed") and "Generator" not in name:
                seeds = [value for argument in call.args for value in module.constants(argument)]
                return next((seed for seed in seeds if isinstance(seed, int) and 0 <= seed < 2**32), 0)
    return None
