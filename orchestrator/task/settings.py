"""Reads task.yaml: WA's keys that bear on a run, and our own `orchestrate:` block."""

import difflib
import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from orchestrator.model.constraints import Comparison, Limit
from orchestrator.model.errors import UsageError
from orchestrator.model.findings import Finding
from orchestrator.model.options import Options, layered
from orchestrator.task.checks import Checks
from orchestrator.task.misspellings import is_outside, misspellings, unusable_data_files
from orchestrator.task.yaml_file import load_yaml

_ONLY_IN_OUR_BLOCK = {*Checks.__struct_fields__, "strict", "compile_check", "cann"} - {"outputs"}
_HINTS = {
    "`array` - at `$.arch`": "WA's arch is one chip. For several, write `orchestrate: {arch: [a, b]}`.",
    "at `$.baselines`": "Write `none`, in lower case, or `{replaces: TASK, native: FILE}`.",
}


class _OwnBlock(msgspec.Struct):
    arch: str | list[str] | None = None
    target: str | None = None
    seed: int | None = None
    timeout: float | None = None
    strict: bool | None = None
    accuracy: str | None = None
    compile_check: bool | None = None
    cann: str | float | None = None

    def __post_init__(self) -> None:
        # YAML reads 9.0 as a number.
        self.cann = None if self.cann is None else str(self.cann)


class _Eval(msgspec.Struct):
    timeout: float | None = None


class _Agent(msgspec.Struct):
    ref_file: str | None = None


class _AscendC(msgspec.Struct):
    op_dir: str | None = None
    ascendc_op_dir: str | None = None
    project_dir: str | None = None
    ascendc_project_dir: str | None = None


class _Document(msgspec.Struct):
    name: str | int | None = None
    arch: str | None = None
    devices: int | str | list[int] | None = None
    editable_files: str | list[str] | None = None
    data_files: str | list[str | None] | None = None
    constraints: dict[str, Limit | tuple[Comparison, float]] | None = None
    eval: _Eval | None = None
    agent: _Agent | None = None
    ascendc: _AscendC | None = None
    orchestrate: _OwnBlock | None = None


class Settings(msgspec.Struct, frozen=True):
    name: str | None = None
    reference_file: str = "reference.py"
    project_dir: str = "ascendc_op"
    options: Options = Options()
    checks: Checks = Checks()
    editable_files: tuple[str, ...] = ()
    data_files: tuple[str, ...] = ()
    constraints: dict[str, Limit] = {}
    findings: tuple[Finding, ...] = ()


def read_settings(path: Path) -> Settings:
    if not os.path.lexists(path):
        if (stray := path.with_suffix(".yml")).exists():
            raise UsageError(f"{stray} is not read.", f"Rename it to {path.name}.")
        return Settings()
    return settings_in(load_yaml(path), path)


def settings_in(raw: dict[str, Any], path: Path) -> Settings:
    try:
        _refuse_unknown_keys(raw.get("orchestrate"))
        if misplaced := sorted(raw.keys() & _ONLY_IN_OUR_BLOCK):
            raise UsageError(f"{misplaced[0]!r} has no effect at the top.", "Indent it under `orchestrate:`.")
        document = msgspec.convert(raw, _Document, strict=False)
        settings = _settings_from(document, raw.get("orchestrate") or {})
        findings = [
            *misspellings(raw, settings.editable_files, path.parent),
            *unusable_data_files(_paths(document.data_files), path.parent),
        ]
        return msgspec.structs.replace(settings, findings=tuple(findings))
    except (msgspec.ValidationError, ValueError) as error:
        hints = (hint for ending, hint in _HINTS.items() if str(error).endswith(ending))
        hint = next(hints, "docs/tasks.md lists the keys and their types.")
        raise UsageError(f"{path}: {error}.", hint) from error
    except UsageError as error:
        raise UsageError(f"{path}: {error.message}", error.hint) from error


def _refuse_unknown_keys(block: object) -> None:
    known = (*_OwnBlock.__struct_fields__, *Checks.__struct_fields__)
    for key in block if isinstance(block, dict) else ():
        if key not in known:
            nearest = difflib.get_close_matches(str(key), known, n=1)
            hint = f"Did you mean {nearest[0]}?" if nearest else f"The keys are {', '.join(known)}."
            raise UsageError(f"unknown key {key!r} under `orchestrate`.", hint)


def _settings_from(document: _Document, own_block: dict[str, Any]) -> Settings:
    own = Options(**msgspec.structs.asdict(document.orchestrate or _OwnBlock()))
    from_wa = Options(
        arch=document.arch or None,
        device=_first_device(document.devices),
        timeout=(document.eval or _Eval()).timeout,
    )
    project_dirs = msgspec.structs.astuple(document.ascendc or _AscendC())
    defaults = Settings()
    return Settings(
        name=None if document.name is None else str(document.name),
        reference_file=_inside_task((document.agent or _Agent()).ref_file or defaults.reference_file),
        project_dir=_inside_task(next(filter(None, project_dirs), defaults.project_dir)),
        options=layered(own, from_wa),
        checks=_checks_from(own_block),
        editable_files=_paths_inside_task(document.editable_files),
        data_files=_paths_inside_task(document.data_files),
        constraints={
            metric: limit if isinstance(limit, Limit) else Limit(*limit)
            for metric, limit in (document.constraints or {}).items()
        },
    )


def _checks_from(own_block: dict[str, Any]) -> Checks:
    stated = {
        # YAML reads the position of an output or a case as a number.
        key: {str(name): item for name, item in value.items()} if isinstance(value, dict) else value
        for key, value in own_block.items()
        if key in Checks.__struct_fields__ and value is not None
    }
    return msgspec.convert(stated, Checks, strict=False)


def _first_device(devices: int | str | list[int] | None) -> int | None:
    if isinstance(devices, str):
        devices = [int(part) for part in devices.split(",") if part.strip()]
    return next(iter(devices), None) if isinstance(devices, list) else devices


def _paths(listed: str | Sequence[str | None] | None) -> list[PurePosixPath]:
    return list(map(PurePosixPath, filter(None, [listed] if isinstance(listed, str) else listed or ())))


def _paths_inside_task(listed: str | Sequence[str | None] | None) -> tuple[str, ...]:
    """WA drops the others too."""
    return tuple(path.as_posix() for path in _paths(listed) if not is_outside(path))


def _inside_task(relative: str) -> str:
    path = PurePosixPath(relative)
    if is_outside(path):
        raise UsageError(f"{relative!r} is outside the task.", "Give a path below the task's folder.")
    return path.as_posix()
