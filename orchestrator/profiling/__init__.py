"""The profiler core: readers yield one model, which analysis and renderers read."""
