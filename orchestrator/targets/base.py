"""What a target can do, and what it gives the pipeline. Nothing else asks which target it is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from orchestrator.model.chips import Chip
from orchestrator.model.errors import InfraError
from orchestrator.model.findings import Finding


@dataclass(frozen=True)
class Device:
    chip: Chip | None
    """None for a GPU."""
    description: str
    """Such as `Ascend910B3 (device 2)`."""
    variables: Mapping[str, str]
    """These give it index 0."""
    lock_name: str
    spares: tuple["Device", ...] = ()
    """Cards like it, any of which would do."""


@dataclass(frozen=True, kw_only=True)
class Environment:
    target: str
    toolchain_root: Path
    variables: Mapping[str, str]
    """The whole environment of every child process."""
    fingerprint: str
    """Changes whenever what was built before cannot be trusted."""
    versions: Mapping[str, str]
    collector: str
    kernel_watch: Literal["launches", "operators"]
    """Whether the verifier sees and can stop each launch, or only each call of the task's operators."""
    device_type: str = "npu"
    """torch's name for it."""
    card_variable: str | None = None
    """Lists the cards that a process sees. The runtime reads it only once."""
    command_variables: Mapping[str, str] = field(default_factory=dict)
    """What a user's own command gets besides."""
    cmake_definitions: Mapping[str, str] = field(default_factory=dict)
    replay_program: Path | None = None
    """Turns the traces of launches into estimated times, where the target has traces."""
    driver_stubs: Path | None = None
    """If the runtime needs a driver: libraries that let it load without one, though not run."""
    missing_api: Callable[[str], str | None] = field(default=lambda error: None)
    """Given a compiler's error, names the API that this toolchain lacks, if that is the cause."""
    device_error: Callable[[str], Finding | None] | None = None
    """Reads the device's own words for a fault, where it has any."""


@dataclass(frozen=True)
class Check:
    """One line of `orchestrate doctor`."""

    name: str
    status: Literal["found", "missing", "optional"]
    detail: str
    hint: str = ""


@dataclass(frozen=True, kw_only=True)
class Abilities:
    backends: tuple[str, ...]
    has_chips: bool
    """Whether it builds for Ascend chips."""
    measures_time: bool
    needs_own_environment: bool
    """Whether its builds, and a task's own imports, work nowhere but in its environment."""
    traces_launches: bool
    """Whether it can list a Triton task's launches without running them."""
    bench_collectors: Mapping[str, str]
    """For each mode of `profile-bench` that it serves, the collector that does."""
    ray_resource: str | None
    """What Ray calls its devices."""
    card_variable: str | None = None
    """Lists the cards that a process sees."""


class Target(Protocol):
    name: str
    title: str
    """Its name in a report."""
    abilities: Abilities

    def checks(self) -> list[Check]:
        """What was found and what is missing, without building anything."""

    def environment(self, notify: Callable[[str], None]) -> Environment:
        """Raises InfraError if the target cannot build."""

    def device(self, index: int | None) -> Device | None:
        """The card to run on, or None where chips are emulated. Raises InfraError if it is unusable."""

    def chip_variables(self, chip: Chip) -> Mapping[str, str]:
        """Raises InfraError if the target has no support for `chip`."""


def check(name: str, find: Callable[[], object]) -> Check:
    try:
        return Check(name, "found", str(find()))
    except InfraError as error:
        return Check(name, "missing", error.message, error.hint)
