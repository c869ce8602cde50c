"""The build stage: copy, patch, configure, compile."""

from collections.abc import Callable
from pathlib import Path

from orchestrator.build.arch_patch import find_arch_control, is_cmake_file, patch_arch
from orchestrator.build.cmake import CMakeBuild
from orchestrator.build.diagnostics import findings_from_failure
from orchestrator.build.sources import Sources
from orchestrator.build.workspace import Workspace, read_source, workspace_root
from orchestrator.cache import digest
from orchestrator.chips import Chip
from orchestrator.emulator.device_log import embedded_findings
from orchestrator.findings import Finding
from orchestrator.targets.base import Environment
from orchestrator.task.model import Task

_ARCH_HINT = (
    "Pass --npu-arch=${NPU_ARCH} to the ASC compiler; a literal such as --npu-arch=dav-2201 works too."
)


class Builder:
    """One task for one chip. Hold the lock on `workspace.root` while building and while using the result."""

    def __init__(self, task: Task, sources: Sources, chip: Chip, environment: Environment) -> None:
        self._task = task
        self._sources = sources
        self._chip = chip
        self._environment = environment
        self._cmake_files = {
            name: read_source(path) for name, path in sources.files.items() if is_cmake_file(name)
        }
        self._control = find_arch_control(self._cmake_files)
        # Chips that share an arch share a build, unless the project tells them apart.
        variant = chip.name if self._control.by_soc_version else chip.npu_arch
        folder = workspace_root(task, f"{environment.target}-{variant}")
        self.workspace = Workspace(folder, task.project_dir, sources.task_dir)

    def build(self, jobs: int, log: Path, on_progress: Callable[[str], None]) -> list[Finding]:
        if not (self._control.by_npu_arch or self._control.by_soc_version):
            return [self._uncontrolled("Nothing in the project's CMake files lets its arch be chosen.")]
        patched = {name: patch_arch(text, self._chip) for name, text in self._cmake_files.items()}
        changed = self.workspace.update(self._sources.files, patched)
        log.write_text(
            f"Changed since the last build: {', '.join(changed) or 'nothing'}\n\n", "utf-8", "replace"
        )

        cmake = CMakeBuild(self.workspace, self._environment, log)
        on_progress("configuring")
        # A glob sees added and deleted files only when the project is configured again.
        project_files = (
            name for name in self._sources.files if Path(name).is_relative_to(self._task.project_dir)
        )
        inputs = digest(*project_files, *patched.values())
        if not set(changed) <= self._sources.files.keys():
            cmake.forget_configuration()
        completed = cmake.configure(self._chip, self._control.by_soc_version, inputs)
        if completed is None or completed.ok:
            if wrong := cmake.compiled_archs() - {self._chip.npu_arch}:
                asked = self._chip.npu_arch
                return [
                    self._uncontrolled(f"The project compiles for {min(wrong)} when {asked} is asked for.")
                ]
            on_progress("compiling")
            completed = cmake.compile(jobs)
        if not completed.ok:
            return findings_from_failure(completed, self.workspace, self._environment.missing_api)
        if not (self._task.is_bare or self.workspace.libraries()):
            return [self._no_library()]
        # From the objects, not from the log, which shows only what was compiled this time.
        warnings = (finding for path in self.workspace.objects() for finding in embedded_findings(path))
        return [self.workspace.in_task_terms(finding) for finding in warnings]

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
