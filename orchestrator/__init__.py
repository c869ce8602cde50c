"""Scaffold, build, verify and profile Ascend NPU operators.

The names below are the public API; every other module may change. They are imported on first use, which keeps
the command's start-up short.
"""

from typing import TYPE_CHECKING

from orchestrator.system.lazy import exported_lazily

__version__ = "0.1.0"

if TYPE_CHECKING:
    from orchestrator.api.commands import execute_command as execute_command
    from orchestrator.api.commands import profile_bench as profile_bench
    from orchestrator.api.doctor import diagnose as diagnose
    from orchestrator.api.tasks import accept_tasks as accept_tasks
    from orchestrator.api.tasks import build_and_verify as build_and_verify
    from orchestrator.api.tasks import build_tasks as build_tasks
    from orchestrator.api.tasks import lint_tasks as lint_tasks
    from orchestrator.api.tasks import verify_tasks as verify_tasks
    from orchestrator.model.errors import InfraError as InfraError
    from orchestrator.model.errors import OrchestratorError as OrchestratorError
    from orchestrator.model.errors import UsageError as UsageError
    from orchestrator.model.events import Event as Event
    from orchestrator.model.findings import Finding as Finding
    from orchestrator.model.options import Options as Options
    from orchestrator.model.results import Result as Result
    from orchestrator.model.results import Run as Run
    from orchestrator.pipeline.bench.result import BenchResult as BenchResult
    from orchestrator.report.profile import render_profile as render_profile
    from orchestrator.scaffold import new_task as new_task
    from orchestrator.scaffold.mojo.workflow import add_to_mojo_opset as add_to_mojo_opset
    from orchestrator.system.cache_upkeep import cache_usage as cache_usage
    from orchestrator.system.cache_upkeep import clear_cache as clear_cache
    from orchestrator.system.cache_upkeep import trim_cache as trim_cache
    from orchestrator.targets.triton_ascend import setup_triton_ascend as setup_triton_ascend

_HOMES = {
    "BenchResult": "pipeline.bench.result",
    "Event": "model.events",
    "Finding": "model.findings",
    "InfraError": "model.errors",
    "Options": "model.options",
    "OrchestratorError": "model.errors",
    "Result": "model.results",
    "Run": "model.results",
    "UsageError": "model.errors",
    "accept_tasks": "api.tasks",
    "add_to_mojo_opset": "scaffold.mojo.workflow",
    "build_and_verify": "api.tasks",
    "build_tasks": "api.tasks",
    "cache_usage": "system.cache_upkeep",
    "clear_cache": "system.cache_upkeep",
    "diagnose": "api.doctor",
    "execute_command": "api.commands",
    "lint_tasks": "api.tasks",
    "new_task": "scaffold",
    "profile_bench": "api.commands",
    "render_profile": "report.profile",
    "setup_triton_ascend": "targets.triton_ascend",
    "trim_cache": "system.cache_upkeep",
    "verify_tasks": "api.tasks",
}
__all__, __getattr__ = exported_lazily(__name__, _HOMES)
