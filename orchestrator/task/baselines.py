"""What a task says that it must be as fast as."""

import msgspec

from orchestrator.model.errors import UsageError
from orchestrator.task.checks import Baselines
from orchestrator.task.model import Task, load_task


def named_baselines(task: Task) -> dict[str, Task | str]:
    """Each is another task, or a file of this one."""
    stated = task.checks.baselines
    named = msgspec.structs.asdict(stated) if isinstance(stated, Baselines) else {}
    return {role: _baseline(task, role, name) for role, name in named.items() if name not in (None, "none")}


def _baseline(task: Task, role: str, name: str) -> Task | str:
    path = (task.directory / name).resolve()
    if path.is_dir() and path != task.directory:
        return load_task(path)
    is_inside = path.is_relative_to(task.directory) and path != task.kernel
    if is_inside and path.suffix == ".py" and path.is_file():
        return task.relative(path)
    raise UsageError(
        f"The baseline `{role}: {name}` is neither another task nor another .py file of this one.",
        "Give a path from the task's folder.",
    )
