"""The profiler core: collectors record, readers yield one model, and analysis reads only that model."""

from orchestrator.profiling.recording import summarize_recording

__all__ = ["summarize_recording"]
