"""The adapter for AKG's workspace_autoresearch (WA). `eval_kernel` and `run_script` are public."""

from orchestrator.wa.adapter import eval_kernel
from orchestrator.wa.scripts import run_script

__all__ = ["eval_kernel", "run_script"]
