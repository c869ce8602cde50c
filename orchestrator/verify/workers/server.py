"""The fork server's own side: forks a worker for each job, and relays its messages.

It never runs a torch operator, because forking after a parallel one hangs the child.
"""

import contextlib
import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from orchestrator.system.child import adopt_orphans, die_with_parent
from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import VerifyJob
from orchestrator.verify.workers.supervision import supervise


def serve(device_type: str, modules: Sequence[str], channel: Channel) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # There is nothing to clean up yet.
    adopt_orphans()
    gc.disable()  # Importing torch makes next to no garbage, and looking for it takes a sixth of the time.
    importlib.import_module("orchestrator.verify.workers.device").load_backend(device_type)
    for module in (*modules, "orchestrator.verify.workers.entry"):
        importlib.import_module(module)
    gc.freeze()  # Keeps the collector from touching, and so copying, every page in every worker.
    gc.enable()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with contextlib.suppress(SystemExit, ConnectionError, EOFError):
        while True:
            _run(channel.receive(VerifyJob), channel)
    os._exit(0)  # Tearing torch down takes longer than most jobs.


def _run(job: VerifyJob, channel: Channel) -> None:
    reading, writing = os.pipe()
    token = os.urandom(8).hex().encode()
    worker = os.fork()
    if worker == 0:
        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            os.setpgid(0, 0)
            die_with_parent()
            os.close(reading)
            os.close(channel.descriptor)
            own = Channel(writing, token)
            own.send(job.perform(own))
        finally:
            os._exit(0)
    os.close(writing)
    try:
        channel.send(supervise(worker, reading, token, Path(job.log), channel.send))
    finally:
        os.close(reading)
