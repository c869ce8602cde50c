"""Create a task from a bundled Copier template."""

from orchestrator.scaffold.new import NewTask, new_task

__all__ = ["NewTask", "new_task"]
