"""The options of a run. Arguments beat the environment, which beats task.yaml, which beats the defaults."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from orchestrator.model.cann import cann_release
from orchestrator.model.errors import UsageError

TARGETS = ("auto", "npu", "emulator", "cuda")
ACCURACY_RULES = ("default", "wa", "wa-ascendc", "wa-triton")
BENCH_MODES = ("torch-npu-profiler", "msprof", "ncu")
STARTS = ("warm", "cleared", "first-launch")
DEFAULT_TIMEOUT_SECONDS = 600.0

if TYPE_CHECKING:
    from orchestrator.model.estimate import Start

    PathName = str | Path
else:
    PathName = str  # As it travels in a job: msgspec decodes no such union.


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves the choice to the next source."""

    arch: str | Sequence[str] | None = None
    target: str | None = None
    device: int | None = None
    seed: int | None = None
    timeout: float | None = None
    """Seconds per case."""
    strict: bool | None = None
    accuracy: str | None = None
    compile_check: bool | None = None
    """False leaves out Ascend's compiler for Triton tasks."""
    pinned: str | None = None
    """A git revision, from which only the editable files may differ."""
    jobs: int | None = None
    out: PathName | None = None
    kernel: PathName | None = None
    ref: PathName | None = None
    remote: str | None = None
    """`[user@]host[:port]`, for SSH. The empty string overrules the environment."""
    remote_workdir: str | None = None
    remote_python: str | None = None
    ray: str | None = None
    """A cluster's address, or `local` for a private one."""
    cann: str | None = None
    """The release that the kernels are meant for, such as `9.0`. The emulator warns of newer names."""
    start: str | None = None
    """The state of the chip from which an estimate starts: `warm`, `cleared` or `first-launch`."""

    def __post_init__(self) -> None:
        if self.target is not None and self.target not in TARGETS:
            raise UsageError(f"Unknown target {self.target!r}.", f"Choose one of {', '.join(TARGETS)}.")
        if self.accuracy is not None and self.accuracy not in ACCURACY_RULES:
            hint = f"Choose one of {', '.join(ACCURACY_RULES)}."
            raise UsageError(f"Unknown accuracy rule {self.accuracy!r}.", hint)
        if self.start is not None and self.start.replace("_", "-") not in STARTS:
            raise UsageError(f"Unknown starting state {self.start!r}.", f"Choose one of {', '.join(STARTS)}.")
        if self.cann is not None:
            cann_release(self.cann)
        if self.remote and self.ray:
            raise UsageError("--remote and --ray exclude each other.", "Give one of them.")
        for name, is_valid, expected in (
            ("device", self.device is None or self.device >= 0, "0 or more"),
            ("seed", self.seed is None or 0 <= self.seed < 2**32, f"from 0 to {2**32 - 1}"),
            ("timeout", self.timeout is None or 0 < self.timeout < math.inf, "a number of seconds above 0"),
            ("jobs", self.jobs is None or self.jobs >= 1, "1 or more"),
        ):
            if not is_valid:
                raise UsageError(f"The {name} cannot be {getattr(self, name)}.", f"It must be {expected}.")


def start_of(options: Options) -> "Start":
    """As an estimate spells it."""
    return cast("Start", (options.start or "warm").replace("-", "_"))


def unused_start_note(start: "Start") -> str:
    return f"--start {start.replace('_', '-')} applies only to estimates. It does not change a card's times."


def layered(*sources: Options) -> Options:
    """Each option from the first source that sets it."""
    chosen: dict[str, Any] = {
        field.name: value
        for source in reversed(sources)
        for field in fields(source)
        if (value := getattr(source, field.name)) is not None
    }
    return Options(**chosen)


def with_environment(options: Options | None) -> Options:
    given, ambient = options or Options(), _from_environment()
    return layered(given, replace(ambient, remote=None, ray=None) if given.remote or given.ray else ambient)


def for_a_job(options: Options) -> Options:
    """Without what only the caller's side acts on."""
    own = ("out", "kernel", "ref", "pinned", "remote", "remote_workdir", "remote_python", "ray")
    return replace(options, **dict.fromkeys(own))


def _from_environment() -> Options:
    options = Options()
    parsers: dict[str, Callable[[str], Any]] = {
        "arch": str,
        "target": str,
        "device": int,
        "seed": int,
        "timeout": float,
        "strict": _flag,
        "accuracy": str,
        "compile_check": _flag,
        "cann": str,
        "start": str,
        "pinned": str,
        "jobs": int,
        **dict.fromkeys(("remote", "remote_workdir", "remote_python", "ray"), str),
    }
    for name, parse in parsers.items():
        variable = f"ORCHESTRATE_{name.upper()}"
        if text := os.environ.get(variable, "").strip():
            try:
                options = replace(options, **{name: parse(text)})
            except (ValueError, UsageError) as error:
                raise UsageError(
                    f"{variable}={text} is not valid: {error}", "Correct or unset it."
                ) from error
    return options


def _flag(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError("expected 1 or 0.")
    return text.lower() in ("1", "true", "yes", "on")
