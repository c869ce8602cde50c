"""Explains a worker that did not finish its job."""

import contextlib
import os
import re
import signal
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import msgspec

from orchestrator.emulator.device_log import KernelStack
from orchestrator.model.errors import InfraError
from orchestrator.model.findings import Finding
from orchestrator.model.limits import LARGEST_OUTPUT, as_size
from orchestrator.model.unchecked_code import unsupported
from orchestrator.system import disk, process
from orchestrator.targets.base import Environment
from orchestrator.task.workspace import Workspace
from orchestrator.verify.load_errors import linking_error, registration_error
from orchestrator.verify.protocol import Began, Exited, Message, Raised, VerifyJob

_Sent = TypeVar("_Sent")
_RETURN_HINT = "A model must return, not exit. The verdict comes from its outputs, never from an exit status."
_UNCAUGHT = re.compile(r"terminate called after.*\n\s*what\(\):\s*((?:(?!Exception raised from).+\n?){1,6})")
_LOG_TAIL_BYTES = 1 << 16


@dataclass
class Attempt:
    """One worker's life."""

    job: VerifyJob
    messages: list[Message] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """What the device reported, and why the worker stopped."""
    log_start: int = 0
    """Earlier workers wrote the job's log up to here."""

    def sent(self, kind: type[_Sent]) -> list[_Sent]:
        return [message for message in self.messages if isinstance(message, kind)]

    @property
    def step(self) -> Began:
        """The last one that it began."""
        steps = self.sent(Began)
        return steps[-1] if steps else Began("starting", 0, runs_task_code=False)

    @property
    def exit(self) -> Exited:
        last = self.messages[-1]
        assert isinstance(last, Exited)
        return last


def explain(
    attempt: Attempt, stack: KernelStack | None, workspace: Workspace, environment: Environment
) -> Finding:
    step = attempt.step
    if attempt.exit.forged:
        return Finding(
            kind="forged_output",
            message=f"While {step.step}, the task wrote to the channel on which its worker reports.",
            hint="Write only to descriptors that the task has opened itself.",
        )
    raised = next(iter(attempt.sent(Raised)), None)
    finding = _exception(raised, step, attempt.job) if raised else _death(attempt, stack, workspace)
    read_error = environment.device_error if finding.kind in ("exception", "crash") else None
    if read_error and (known := read_error(_last_words(attempt, raised))):
        finding = msgspec.structs.replace(known, file=finding.file, line=finding.line)
    if full := _full_disk(attempt, workspace, f"{finding.message}\n{_last_words(attempt, raised)}"):
        message = disk.with_symptom(full, finding.message).message
        finding = Finding(kind=full.kind, source="infra", message=message, hint=full.hint)
    elif not raised and not attempt.exit.timed_out and attempt.exit.returncode == -signal.SIGKILL:
        hint = "No fault sends that signal. Most likely the machine ran out of memory; `dmesg` would say."
        finding = Finding(kind="environment", source="infra", message=finding.message, hint=hint)
    elif not step.runs_task_code:
        finding = Finding(kind="environment", source="infra", message=finding.message, hint="See the log.")
    elif attempt.job.class_name == "Model" or step.is_reference:
        finding = Finding(
            kind="reference_error",
            source="ref",
            message=finding.message,
            hint="There is no verdict on the kernel until the reference runs. The log has the traceback.",
            file=finding.file,
            line=finding.line,
        )
    return finding


def _full_disk(attempt: Attempt, workspace: Workspace, said: str) -> InfraError | None:
    """Asked at once, as the next worker may delete files. Ours stay when a write fails; others' may not."""
    ours = disk.used_folders(Path(attempt.job.log).parent, workspace.root)
    return disk.full_disk(ours) or disk.full_disk([disk.temporary_folder(), disk.triton_folder()], said)


def _last_words(attempt: Attempt, raised: Raised | None) -> str:
    """torch_npu prints a fault's details from its own thread, and raises only the code."""
    printed = b""
    with contextlib.suppress(FileNotFoundError), Path(attempt.job.log).open("rb") as log:
        log.seek(max(attempt.log_start, log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
        printed = log.read()
    return f"{raised.message if raised else ''}\n{printed.decode(errors='replace')}"


def _exception(raised: Raised, step: Began, job: VerifyJob) -> Finding:
    if raised.missing_api:
        return unsupported(raised.missing_api, raised.file, raised.line)
    if finding := linking_error(raised.message):
        return msgspec.structs.replace(finding, file=raised.file, line=raised.line)
    hint, file = "The log has the traceback.", raised.file
    if "'_OpNamespace'" in raised.message:
        hint = "Compare the name with m.def(), and check that CMakeLists.txt lists the file that has it."
    elif step.step.startswith("constructing") and raised.message.startswith("TypeError") and not file:
        hint = "Its __init__ must take what the reference's get_init_inputs() returns."
        file = str(Path(job.folder, job.file))
    exits = raised.message.startswith("SystemExit")
    return Finding(
        kind="early_exit" if exits else "exception",
        message=f"While {step.step}: {raised.message}",
        hint=_RETURN_HINT if exits else hint,
        file=file,
        line=raised.line,
    )


def _death(attempt: Attempt, stack: KernelStack | None, workspace: Workspace) -> Finding:
    step = attempt.step
    thrown = _uncaught_exception(attempt)  # Before the stack joins the log.
    file, line = stack.place(workspace.task_path) if stack else (None, None)
    if file is None:
        file, line = _python_place(attempt.job, workspace)
    doing = f"{stack.kernel} was running on core {stack.core}" if stack else step.step
    if attempt.exit.flooded:
        kind, message = "too_much_output", f"Stopped after printing {as_size(LARGEST_OUTPUT)}, while {doing}."
        hint = "Print less, or look for a loop that never ends."
    elif attempt.exit.timed_out:
        kind, message = "timeout", f"Stopped after {step.seconds:g} s, while {doing}."
        hint = "Look for a loop that never ends. If it is only slow, raise --timeout."
    elif thrown:
        if finding := registration_error(thrown):
            return finding if finding.file else msgspec.structs.replace(finding, file=file, line=line)
        kind, message = "crash", f"Nothing caught a C++ exception while {doing}: {thrown}"
        hint = "The log has the rest of its text."
    else:
        message = f"The process {process.describe_exit(attempt.exit.returncode)} while {doing}."
        if attempt.exit.returncode < 0:
            kind = "crash"
            hint = "Look for a bad pointer or a division by zero. The log has what was printed before."
        else:
            kind = "early_exit"
            hint = _RETURN_HINT
    finding = Finding(kind=kind, message=message, hint=hint, file=file, line=line)
    return msgspec.structs.replace(finding, core=stack.core, callers=stack.callers) if stack else finding


def _uncaught_exception(attempt: Attempt) -> str | None:
    has_aborted = attempt.exit.returncode == -signal.SIGABRT
    thrown = _UNCAUGHT.search(_last_words(attempt, None)) if has_aborted else None
    return thrown[1].strip() if thrown else None


def _python_place(job: VerifyJob, workspace: Workspace) -> tuple[str | None, int | None]:
    """The innermost line of the task in the stack that the dying worker wrote, which also goes to the log."""
    path = job.data_file("python-stack")
    stack = path.read_text(encoding="ascii", errors="replace") if path.is_file() else ""
    with contextlib.suppress(OSError), Path(job.log).open("a", encoding="utf-8") as log:
        log.write(stack)
    for escaped, line in re.findall(r'File "(.+)", line (\d+)', stack):
        file = escaped.encode().decode("unicode_escape", errors="replace")
        if workspace.task_path(file):
            return file, int(line)
    return None, None
