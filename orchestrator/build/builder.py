"""Builds an AscendC task: copy, patch, configure, compile."""

from collections.abc import Callable
from pathlib import Path

from orchestrator.build.arch_patch import find_arch_control, patch_arch
from orchestrator.build.cmake import CMake
from orchestrator.build.diagnostics import findings_from_failure
from orchestrator.build.incremental import IncrementalBuild
from orchestrator.build.outputs import built_outputs
from orchestrator.emulator.device_log import embedded_findings, has_kernels
from orchestrator.model.chips import Chip
from orchestrator.model.findings import Finding
from orchestrator.model.unchecked_code import UNCHECKED, without_a_verdict
from orchestrator.system.files import printable, read_source
from orchestrator.system.odd_paths import require_usable_project, require_whole_path
from orchestrator.targets.base import Environment
from orchestrator.task.model import Task
from orchestrator.task.sources import Sources
from orchestrator.task.surroundings import is_cmake_file
from orchestrator.task.workspace import Workspace, workspace_root

_MOST_NAMES = 3
_UNEXPLAINED = "the last build did not succeed, or a file outside the task changed"
_ARCH_HINT = (
    "Pass --npu-arch=${NPU_ARCH} to the ASC compiler; a literal such as --npu-arch=dav-2201 works too."
)


def build_variant(sources: Sources, chip: Chip) -> str:
    """Chips that share an arch share a build, unless the project tells them apart."""
    return chip.name if find_arch_control(_read_cmake_files(sources)).by_soc_version else chip.npu_arch


def _read_cmake_files(sources: Sources) -> dict[str, bytes]:
    return {name: read_source(path) for name, path in sources.files.items() if is_cmake_file(name)}


class Builder:
    """One task for one chip. Hold the lock on `workspace.root` while building and while using the result."""

    def __init__(self, task: Task, sources: Sources, chip: Chip, environment: Environment) -> None:
        self._task = task
        self._sources = sources
        self._chip = chip
        self._environment = environment
        self._cmake_files = _read_cmake_files(sources)
        self._control = find_arch_control(self._cmake_files)
        folder = workspace_root(task, f"{environment.target}-{build_variant(sources, chip)}")
        self.workspace = Workspace(folder, task.project_dir, sources.task_dir)
        self.reason: str | None = None
        """Why anything was built; None if nothing was."""

    def build(self, jobs: int, log: Path, on_progress: Callable[[str], None]) -> list[Finding]:
        if not (self._control.by_npu_arch or self._control.by_soc_version):
            return [self._uncontrolled("Nothing in the project's CMake files lets its arch be chosen.")]
        require_usable_project(
            str(Path(self._sources.task_dir, self._task.project_dir)), b"\n".join(self._cmake_files.values())
        )
        patched = {name: patch_arch(text, self._chip) for name, text in self._cmake_files.items()}
        cmake = CMake(self.workspace, self._environment, self._chip, self._control.by_soc_version, log)
        build = IncrementalBuild(self.workspace, self._environment, cmake)
        with build.updated(self._sources.files, patched):
            changed = ", ".join(build.changed) or "nothing"
            log.write_text(f"Changed since the last build: {changed}\n\n", "utf-8", "replace")
            on_progress("configuring")
            completed = build.configure() if build.must_configure else None
            if completed is None or completed.ok:
                if wrong := cmake.compiled_archs() - {self._chip.npu_arch}:
                    message = (
                        f"The project compiles for {min(wrong)} when {self._chip.npu_arch} is asked for."
                    )
                    return [self._uncontrolled(message)]
                on_progress("compiling")
                completed = build.compile(jobs)
        if build.did_work:
            self.reason = build.cause or self._describe(build.changed, build.must_configure)
        if not completed.ok:
            require_whole_path(completed.output)
            return findings_from_failure(completed, self.workspace, self._environment.missing_api)
        if not (self._task.is_bare or self.workspace.libraries()):
            return [self._no_library()]
        # From what was built, not from the log, which shows only what was compiled this time.
        outputs = built_outputs(self.workspace.build)
        warnings = [finding for path in outputs for finding in embedded_findings(path)]
        if any(finding.kind == UNCHECKED for finding in warnings) and not any(map(has_kernels, outputs)):
            warnings = without_a_verdict(warnings)
        return [self.workspace.in_task_terms(finding) for finding in warnings]

    def _describe(self, changed: list[str], is_configured_anew: bool) -> str:
        names = [name for name in changed if Path(name).is_relative_to(self._task.project_dir)] or changed
        if not names:
            return "a flag or a variable changed" if is_configured_anew else _UNEXPLAINED
        more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
        return f"{', '.join(printable(Path(name)) for name in names[:_MOST_NAMES])}{more} changed"

    def _uncontrolled(self, message: str) -> Finding:
        return Finding(kind="arch_uncontrolled", message=message, hint=_ARCH_HINT, file=self._cmake_lists)

    def _no_library(self) -> Finding:
        return Finding(
            kind="library_missing",
            message="The build succeeded but left no .so in the build folder.",
            hint="Make the operator a SHARED library, and leave its output directory under the build folder.",
            file=self._cmake_lists,
        )

    @property
    def _cmake_lists(self) -> str:
        return Path(self._task.project_dir, "CMakeLists.txt").as_posix()
