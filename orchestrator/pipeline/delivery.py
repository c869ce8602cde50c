"""What `build` hands over besides its report: wheels, and libraries in the task itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.build.builder import build_variant
from orchestrator.build.in_place import in_place_folder, install_in_place
from orchestrator.model.chips import Chip
from orchestrator.model.errors import InfraError, UsageError
from orchestrator.model.results import Run
from orchestrator.model.unchecked_code import UNCHECKED
from orchestrator.pipeline.recorder import Recorder
from orchestrator.targets.base import Target
from orchestrator.task.model import Task
from orchestrator.task.sources import Sources
from orchestrator.task.workspace import Workspace


@dataclass(frozen=True)
class Delivery:
    wheel: bool = False
    in_place: bool = False


class Deliverer:
    """Chips that share a build are served together, in the run of the last, if all of them were built."""

    def __init__(
        self,
        wanted: Delivery,
        task: Task,
        sources: Sources,
        target: Target,
        chips: Sequence[Chip | None],
        wheels: Path,
    ) -> None:
        self._wanted, self._task, self._sources = wanted, task, sources
        self._target, self._wheels = target, wheels
        self._variants = {
            chip: build_variant(sources, chip) if chip and task.backend == "ascendc" else "" for chip in chips
        }
        self._built: dict[Chip | None, Run] = {}
        if wanted.in_place and len(builds := set(self._variants.values())) > 1:
            raise UsageError(
                f"--in-place has room for one build, and {' and '.join(sorted(builds))} are asked for.",
                "Give one --arch.",
            )
        if wanted.in_place and task.backend == "ascendc":
            in_place_folder(task)  # Before a build that may take minutes.

    def deliver(self, record: Recorder, chip: Chip | None, workspace: Workspace) -> None:
        if record.lacks_a_verdict:
            record.skip("Nothing was packed, because the build has no verdict.")
            return
        if self._wanted.wheel and any(finding.kind == UNCHECKED for finding in record.run.findings):
            raise InfraError(
                "The wheel would lack the code that the emulator cannot compile.",
                "Build it with --target npu.",
                kind="unsupported_api",
            )
        self._built[chip] = run = record.run
        sharing = [other for other, variant in self._variants.items() if variant == self._variants[chip]]
        if self._task.backend == "ascendc" and not workspace.libraries():
            raise InfraError(
                "The project builds no shared library to hand over.", "Build it without that flag."
            )
        if not self._built.keys() >= set(sharing):
            if chip == sharing[-1]:
                record.skip("Nothing was packed, because a chip that shares this build failed.")
            return
        made = {}
        if self._wanted.wheel:
            from orchestrator.build.wheel import build_wheel

            chips, log = [each for each in sharing if each], record.log()
            made["wheel"] = build_wheel(
                self._task,
                self._sources,
                workspace,
                chips,
                self._target,
                run.environment,
                self._wheels,
                log,
                run.notes.append,
            )
        if self._wanted.in_place and self._task.backend == "ascendc":
            inputs = self._sources.files.values()
            made["in_place_library"] = install_in_place(self._task, workspace, inputs, run.notes.append)
            if self._target.abilities.needs_own_environment:
                whose = f"the {self._target.name}'s"
                run.notes.append(f"The library in the task is {whose}: use it under `orchestrate exec`.")
        for name, path in made.items():
            record.artifact(name, path)
            for other in sharing:
                self._built[other].artifacts[name] = run.artifacts[name]
