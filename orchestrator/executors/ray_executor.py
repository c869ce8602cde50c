"""The executor for a Ray cluster. Its driver is a child, because Ray ends a process that loses the head."""

import contextlib
import importlib.util
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

from orchestrator.executors import ray_cluster
from orchestrator.executors.local import Replies
from orchestrator.executors.messages import Done, Progress, RayRequest
from orchestrator.model.events import Listener
from orchestrator.model.options import Options
from orchestrator.pipeline.jobs import Failure, Reply, TaskJob, lost
from orchestrator.system import process
from orchestrator.system.wire import decode, encode

_CLOSING_SECONDS = 20


def run_on_ray(jobs: Sequence[TaskJob], out: Path, options: Options, listener: Listener) -> Replies:
    waiting = set(range(len(jobs)))
    if importlib.util.find_spec("ray") is None:
        failure = Failure("Ray is not installed.", "Run `pip install ray`, which is the extra `ray`.")
        yield from ((index, Reply(failure=failure)) for index in sorted(waiting))
        return
    address = options.ray or ""
    with ray_cluster.variables_for(address) as variables, tempfile.TemporaryFile() as complaints:
        undone = {name: os.environ.get(name) for name in variables if address == ray_cluster.PRIVATE}
        request = RayRequest(list(jobs), str(out), address, options.jobs, options.remote_workdir, undone)
        with _driver(request, variables, complaints) as lines:
            for line in (line for line in lines if line.endswith(b"\n")):
                report: Progress | Done = decode(line, Progress | Done)
                if isinstance(report, Progress):
                    listener(report.event)
                else:
                    waiting.remove(report.index)
                    yield report.index, report.reply
        reply = lost(
            f"The connection to the Ray cluster at {address} ended. {_last_words(complaints)}".strip(),
            "Run the command on a node of the cluster, and check the head with `ray status`.",
        )
    yield from ((index, reply) for index in sorted(waiting))


@contextlib.contextmanager
def _driver(request: RayRequest, variables: Mapping[str, str], complaints: IO[bytes]) -> Iterator[IO[bytes]]:
    with subprocess.Popen(
        process.python_module("orchestrator.executors.ray_driver"),
        env={**os.environ, **variables},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=complaints,
        start_new_session=True,
    ) as driver:
        assert driver.stdin
        assert driver.stdout
        try:
            with contextlib.suppress(BrokenPipeError), driver.stdin:
                driver.stdin.write(encode(request))
            yield driver.stdout
        finally:
            driver.stdout.close()
            driver.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                driver.wait(_CLOSING_SECONDS)
            process.signal_group(driver.pid, signal.SIGKILL)


def _last_words(complaints: IO[bytes]) -> str:
    complaints.seek(0)
    said = complaints.read().decode(errors="replace").partition("*** StackTrace")[0]
    return said.strip().rpartition("\n")[2][-400:]
