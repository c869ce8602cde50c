"""Puts a build's libraries where the task's own kernel.py looks for them."""

import json
import shutil
from pathlib import Path

from orchestrator.system.cache import recall
from orchestrator.system.files import replacing, write_atomically
from orchestrator.task.model import Task
from orchestrator.task.workspace import BUILD_FOLDER, Workspace

_RECORD = ".orchestrate-in-place.json"


def install_in_place(task: Task, workspace: Workspace) -> Path:
    """Returns the main library. Of what was there, only libraries that we put there before are removed."""
    folder = task.directory / task.project_dir / BUILD_FOLDER
    names = [path.relative_to(workspace.build).as_posix() for path in workspace.shared_objects()]
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        # Replaced, not rewritten: a running process may have the old one mapped.
        with replacing(folder / name) as partial:
            shutil.copy(workspace.build / name, partial)
    earlier = recall(folder / _RECORD, list[str]) or []
    for path in list(folder.rglob("*.so*")):
        if (name := path.relative_to(folder).as_posix()) in earlier and name not in names:
            path.unlink()
    write_atomically(folder / _RECORD, json.dumps(names))
    return folder / workspace.main_library().relative_to(workspace.build)
