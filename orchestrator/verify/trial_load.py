"""Loads what was built and will not be run, since a link can succeed and leave a useless library."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from orchestrator.model.errors import InfraError
from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.results import Run
from orchestrator.system.cache import recall, remember, scratch_folder
from orchestrator.targets.base import Environment
from orchestrator.task.declarations import (
    Declaration,
    declared_operators,
    names_of,
    preloads_symbols,
    registers_in_python,
)
from orchestrator.task.model import Task
from orchestrator.task.workspace import Workspace
from orchestrator.verify.load_memo import load_memo
from orchestrator.verify.protocol import Finished, Loaded, VerifySettings
from orchestrator.verify.runner import Runner, Subject, job_template


class _UntriedError(Exception):
    """This machine cannot tell whether the library works."""


class TrialLoader:
    """Its process is started only for libraries that it has not seen, and serves every arch."""

    def __init__(
        self, task: Task, environment: Environment, settings: VerifySettings, cleanup: contextlib.ExitStack
    ) -> None:
        self._task = task
        self._environment = environment
        self._settings = settings
        self._cleanup = cleanup

    def load(self, subject: Subject, run: Run) -> list[Finding]:
        workspace, declared = subject.workspace, declared_operators(self._task)
        if not workspace.libraries() or (self._task.is_bare and not declared):
            return []
        names = names_of(declared)
        memo = load_memo(self._environment, workspace, names)
        if (unregistered := recall(memo, list[str])) is None:
            try:
                outcome = self._try(subject, names)
            except _UntriedError as obstacle:
                run.notes.append(f"The library was built, but could not be tried here. {obstacle}")
                return []
            if isinstance(outcome, Finding):
                return [outcome]
            unregistered = outcome
            remember(memo, unregistered)
        return list(_unregistered_findings(self._task, declared, unregistered))

    def _try(self, subject: Subject, operators: list[str]) -> list[str] | Finding:
        """Gives the operators that loading does not register."""
        workspace = subject.workspace
        libraries = dict.fromkeys(map(str, (workspace.main_library(), *workspace.libraries())))
        template = job_template(self._task, self._environment, self._settings, self._scratch)
        job = subject.job(template, "load", libraries=list(libraries), operators=operators)
        is_vendors = self._environment.driver_stubs is not None
        try:
            attempt = self._runner.run(job, subject)
        except InfraError as error:
            if is_vendors:
                raise _UntriedError(" ".join(error.message.splitlines())) from error
            raise
        loaded = attempt.sent(Loaded)
        if attempt.sent(Finished):
            return loaded[-1].unregistered
        failure = errors_in(attempt.findings)[0]
        # Once the main library has loaded, the one that failed may be a variant that is never used with it.
        may_be_the_vendors = is_vendors and not _is_the_librarys_own(failure, workspace)
        if loaded or self._may_be_preloaded(failure) or may_be_the_vendors:
            raise _UntriedError(failure.message)
        return failure

    def _may_be_preloaded(self, failure: Finding) -> bool:
        """kernel.py may first load what is missing."""
        if "undefined symbol" in failure.message:
            return preloads_symbols(self._task)
        return "cannot open shared object" in failure.message

    @cached_property
    def _scratch(self) -> Path:
        return self._cleanup.enter_context(scratch_folder())

    @cached_property
    def _runner(self) -> Runner:
        environment = replace(self._environment, variables=_with_driver_stubs(self._environment))
        return self._cleanup.enter_context(contextlib.closing(Runner(environment, self._task, self._scratch)))


def _is_the_librarys_own(failure: Finding, workspace: Workspace) -> bool:
    """Anything else may be the vendor's runtime, missing its driver or the card that the build is for."""
    if "undefined symbol" in failure.message:
        return any(f"/{library.name}: undefined" in failure.message for library in workspace.libraries())
    return failure.kind == "load_error"


def _with_driver_stubs(environment: Environment) -> Mapping[str, str]:
    """Last, so that a real driver is preferred."""
    if environment.driver_stubs is None:
        return environment.variables
    search_path = [environment.variables["LD_LIBRARY_PATH"], str(environment.driver_stubs)]
    return {**environment.variables, "LD_LIBRARY_PATH": os.pathsep.join(search_path)}


def _unregistered_findings(
    task: Task, declared: list[Declaration], unregistered: list[str]
) -> Iterator[Finding]:
    """With any operator left to call, kernel.py may be choosing among them, as by the chip."""
    is_useless = all(each.name in unregistered for each in declared if each.is_called)
    for each in {each.name: each for each in declared if each.name in unregistered}.values():
        yield Finding(
            kind="operator_unregistered",
            severity="error"
            if is_useless and each.is_called and not registers_in_python(task)
            else "warning",
            message=f"{each.name} is declared here, but loading the library does not register it.",
            hint="List this file among the sources of the SHARED library in CMakeLists.txt.",
            file=each.file,
            line=each.line,
        )
