"""Keys of task.yaml that are ignored, as other programs' keys must be, but look meant for us or for WA."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from orchestrator.model.findings import Finding

_KNOWN: Mapping[str, Sequence[str]] = {
    "name": (),
    "description": (),
    "arch": (),
    "editable_files": (),
    "data_files": (),
    "devices": (),
    "constraints": (),
    "orchestrate": (),
    "worker": ("urls",),
    "eval": ("timeout", "num_cases"),
    "metric": ("primary", "lower_is_better", "improvement_threshold"),
    "smoke_test": ("script", "timeout"),
    "code_checker": ("enabled",),
    "agent": ("ref_file", "max_rounds"),
    "ascendc": ("op_dir", "ascendc_op_dir", "project_dir", "ascendc_project_dir"),
    "catlass": ("root", "op_dir"),
}
_LIKENESS = 0.8


def misspellings(
    document: Mapping[str, Any], editable_files: Sequence[str], folder: Path
) -> Iterator[Finding]:
    for key, value in document.items():
        yield from _near_miss(key, list(_KNOWN), f"The key {key!r} is ignored.")
        if not isinstance(value, dict):
            continue
        for inner in map(str, value):
            yield from _near_miss(inner, _KNOWN.get(key, ()), f"The key {inner!r} under {key} is ignored.")
    for name in editable_files:
        yield from _near_miss(
            Path(name).name,
            _names_in((folder / name).parent),
            f"editable_files lists {name}, which does not exist.",
        )


def _names_in(folder: Path) -> list[str]:
    try:
        return [path.name for path in folder.iterdir()]
    except (OSError, ValueError):
        return []


def _near_miss(word: str, known: Sequence[str], message: str) -> Iterator[Finding]:
    if word not in known and (nearest := difflib.get_close_matches(word.lower(), known, 1, _LIKENESS)):
        yield Finding(
            kind="setting_misspelt",
            severity="warning",
            source="infra",
            message=message,
            hint=f"Did you mean {nearest[0]}?",
            file="task.yaml",
        )
