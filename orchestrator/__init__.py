"""Scaffold, build, verify and profile Ascend NPU operators.

The names below are the public API; every other module may change. They are imported on first use, which keeps
the command's start-up short.
"""

from typing import TYPE_CHECKING

from orchestrator.lazy import exported_lazily

__version__ = "0.1.0"

if TYPE_CHECKING:
    from orchestrator.bench.result import BenchResult as BenchResult
    from orchestrator.cache_upkeep import cache_usage as cache_usage
    from orchestrator.cache_upkeep import clear_cache as clear_cache
    from orchestrator.cache_upkeep import trim_cache as trim_cache
    from orchestrator.commands import execute_command as execute_command
    from orchestrator.commands import profile_bench as profile_bench
    from orchestrator.doctor import diagnose as diagnose
    from orchestrator.errors import InfraError as InfraError
    from orchestrator.errors import OrchestratorError as OrchestratorError
    from orchestrator.errors import UsageError as UsageError
    from orchestrator.events import Event as Event
    from orchestrator.findings import Finding as Finding
    from orchestrator.options import Options as Options
    from orchestrator.pipeline import accept_tasks as accept_tasks
    from orchestrator.pipeline import build_and_verify as build_and_verify
    from orchestrator.pipeline import build_tasks as build_tasks
    from orchestrator.pipeline import lint_tasks as lint_tasks
    from orchestrator.pipeline import verify_tasks as verify_tasks
    from orchestrator.report.profile import render_profile as render_profile
    from orchestrator.results import Result as Result
    from orchestrator.results import Run as Run
    from orchestrator.scaffold import new_task as new_task
    from orchestrator.scaffold.mojo.workflow import add_to_mojo_opset as add_to_mojo_opset
    from orchestrator.targets.triton_ascend import setup_triton_ascend as setup_triton_ascend

_HOMES = {
    "BenchResult": "bench.result",
    "Event": "events",
    "Finding": "findings",
    "InfraError": "errors",
    "Options": "options",
    "OrchestratorError": "errors",
    "Result": "results",
    "Run": "results",
    "UsageError": "errors",
    "add_to_mojo_opset": "scaffold.mojo.workflow",
    "setup_triton_ascend": "targets.triton_ascend",
    "accept_tasks": "pipeline",
    "build_and_verify": "pipeline",
    "build_tasks": "pipeline",
    "cache_usage": "cache_upkeep",
    "clear_cache": "cache_upkeep",
    "trim_cache": "cache_upkeep",
    "diagnose": "doctor",
    "execute_command": "commands",
    "lint_tasks": "pipeline",
    "new_task": "scaffold",
    "profile_bench": "commands",
    "render_profile": "report.profile",
    "verify_tasks": "pipeline",
}
__all__, __getattr__ = exported_lazily(__name__, _HOMES)
