"""What every worker does around its role: the log, the environment, and reporting an exception."""

import contextlib
import faulthandler
import os
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

import torch

from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import Finished, Raised, Role, VerifyJob
from orchestrator.verify.workers import (
    candidate,
    judge,
    large_grids,
    limits,
    loading,
    opcheck,
    probes,
    profiled,
    reference,
    trace,
    varied_weights,
)

_ROLES: dict[Role, Callable[[VerifyJob, Channel], None]] = {
    "reference": reference.prepare_cases,
    "expect": reference.expect_more,
    "derive": probes.derive_probes,
    "limits": limits.find_limits,
    "derive_limits": probes.derive_limit_probes,
    "grids": large_grids.find_large_grids,
    "vary": varied_weights.expect_with_varied_weights,
    "candidate": candidate.run_cases,
    "probe": candidate.run_probes,
    "profile": profiled.record_profile,
    "opcheck": opcheck.check_operators,
    "trace": trace.trace_launches,
    "load": loading.load_libraries,
    "judge": judge.judge_cases,
}
_LONGEST_MESSAGE = 2000


def run_job(job: VerifyJob, channel: Channel) -> Finished | Raised:
    try:
        _isolate(job)
        with torch.no_grad():
            _ROLES[job.role](job, channel)
    except BaseException as error:  # SystemExit too: leaving early is not finishing.
        with contextlib.suppress(OSError):  # The log's disk may be full.
            traceback.print_exc()
        return describe_error(error, Path(job.folder))
    return Finished()


def _isolate(job: VerifyJob) -> None:
    log = os.open(job.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    os.dup2(log, 1)
    os.dup2(log, 2)
    # By line, so that a crash loses nothing that was printed before it.
    sys.stdout = sys.stderr = os.fdopen(log, "w", buffering=1, encoding="utf-8", errors="replace")
    stack = os.open(job.data_file("python-stack"), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
    faulthandler.enable(stack, all_threads=False)
    faulthandler.register(signal.SIGTERM, stack, all_threads=False, chain=True)
    os.environ.update(job.variables)
    os.chdir(job.folder)
    # A cached .pyc is matched by size and time, which an edit can keep.
    sys.dont_write_bytecode = True
    sys.path[:0] = dict.fromkeys([str(Path(job.folder, job.file).parent), job.folder])


def describe_error(error: BaseException, *users_paths: Path) -> Raised:
    message = f"{type(error).__name__}: {error}".strip()
    if error.__cause__ is not None and str(error.__cause__) not in message:
        message += f"\n{error.__cause__}"
    message = message.partition("\nException raised from ")[0][:_LONGEST_MESSAGE]
    raised = Raised(
        message.encode(errors="replace").decode(), missing_api=getattr(error, "missing_api", None)
    )
    for frame in traceback.extract_tb(error.__traceback__):
        if any(map(Path(frame.filename).is_relative_to, users_paths)):
            raised.file, raised.line = frame.filename, frame.lineno
    return raised
