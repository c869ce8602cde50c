"""The profiler core: collectors record, readers yield one model, and analysis reads only that model.

The names below are public. They are imported on first use, because reading tables loads polars.
"""

from typing import TYPE_CHECKING

from orchestrator.system.lazy import exported_lazily

if TYPE_CHECKING:
    from orchestrator.profiling.merge.merger import merge_chrome_traces as merge_chrome_traces
    from orchestrator.profiling.ncu.capture import run_ncu_profile as run_ncu_profile
    from orchestrator.profiling.report_model import ProfileReport as ProfileReport
    from orchestrator.profiling.reporting import read_block as read_block
    from orchestrator.profiling.reporting import report_profile as report_profile

__all__, __getattr__ = exported_lazily(
    __name__,
    {
        "ProfileReport": "report_model",
        "merge_chrome_traces": "merge.merger",
        "run_ncu_profile": "ncu.capture",
        "read_block": "reporting",
        "report_profile": "reporting",
    },
)
