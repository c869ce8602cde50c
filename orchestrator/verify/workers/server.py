"""The fork server's own side: reads jobs on stdin, and relays each worker's messages to stdout.

It never runs a torch operator, because forking after a parallel one hangs the child.
"""

import gc
import importlib
import os
import signal
import sys
from pathlib import Path
from typing import BinaryIO

import msgspec

from orchestrator.system.process import die_with_parent
from orchestrator.system.wire import decode
from orchestrator.verify.protocol import Job
from orchestrator.verify.workers.supervision import adopt_orphans, supervise


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    adopt_orphans()
    gc.disable()  # Importing torch makes next to no garbage, and looking for it takes a sixth of the time.
    importlib.import_module("orchestrator.verify.workers.device").load_backend(sys.argv[1])
    for module in (*sys.argv[2:], "orchestrator.verify.workers.entry"):
        importlib.import_module(module)
    gc.freeze()  # Keeps the collector from touching, and so copying, every page in every worker.
    gc.enable()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        for line in sys.stdin.buffer:
            _run(decode(line, Job), replies)
    except (SystemExit, BrokenPipeError):
        pass
    os._exit(0)  # Tearing torch down takes longer than most jobs.


def _run(job: Job, replies: BinaryIO) -> None:
    from orchestrator.verify.workers.entry import run_job

    reading, writing = os.pipe()
    token = os.urandom(8).hex().encode()
    worker = os.fork()
    if worker == 0:
        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            os.setpgid(0, 0)
            die_with_parent(signal.SIGKILL)
            os.close(reading)
            os.close(replies.fileno())
            run_job(job, writing, token)
        finally:
            os._exit(0)
    os.close(writing)

    def relay(message: object) -> None:
        replies.write(msgspec.json.encode(message) + b"\n")
        replies.flush()

    try:
        relay(supervise(worker, reading, token, Path(job.log), relay))
    finally:
        os.close(reading)


if __name__ == "__main__":
    main()
