from .api.commands import execute_command as execute_command
from .api.commands import profile_bench as profile_bench
from .api.doctor import diagnose as diagnose
from .api.tasks import accept_tasks as accept_tasks
from .api.tasks import build_and_verify as build_and_verify
from .api.tasks import build_tasks as build_tasks
from .api.tasks import lint_tasks as lint_tasks
from .api.tasks import verify_tasks as verify_tasks
from .model.errors import InfraError as InfraError
from .model.errors import OrchestratorError as OrchestratorError
from .model.errors import UsageError as UsageError
from .model.events import Event as Event
from .model.findings import Finding as Finding
from .model.options import Options as Options
from .model.results import Result as Result
from .model.results import Run as Run
from .pipeline.bench.result import BenchResult as BenchResult
from .report.profile import render_profile as render_profile
from .scaffold import new_task as new_task
from .scaffold.mojo.workflow import add_to_mojo_opset as add_to_mojo_opset
from .system.cache_upkeep import cache_usage as cache_usage
from .system.cache_upkeep import clear_cache as clear_cache
from .system.cache_upkeep import trim_cache as trim_cache
from .targets.triton_ascend import setup_triton_ascend as setup_triton_ascend

__version__: str
