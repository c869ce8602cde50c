"""Does one job. As a process, it reads its order on stdin and reports on the descriptor that it is given."""

import contextlib
import os
import signal
import sys
from dataclasses import replace
from pathlib import Path

from orchestrator.executors import mirrors, packing
from orchestrator.executors.messages import Done, Order, Progress, send
from orchestrator.model.errors import InfraError, OrchestratorError
from orchestrator.model.events import Event, Listener
from orchestrator.pipeline.execute import execute_here
from orchestrator.pipeline.jobs import CommandJob, Job, NcuJob, Reply, TaskJob, failed
from orchestrator.pipeline.output_folder import OutputFolder
from orchestrator.pipeline.plans import NeedsDevice, plan_of
from orchestrator.profiling.ncu.capture import capture_with_ncu
from orchestrator.system import process
from orchestrator.system.wire import decode


def perform(job: Job, out: Path, listener: Listener) -> Reply:
    if isinstance(job, TaskJob):
        try:
            return Reply(runs=plan_of(job, listener).execute(OutputFolder(out)))
        except NeedsDevice:
            return Reply(status="needs_device")
    if isinstance(job, CommandJob):
        os.chdir(job.folder)
        return Reply(execution=execute_here(job.command, job.options, listener))
    if isinstance(job, NcuJob):
        os.chdir(job.folder)
        return Reply(
            capture=capture_with_ncu(
                job.command, lambda text: listener(Event("", "ncu", "note", text)), job.ncu, job.timeout
            )
        )
    from orchestrator.pipeline.bench.run import profile_bench_here

    options = replace(job.options, out=out)
    return Reply(
        bench=profile_bench_here(
            Path(job.bench_file),
            Path(job.operator_file),
            options,
            job.case_id,
            job.mode,
            job.target_op,
            listener,
        )
    )


def _fulfil(order: Order, listener: Listener) -> Done:
    done, job = Done(0, Reply(), order.out), order.job

    def note(text: str) -> None:
        listener(Event("", "", "note", text))

    try:
        with contextlib.ExitStack() as lock:
            if order.work:
                mirror = lock.enter_context(mirrors.mirrored(order.work, order.workdir, note))
                job, done.mirror = packing.unpack(order.work.job, mirror), str(packing.top_of(mirror))
            assert job
            done.reply = perform(job, Path(order.out), listener)
    except OrchestratorError as error:
        done.reply = failed(error)
    except OSError as error:
        done.reply = failed(InfraError(str(error), "Check the free space and the permissions there."))
    return done


if __name__ == "__main__":
    process.interrupt_once_on(signal.SIGTERM)
    process.die_with_parent(signal.SIGTERM)
    with (
        contextlib.suppress(KeyboardInterrupt, BrokenPipeError),
        os.fdopen(int(sys.argv[1]), "wb") as reports,
    ):
        os.set_inheritable(reports.fileno(), False)
        order: Order = decode(sys.stdin.buffer.read(), Order)
        send(reports, _fulfil(order, lambda event: send(reports, Progress(event))))
