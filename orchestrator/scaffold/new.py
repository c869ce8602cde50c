"""Turn a request for a new task into answers, render them aside, then move the result into place."""

import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.model.chips import find_chips
from orchestrator.model.errors import InfraError, UsageError
from orchestrator.scaffold.install import conflicting_files, install, is_current
from orchestrator.scaffold.origin import record_origin
from orchestrator.scaffold.render import render, template_directory

_FIXED_INPUTS = {
    "reduction": (1, "A reduction takes one input."),
    "matmul": (2, "A matmul takes two inputs."),
    "attention": (3, "Attention takes three inputs."),
}


@dataclass(frozen=True)
class NewTask:
    directory: Path
    files: tuple[Path, ...]
    """The files written, relative to `directory`. One that already had the right content is left out."""
    warnings: tuple[str, ...] = ()


def new_task(
    directory: str | os.PathLike[str],
    *,
    backend: str = "ascendc",
    op_name: str | None = None,
    kind: str | None = None,
    dtypes: str | Sequence[str] | None = None,
    arch: str | Sequence[str] | None = None,
    inputs: int | None = None,
    orchestrator_url: str | None = None,
    defaults: bool = True,
    overwrite: bool = False,
    confirm_overwrite: Callable[[Sequence[Path]], bool] | None = None,
) -> NewTask:
    """Scaffold a task in `directory`, completely or not at all.

    An answer left as None takes its default, or is asked for if `defaults` is false and there is a terminal.
    Existing files that differ are replaced only if `overwrite` is true or `confirm_overwrite` agrees.
    """
    destination = Path(directory)
    template = template_directory(backend)
    if kind in _FIXED_INPUTS and inputs not in (None, _FIXED_INPUTS[kind][0]):
        raise UsageError(_FIXED_INPUTS[kind][1], "Leave out --inputs, or use --kind elementwise.")
    answers = {
        "backend": backend,
        "op_name": op_name,
        "kind": kind,
        "orchestrator_url": orchestrator_url,
        "num_inputs": inputs,
        "dtypes": None if dtypes is None else _comma_separated(dtypes),
        "arch": None if arch is None else ",".join(chip.name for chip in find_chips(_comma_separated(arch))),
    }
    given = {question: answer for question, answer in answers.items() if answer is not None}

    warnings: tuple[str, ...] = ()
    try:
        with tempfile.TemporaryDirectory(prefix="orchestrate-new-") as scratch:
            rendered = Path(scratch)
            files = render(template, rendered, given, ask=not defaults and has_terminal())
            try:
                record_origin(rendered)
            except InfraError as error:
                warnings = (f"`copier update` will not work for this task. {error.message} {error.hint}",)
            files = [file for file in files if not is_current(rendered / file, destination / file)]
            conflicts = conflicting_files(destination, files)
            if conflicts and not (overwrite or (confirm_overwrite and confirm_overwrite(conflicts))):
                raise UsageError(
                    f"{destination} already has different versions of {', '.join(map(str, conflicts))}.",
                    "Nothing was changed. Choose another folder, or pass --overwrite to replace them.",
                )
            install(rendered, destination, files)
    except OSError as error:
        raise InfraError(
            f"Cannot create the task in {destination}: {error.strerror or error}.",
            "Nothing was changed. Check the folder's permissions and the free space.",
        ) from error
    return NewTask(destination, tuple(files), warnings)


def has_terminal() -> bool:
    """Whether a question would be seen and could be answered."""
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def _comma_separated(values: str | Sequence[str]) -> str:
    return values if isinstance(values, str) else ",".join(values)
