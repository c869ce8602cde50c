"""The names of the kernels that a task defines."""

import re

from orchestrator.task.cpp_sources import cpp_sources
from orchestrator.task.lint.backends import triton_kernels
from orchestrator.task.lint.modules import kernel_modules
from orchestrator.task.model import Task

_ASCENDC_KERNEL = re.compile(r"__global__\b[^;{]*?\bvoid\s+(\w+)\s*\(")


def defined_kernels(task: Task) -> list[str]:
    in_python = [node.name for module in kernel_modules(task) for node in triton_kernels(module)]
    return [*in_python, *(name for text in cpp_sources(task) for name in _ASCENDC_KERNEL.findall(text))]
