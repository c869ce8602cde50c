"""Where a task is built and run."""
